/* Cutting a model down: only the elements and attributes that are named here reach MuJoCo. */
#include <stdio.h>
#include <string.h>

#include "io/scene/mjcf/writer.h"

#define POSE "pos quat axisangle xyaxes zaxis euler"
#define GEOM "contype conaffinity " POSE
#define PRIMITIVE GEOM " type size fromto fitscale"
#define JOINT "type pos axis ref"

typedef struct {
    cmg_xml_writer *writer;
    const cmg_outline *outline;
    size_t next_geom;
} cutter;

static void copy(cmg_xml_writer *writer, const xmlNode *element, const char *kept) {
    cmg_xml_start(writer, element, kept);
    cmg_xml_end(writer);
}

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static void cut_default(cmg_xml_writer *writer, xmlNode *element, bool top) {
    /* Some exporters repeat the top class, empty, within itself. */
    if (!top && cmg_attribute_is(element, "class", "main") && !xmlFirstElementChild(element))
        return;
    cmg_xml_start(writer, element, "class");
    cmg_xml_open(writer);
    CMG_EACH_CHILD(child, element) {
        if (cmg_element_is(child, "geom"))
            copy(writer, child, PRIMITIVE);
        else if (cmg_element_is(child, "joint"))
            copy(writer, child, JOINT);
        else if (cmg_element_is(child, "default"))
            cut_default(writer, child, false);
    }
    cmg_xml_close(writer, element);
}

static void cut_geom(cutter *cut, const xmlNode *element) {
    const cmg_outline *outline = cut->outline;
    cmg_xml_writer *writer = cut->writer;
    if (cut->next_geom == outline->geom_count || outline->geoms[cut->next_geom].element != element)
        return;
    const cmg_geom *geom = &outline->geoms[cut->next_geom++];
    if (geom->role == CMG_GEOM_HULL || geom->role == CMG_GEOM_SKIPPED) {
        /* A box, since a class may give it fromto, which a sphere refuses. */
        cmg_xml_start(writer, element, "name class " GEOM);
        cmg_xml_attribute(writer, "type", "box");
        cmg_xml_attribute(writer, "size", "1 1 1");
    } else {
        cmg_xml_start(writer, element, "name class " PRIMITIVE);
        cmg_xml_attribute(writer, "mesh", geom->mesh ? geom->mesh->name : NULL);
    }
    char number[32];
    snprintf(number, sizeof number, "%zu", cut->next_geom);
    cmg_xml_attribute(writer, "user", number);
    cmg_xml_end(writer);
}

static void cut_composite(cmg_xml_writer *writer, xmlNode *element) {
    cmg_xml_start(writer, element,
                  "prefix type count spacing offset curve initial quat size vertex");
    cmg_xml_open(writer);
    CMG_EACH_CHILD(part, element) {
        if (cmg_element_is(part, "geom"))
            copy(writer, part, "type size contype conaffinity");
        else if (cmg_element_is(part, "joint"))
            copy(writer, part, "kind type axis");
    }
    cmg_xml_close(writer, element);
}

static const char *kept_of_parent(const xmlNode *element) {
    if (cmg_element_is(element, "replicate"))
        return "count offset euler sep childclass";
    if (cmg_element_is(element, "worldbody"))
        return "childclass";
    return cmg_is_one_of((const char *)element->name, "body frame") ? "name childclass mocap " POSE
                                                                    : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static void cut_tree(cutter *cut, xmlNode *element) {
    cmg_xml_writer *writer = cut->writer;
    const char *kept = kept_of_parent(element);
    if (kept) {
        cmg_xml_start(writer, element, kept);
        cmg_xml_open(writer);
        CMG_EACH_CHILD(child, element) {
            cut_tree(cut, child);
        }
        cmg_xml_close(writer, element);
    } else if (cmg_element_is(element, "geom")) {
        cut_geom(cut, element);
    } else if (cmg_element_is(element, "joint")) {
        /* Armature keeps the mass matrix regular when two joints share an axis. */
        cmg_xml_start(writer, element, "name class " JOINT);
        cmg_xml_attribute(writer, "armature", "1");
        cmg_xml_end(writer);
    } else if (cmg_element_is(element, "freejoint")) {
        copy(writer, element, "name");
    } else if (cmg_element_is(element, "composite")) {
        cut_composite(writer, element);
    }
}

static void cut_contact(const cutter *cut, xmlNode *section) {
    cmg_xml_start(cut->writer, section, "");
    cmg_xml_open(cut->writer);
    CMG_EACH_CHILD(item, section) {
        if (cmg_element_is(item, "exclude"))
            copy(cut->writer, item, "body1 body2");
        else if (cmg_element_is(item, "pair") && cut->outline->uses_pairs)
            copy(cut->writer, item, "geom1 geom2");
    }
    cmg_xml_close(cut->writer, section);
}

static bool is_fitted_to(const cmg_outline *outline, const cmg_mesh *mesh) {
    for (size_t i = 0; mesh->used && i < outline->geom_count; i++)
        if (outline->geoms[i].mesh == mesh && outline->geoms[i].role == CMG_GEOM_FITTED)
            return true;
    return false;
}

/* Only a mesh that a primitive is fitted to stays in the model. Hulls are compiled on their own. */
static bool write_fitted_meshes(cmg_xml_writer *writer, const cmg_outline *outline) {
    bool any = false;
    cmg_xml_line(writer, "<asset>");
    for (size_t i = 0; i < outline->mesh_count; i++) {
        if (is_fitted_to(outline, &outline->meshes[i])) {
            cmg_xml_mesh(writer, &outline->meshes[i], outline->meshes[i].name, true);
            any = true;
        }
    }
    cmg_xml_line(writer, "</asset>");
    return any;
}

void cmg_xml_cut_model(cmg_xml_writer *writer, const cmg_outline *outline) {
    cutter cut = {.writer = writer, .outline = outline};
    cmg_xml_begin_model(writer, outline->body_count);
    bool fits = write_fitted_meshes(writer, outline);
    CMG_EACH_CHILD(section, outline->document.root) {
        if (cmg_element_is(section, "compiler"))
            copy(writer, section,
                 fits ? "angle eulerseq coordinate fitaabb exactmeshinertia"
                      : "angle eulerseq coordinate");
        else if (cmg_element_is(section, "default"))
            cut_default(writer, section, true);
        else if (cmg_element_is(section, "worldbody"))
            cut_tree(&cut, section);
        else if (cmg_element_is(section, "contact"))
            cut_contact(&cut, section);
    }
    /* Versions number bodies differently in an exclude's signature. This one shows how. */
    cmg_xml_line(writer, "<contact><exclude body1='world' body2='world'/></contact>");
    cmg_xml_line(writer, "</mujoco>");
}
