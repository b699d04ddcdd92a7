/* Only the elements and attributes that are named here reach MuJoCo. */
#include "io/scene/mjcf/cut.h"

#include "io/scene/mjcf/attributes.h"

#define MASKS "contype conaffinity"
#define SIZES "type size fromto fitscale"
#define MASS "mass density group shellinertia"
#define JOINT "type pos axis ref range"

static void copy(cmg_xml_writer *writer, const cmg_element *element, const char *kept) {
    cmg_xml_start(writer, element, kept);
    cmg_xml_end(writer);
}

/* Classes lose their turns, which each geom is given itself: MuJoCo 2 lets a class's outrank the
 * geom's. */
/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static void cut_default(cmg_xml_writer *writer, const cmg_outline *outline,
                        const cmg_element *element, bool top) {
    /* Some exporters repeat the top class, empty, within itself. */
    if (!top && cmg_attribute_is(element, "class", "main") && !element->children)
        return;
    cmg_xml_start(writer, element, top ? "" : "class");
    cmg_xml_open(writer);
    CMG_EACH_CHILD(child, element) {
        if (cmg_element_is(child, "geom"))
            copy(writer, child,
                 outline->has_aligned ? "pos quat " MASKS " " SIZES " " MASS
                                      : "pos quat " MASKS " " SIZES);
        else if (cmg_element_is(child, "joint"))
            copy(writer, child, JOINT);
        else if (cmg_element_is(child, "default"))
            cut_default(writer, outline, child, false);
    }
    cmg_xml_close(writer, element);
}

/* The top class is "main" in the cut model, whatever the user's calls it. */
static void write_class(cmg_xml_writer *writer, const cmg_outline *outline,
                        const cmg_element *element, const char *key) {
    const char *name = cmg_attribute(element, key);
    cmg_xml_attribute(writer, key,
                      name && strcmp(name, outline->classes.items[0].name) == 0 ? "main" : name);
}

static void write_pose(cmg_xml_writer *writer, const cmg_element *element,
                       const cmg_own_numbers *own) {
    if (!own->has_position)
        cmg_xml_attribute(writer, "pos", cmg_attribute(element, "pos"));
    if (!own->has_quaternion)
        cmg_xml_attribute(writer, "quat", cmg_attribute(element, "quat"));
}

static void start_geom(cmg_xml_writer *writer, const cmg_outline *outline, const cmg_geom *geom,
                       const char *kept) {
    const cmg_element *element = geom->element;
    cmg_xml_start(writer, element, kept);
    write_class(writer, outline, element, "class");
    const char *const *turn = cmg_turn_of(element, geom->defaults);
    bool inherits = turn && turn == geom->defaults->turn;
    if (inherits)
        cmg_xml_attribute(writer, turn[0], turn[1]);
    write_pose(writer, element,
               &(cmg_own_numbers){geom->own.has_position, geom->own.has_quaternion || inherits,
                                  .has_size = false});
}

/* A twin of the geom, which only weighs. */
static void cut_weight(cmg_xml_writer *writer, const cmg_outline *outline, const cmg_geom *geom) {
    start_geom(writer, outline, geom, CMG_TURNS " " SIZES " " MASS);
    cmg_xml_attribute(writer, "mesh", geom->asset ? geom->asset->name : NULL);
    cmg_xml_attribute(writer, "contype", "0");
    cmg_xml_attribute(writer, "conaffinity", "0");
    cmg_xml_end(writer);
}

static void cut_geom(cmg_xml_writer *writer, const cmg_outline *outline, const cmg_geom *geom) {
    if (geom->weighs)
        cut_weight(writer, outline, geom);
    if (geom->role == CMG_GEOM_VISUAL)
        return;
    if (geom->role == CMG_GEOM_PRIMITIVE || geom->role == CMG_GEOM_FITTED) {
        start_geom(writer, outline, geom, "name type fromto fitscale " MASKS " " CMG_TURNS);
        cmg_xml_attribute(writer, "size",
                          geom->own.has_size ? "1 1 1" : cmg_attribute(geom->element, "size"));
        cmg_xml_attribute(writer, "mesh", geom->asset ? geom->asset->name : NULL);
    } else {
        /* A box, since a class may give it fromto, which a sphere refuses. */
        start_geom(writer, outline, geom, "name " MASKS " " CMG_TURNS);
        cmg_xml_attribute(writer, "type", "box");
        cmg_xml_attribute(writer, "size", "1 1 1");
    }
    cmg_xml_attribute(writer, "mass", geom->weighs ? "0" : NULL);
    cmg_xml_number(writer, "user", geom->element->slot);
    cmg_xml_end(writer);
}

/* Armature keeps the mass matrix regular when two joints share an axis. Versions differ in when a
 * range is a limit, so MuJoCo only passes it on. */
static void cut_joint(cmg_xml_writer *writer, const cmg_outline *outline,
                      const cmg_element *joint) {
    cmg_xml_start(writer, joint, joint->slot ? "name " JOINT : "name type pos axis ref");
    write_class(writer, outline, joint, "class");
    cmg_xml_attribute(writer, "range", joint->slot ? NULL : "0 0");
    cmg_xml_attribute(writer, "limited", "false");
    cmg_xml_attribute(writer, "armature", "1");
    cmg_xml_end(writer);
}

static void cut_composite(cmg_xml_writer *writer, const cmg_element *element) {
    cmg_xml_start(writer, element,
                  "prefix type count spacing offset curve initial quat size vertex");
    cmg_xml_open(writer);
    CMG_EACH_CHILD(part, element) {
        if (cmg_element_is(part, "geom"))
            copy(writer, part, "type size " MASKS);
        else if (cmg_element_is(part, "joint"))
            copy(writer, part, "kind type axis");
        else if (cmg_element_is(part, "pin"))
            copy(writer, part, "coord");
    }
    cmg_xml_close(writer, element);
}

static void cut_leaf(cmg_xml_writer *writer, const cmg_outline *outline, const cmg_element *element,
                     bool aligned) {
    if (cmg_element_is(element, "geom") && element->slot)
        cut_geom(writer, outline, &outline->geoms[element->slot - 1]);
    else if (cmg_element_is(element, "joint"))
        cut_joint(writer, outline, element);
    else if (cmg_element_is(element, "freejoint"))
        copy(writer, element, outline->has_aligned ? "name align" : "name");
    else if (cmg_element_is(element, "composite"))
        cut_composite(writer, element);
    else if (aligned && cmg_element_is(element, "inertial"))
        copy(writer, element, "pos quat mass diaginertia fullinertia " CMG_TURNS);
}

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static void cut_tree(cmg_xml_writer *writer, const cmg_outline *outline, const cmg_element *element,
                     bool aligned) {
    if (cmg_element_is(element, "body")) {
        const cmg_outline_body *body = &outline->bodies[element->slot - 1];
        aligned = body->aligned;
        cmg_xml_start(writer, element, "name mocap " CMG_TURNS);
        write_pose(writer, element, &body->own);
        cmg_xml_number(writer, "user", element->slot);
    } else if (cmg_element_is(element, "worldbody")) {
        cmg_xml_start(writer, element, "");
    } else if (element->slot && cmg_is_one_of(element->name, "frame replicate")) {
        cmg_xml_start(writer, element, "count offset sep pos quat " CMG_TURNS);
        write_class(writer, outline, element, "class");
    } else {
        cut_leaf(writer, outline, element, aligned);
        return;
    }
    write_class(writer, outline, element, "childclass");
    cmg_xml_open(writer);
    CMG_EACH_CHILD(child, element) {
        cut_tree(writer, outline, child, aligned);
    }
    cmg_xml_close(writer, element);
}

static void cut_contact(cmg_xml_writer *writer, const cmg_outline *outline,
                        const cmg_element *section) {
    cmg_xml_start(writer, section, "");
    cmg_xml_open(writer);
    CMG_EACH_CHILD(item, section) {
        if (cmg_element_is(item, "exclude"))
            copy(writer, item, "body1 body2");
        else if (cmg_element_is(item, "pair") && outline->uses_pairs)
            copy(writer, item, "geom1 geom2");
    }
    cmg_xml_close(writer, section);
}

static bool write_meshes(cmg_xml_writer *writer, const cmg_assets *meshes) {
    bool any = false;
    cmg_xml_line(writer, "<asset>");
    for (size_t i = 0; i < meshes->count; i++) {
        if (meshes->items[i].compiled) {
            cmg_xml_mesh(writer, &meshes->items[i], meshes->items[i].name);
            any = true;
        }
    }
    cmg_xml_line(writer, "</asset>");
    return any;
}

static void cut_compiler(cmg_xml_writer *writer, const cmg_outline *outline,
                         const cmg_element *section, bool has_meshes) {
    copy(writer, section, "angle eulerseq coordinate");
    if (has_meshes)
        copy(writer, section, "fitaabb exactmeshinertia");
    if (outline->has_aligned)
        copy(writer, section, "alignfree inertiafromgeom inertiagrouprange");
}

void cmg_xml_cut_model(cmg_xml_writer *writer, const cmg_outline *outline) {
    cmg_xml_begin_model(writer, outline->body_count);
    if (outline->has_aligned)
        cmg_xml_line(writer, "<compiler inertiafromgeom='auto'/>");
    bool has_meshes = write_meshes(writer, &outline->meshes);
    CMG_EACH_CHILD(section, outline->root) {
        if (cmg_element_is(section, "compiler"))
            cut_compiler(writer, outline, section, has_meshes);
        else if (cmg_element_is(section, "default"))
            cut_default(writer, outline, section, true);
        else if (cmg_element_is(section, "worldbody"))
            cut_tree(writer, outline, section, false);
        else if (cmg_element_is(section, "contact"))
            cut_contact(writer, outline, section);
    }
    /* Versions number bodies differently in an exclude's signature. This one shows how. */
    cmg_xml_line(writer, "<contact><exclude body1='world' body2='world'/></contact>");
    cmg_xml_line(writer, "</mujoco>");
}
