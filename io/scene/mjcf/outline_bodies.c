/* The walk through a model's bodies, which lists its collision geoms. */
#include <mujoco/mujoco.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/mjcf/outline.h"

/* What an element takes over from those around it. */
typedef struct {
    const cmg_class *defaults;
    xmlNode *body;
    int body_id;
    int *geom_count; /* of that body so far */
    bool on_mocap;
} scope;

/* A mask that is not a number counts as set, so that MuJoCo gets to refuse it. */
static bool is_zero(const char *mask) {
    char *end;
    return mask && strtol(mask, &end, 10) == 0 && end > mask && !end[strspn(end, " ")];
}

static bool collides(const cmg_outline *outline, const xmlNode *geom, const cmg_class *defaults) {
    const char *name = cmg_attribute(geom, "name");
    if (outline->uses_pairs && name && outline->paired &&
        bsearch(&name, outline->paired, outline->paired_count, sizeof name, cmg_compare_names))
        return true;
    return outline->uses_masks && !(is_zero(cmg_setting_of(geom, defaults, CMG_GEOM_CONTYPE)) &&
                                    is_zero(cmg_setting_of(geom, defaults, CMG_GEOM_CONAFFINITY)));
}

static bool find_mesh(cmg_outline *outline, cmg_geom *geom, const char *name, cmg_error *error) {
    if (!name || !*name)
        return strcmp(geom->type, "mesh") != 0 ||
               cmg_fail_element(error, geom->element, "it names no mesh; give mesh=\"...\"");
    for (size_t i = 0; i < outline->mesh_count; i++) {
        if (strcmp(outline->meshes[i].name, name) != 0)
            continue;
        if (geom->mesh)
            return cmg_fail_element(error, outline->meshes[i].element,
                                    "two meshes are named \"%.80s\"; give each its own name", name);
        geom->mesh = &outline->meshes[i];
    }
    return geom->mesh || cmg_fail_element(error, geom->element,
                                          "<asset> has no mesh named \"%.80s\"; add it", name);
}

static bool add_geom(cmg_outline *outline, xmlNode *element, const scope *in, cmg_error *error) {
    const cmg_class *defaults =
        cmg_class_of(&outline->classes, element, "class", in->defaults, error);
    if (!defaults || !collides(outline, element, defaults))
        return defaults != NULL;
    if (outline->geom_count == CMG_MAX_SHAPES)
        return cmg_fail_element(error, element,
                                "a model may have at most %d collision geoms; use fewer",
                                CMG_MAX_SHAPES);
    const char *type = cmg_setting_of(element, defaults, CMG_GEOM_TYPE);
    cmg_geom geom = {.element = element,
                     .body = in->body,
                     .body_id = in->body_id,
                     .index = (*in->geom_count)++,
                     .type = type ? type : "sphere",
                     .on_mocap = in->on_mocap};
    if (!find_mesh(outline, &geom, cmg_setting_of(element, defaults, CMG_GEOM_MESH), error) ||
        !cmg_reserve(&outline->geoms, &outline->geom_capacity, outline->geom_count + 1, sizeof geom,
                     error))
        return false;
    outline->geoms[outline->geom_count++] = geom;
    return true;
}

/* MuJoCo makes a composite's geoms, so only what would be skipped among them is looked for here. */
static bool check_composite(cmg_outline *outline, xmlNode *composite, const scope *in,
                            cmg_error *error) {
    bool round = false;
    CMG_EACH_CHILD(part, composite) {
        round |= cmg_element_is(part, "geom") && cmg_attribute_is(part, "type", "ellipsoid");
    }
    if (!round && !in->on_mocap)
        return true;
    const char *prefix = cmg_attribute(composite, "prefix");
    return cmg_strings_add(
        &outline->skipped, error, "composite%s%s (%s)", prefix ? " " : "", prefix ? prefix : "",
        round ? "the type ellipsoid is not supported" : "the rows do not hold a mocap body's pose");
}

static bool check_element(const cmg_outline *outline, const xmlNode *element, cmg_error *error) {
    const char *name = (const char *)element->name;
    bool is_new = cmg_is_one_of(name, "frame replicate");
    if (is_new && mj_version() < 310)
        return cmg_fail_element(error, element,
                                "this build's MuJoCo %s lacks this element; build with MuJoCo 3 "
                                "(-DCMG_MUJOCO_ROOT=DIR), or write the poses out",
                                mj_versionString());
    if (cmg_attribute_is(element, "align", "true"))
        return cmg_fail_element(error, element,
                                "align moves the body by its inertia, which is not read; give the "
                                "model as mj_saveLastXML writes it");
    if (outline->global_coordinates && cmg_element_is(element, "body") &&
        !cmg_attribute(element, "pos"))
        return cmg_fail_element(error, element,
                                "in global coordinates a body without pos is placed by its "
                                "inertia, which is not read; give the model as mj_saveLastXML "
                                "writes it");
    return is_new ||
           cmg_is_one_of(name, "body geom joint freejoint composite inertial site camera light "
                               "plugin") ||
           cmg_fail_element(error, element,
                            "this element is not read, and may add or move bodies; give the model "
                            "as mj_saveLastXML writes it");
}

static bool walk(cmg_outline *outline, xmlNode *parent, scope in, cmg_error *error);

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static bool visit(cmg_outline *outline, xmlNode *element, const scope *in, cmg_error *error) {
    if (!check_element(outline, element, error))
        return false;
    if (cmg_element_is(element, "geom"))
        return add_geom(outline, element, in, error);
    if (cmg_element_is(element, "composite"))
        return check_composite(outline, element, in, error);
    if (cmg_is_one_of((const char *)element->name, "frame replicate"))
        return walk(outline, element, *in, error);
    if (!cmg_element_is(element, "body"))
        return true;
    if (++outline->body_count >= CMG_MAX_BODIES)
        return cmg_fail_element(error, element, "a model may have at most %d bodies; use fewer",
                                CMG_MAX_BODIES);
    int geom_count = 0;
    bool on_mocap = in->on_mocap || cmg_attribute_is(element, "mocap", "true");
    return walk(outline, element,
                (scope){in->defaults, element, outline->body_count, &geom_count, on_mocap}, error);
}

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static bool walk(cmg_outline *outline, xmlNode *parent, scope in, cmg_error *error) {
    in.defaults = cmg_class_of(&outline->classes, parent, "childclass", in.defaults, error);
    if (!in.defaults)
        return false;
    CMG_EACH_CHILD(element, parent) {
        if (!visit(outline, element, &in, error))
            return false;
    }
    return true;
}

bool cmg_outline_walk_bodies(cmg_outline *outline, cmg_error *error) {
    int geom_count = 0;
    scope world = {.defaults = outline->classes.items, .geom_count = &geom_count};
    CMG_EACH_CHILD(section, outline->document.root) {
        if (cmg_element_is(section, "worldbody") && !walk(outline, section, world, error))
            return false;
    }
    return true;
}
