/* The walk through a model's bodies, which lists them and their collision geoms. */
#include <stdlib.h>

#include "io/scene/mjcf/attributes.h"
#include "io/scene/mjcf/outline.h"

/* What an element takes over from those around it. */
typedef struct {
    const cmg_class *defaults;
    int body;
    bool in_frame; /* MuJoCo changes its pose before its body gets it */
    bool weighs;
} scope;

/* A mask that is not a number counts as set, so that MuJoCo gets to refuse it. */
static bool is_zero(const char *mask) {
    char *end;
    return mask && strtol(mask, &end, 10) == 0 && end > mask && !end[strspn(end, " ")];
}

static bool collides(const cmg_outline *outline, const cmg_element *geom,
                     const cmg_class *defaults) {
    if (outline->uses_pairs && cmg_mjcf_names_hold(&outline->paired, cmg_attribute(geom, "name")))
        return true;
    return outline->uses_masks && !(is_zero(cmg_setting_of(geom, defaults, CMG_GEOM_CONTYPE)) &&
                                    is_zero(cmg_setting_of(geom, defaults, CMG_GEOM_CONAFFINITY)));
}

static bool read_size(const char *text, const char *type, double size[3]) {
    int needed = cmg_is_one_of(type, "box ellipsoid")      ? 3
                 : cmg_is_one_of(type, "capsule cylinder") ? 2
                                                           : 1;
    memset(size, 0, 3 * sizeof *size);
    int64_t count = cmg_read_numbers(text, size, 3);
    bool plain = count >= needed && count <= 3;
    for (int i = 0; plain && i < needed; i++)
        plain = size[i] > 0;
    return plain;
}

bool cmg_read_own(cmg_own_part part, const char *text, const char *type, cmg_own_numbers *own) {
    if (part == CMG_OWN_SIZE)
        return read_size(text, type, own->size);
    if (part == CMG_OWN_POSITION)
        return cmg_read_numbers(text, own->pose.position, 3) == 3;
    return cmg_read_numbers(text, own->pose.quaternion, 4) == 4 &&
           cmg_make_unit(own->pose.quaternion);
}

/* Whatever is not plainly right is left for MuJoCo to judge. */
static cmg_own_numbers read_own_pose(const cmg_element *element, bool has_other_turn) {
    cmg_own_numbers own = {0};
    own.has_position = cmg_read_own(CMG_OWN_POSITION, cmg_attribute(element, "pos"), NULL, &own);
    own.has_quaternion =
        !has_other_turn && cmg_read_own(CMG_OWN_TURN, cmg_attribute(element, "quat"), NULL, &own);
    return own;
}

static void read_own_numbers(const cmg_outline *outline, cmg_geom *geom, const scope *in) {
    bool fitted = geom->asset && !cmg_is_one_of(geom->type, "mesh hfield sdf");
    if (fitted || in->in_frame || outline->global_coordinates ||
        outline->bodies[in->body].aligned ||
        cmg_setting_of(geom->element, geom->defaults, CMG_GEOM_FROMTO))
        return;
    geom->own = read_own_pose(geom->element, cmg_turn_of(geom->element, geom->defaults));
    geom->own.has_size =
        read_size(cmg_attribute(geom->element, "size"), geom->type, geom->own.size);
}

static bool add_geom(cmg_outline *outline, cmg_element *element, const scope *in,
                     cmg_error *error) {
    const cmg_class *defaults =
        cmg_class_of(&outline->classes, element, "class", in->defaults, error);
    bool is_shape = defaults && collides(outline, element, defaults);
    if (!defaults || (!is_shape && !in->weighs))
        return defaults != NULL;
    if (outline->geom_count == CMG_MAX_SHAPES)
        return cmg_fail_element(error, element,
                                "a model may have at most %d collision geoms; use fewer",
                                CMG_MAX_SHAPES);
    const char *type = cmg_setting_of(element, defaults, CMG_GEOM_TYPE);
    cmg_geom geom = {.element = element,
                     .defaults = defaults,
                     .body = in->body,
                     .index = is_shape ? outline->bodies[in->body].geom_count++ : -1,
                     .type = type ? type : "sphere",
                     .role = is_shape ? CMG_GEOM_PRIMITIVE : CMG_GEOM_VISUAL,
                     .weighs = in->weighs};
    if (!cmg_check_attributes(element, error) || !cmg_outline_link_asset(outline, &geom, error) ||
        !cmg_reserve(&outline->geoms, &outline->geom_capacity, outline->geom_count + 1, sizeof geom,
                     error))
        return false;
    read_own_numbers(outline, &geom, in);
    outline->geoms[outline->geom_count++] = geom;
    element->slot = (int)outline->geom_count;
    return true;
}

static bool check_composite(const cmg_outline *outline, const cmg_element *composite,
                            const scope *in, cmg_error *error) {
    CMG_EACH_CHILD(part, composite) {
        if (!cmg_check_attributes(part, error))
            return false;
    }
    if (cmg_attribute_is(composite, "type", "cable") &&
        !cmg_require_mujoco(230, composite, "a cable", error))
        return false;
    return !outline->bodies[in->body].unplaced ||
           cmg_outline_note_unplaced(outline, "a composite", error);
}

static bool is_aligned(const cmg_outline *outline, const cmg_element *body,
                       const cmg_class *inherited) {
    const cmg_element *joint = cmg_child(body, "freejoint");
    bool asked = joint && cmg_attribute_is(joint, "align", "true");
    if (!asked &&
        (!outline->aligns_free_bodies || (joint && cmg_attribute_is(joint, "align", "false"))))
        return false;
    if (joint || !(joint = cmg_child(body, "joint")))
        return joint && !cmg_child(body, "body");
    cmg_error unknown;
    const cmg_class *defaults =
        cmg_class_of(&outline->classes, body, "childclass", inherited, &unknown);
    defaults =
        defaults ? cmg_class_of(&outline->classes, joint, "class", defaults, &unknown) : NULL;
    const char *type = defaults ? cmg_setting_of(joint, defaults, CMG_JOINT_KIND) : NULL;
    return type && strcmp(type, "free") == 0 && !cmg_child(body, "body");
}

static bool append_body(cmg_outline *outline, cmg_outline_body body, cmg_error *error) {
    if (!cmg_reserve(&outline->bodies, &outline->body_capacity, outline->body_count + 1,
                     sizeof body, error))
        return false;
    outline->bodies[outline->body_count++] = body;
    return true;
}

/* Makes `in` the scope of the body's own elements. */
static bool add_body(cmg_outline *outline, cmg_element *element, scope *in, cmg_error *error) {
    if (outline->body_count == CMG_MAX_BODIES)
        return cmg_fail_element(error, element, "a model may have at most %d bodies; use fewer",
                                CMG_MAX_BODIES);
    if (outline->global_coordinates && !cmg_attribute(element, "pos"))
        return cmg_fail_element(error, element,
                                "in global coordinates a body without pos is placed by its "
                                "inertia, which is not read; give the model as mj_saveLastXML "
                                "writes it");
    bool unplaced = cmg_attribute_is(element, "mocap", "true") &&
                    !outline->assembly->request->has_mocap &&
                    !cmg_placement_of(outline->entry, cmg_attribute(element, "name"));
    cmg_outline_body body = {.element = element,
                             .unplaced = unplaced || outline->bodies[in->body].unplaced,
                             .aligned = is_aligned(outline, element, in->defaults)};
    if (body.aligned && !cmg_require_mujoco(323, element, "aligning a free body", error))
        return false;
    if (!body.aligned && !in->in_frame && !outline->global_coordinates)
        body.own = read_own_pose(element, cmg_turn_of(element, &(cmg_class){0}));
    outline->has_aligned |= body.aligned;
    *in = (scope){.defaults = in->defaults,
                  .body = (int)outline->body_count,
                  .weighs = body.aligned &&
                            (outline->weighs_all_geoms || !cmg_child(element, "inertial"))};
    element->slot = in->body + 1;
    return append_body(outline, body, error);
}

/* The cut model gives MuJoCo the range of a joint that has limits. */
static bool check_joint(const cmg_outline *outline, cmg_element *element, const scope *in,
                        cmg_error *error) {
    const cmg_class *defaults =
        cmg_class_of(&outline->classes, element, "class", in->defaults, error);
    const char *limited = defaults ? cmg_setting_of(element, defaults, CMG_JOINT_LIMITED) : NULL;
    element->slot = !limited || strcmp(limited, "false") != 0;
    return defaults != NULL;
}

static bool walk(cmg_outline *outline, cmg_element *parent, scope in, cmg_error *error);

/* A frame that holds nothing of use, such as only a camera, is left out. */
/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static bool add_frame(cmg_outline *outline, cmg_element *frame, scope in, cmg_error *error) {
    in.in_frame = true;
    if (!(in.defaults = cmg_class_of(&outline->classes, frame, "class", in.defaults, error)) ||
        !walk(outline, frame, in, error))
        return false;
    CMG_EACH_CHILD(child, frame) {
        frame->slot |= child->slot || cmg_is_one_of(child->name, "joint freejoint composite") ||
                       (outline->bodies[in.body].aligned && cmg_element_is(child, "inertial"));
    }
    return !frame->slot || (cmg_check_attributes(frame, error) &&
                            cmg_require_mujoco(cmg_element_is(frame, "frame") ? 310 : 316, frame,
                                               "this element", error));
}

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static bool visit(cmg_outline *outline, cmg_element *element, scope in, cmg_error *error) {
    if (cmg_element_is(element, "geom"))
        return add_geom(outline, element, &in, error);
    if (cmg_is_one_of(element->name, "site inertial plugin"))
        return true;
    if (cmg_is_one_of(element->name, "frame replicate"))
        return add_frame(outline, element, in, error);
    if (!cmg_check_attributes(element, error))
        return false;
    if (cmg_element_is(element, "body"))
        return add_body(outline, element, &in, error) && walk(outline, element, in, error);
    if (cmg_is_one_of(element->name, "joint freejoint"))
        return check_joint(outline, element, &in, error);
    if (cmg_element_is(element, "composite"))
        return check_composite(outline, element, &in, error);
    return cmg_fail_element(error, element, "%s",
                            cmg_is_one_of(element->name, "attach flexcomp")
                                ? "this element is not read, and may add or move bodies; give the "
                                  "model as mj_saveLastXML writes it"
                                : "a body has no such element; mend its name");
}

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static bool walk(cmg_outline *outline, cmg_element *parent, scope in, cmg_error *error) {
    in.defaults = cmg_class_of(&outline->classes, parent, "childclass", in.defaults, error);
    if (!in.defaults)
        return false;
    CMG_EACH_CHILD(element, parent) {
        if (!visit(outline, element, in, error))
            return false;
    }
    return true;
}

bool cmg_outline_walk_bodies(cmg_outline *outline, cmg_error *error) {
    if (!append_body(outline, (cmg_outline_body){0}, error))
        return false;
    scope world = {.defaults = outline->classes.items};
    CMG_EACH_CHILD(section, outline->root) {
        if (cmg_element_is(section, "worldbody") && !walk(outline, section, world, error))
            return false;
    }
    return true;
}
