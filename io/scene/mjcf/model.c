/* From a compiled model to a scene. */
#include "io/scene/mjcf/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "io/scene/mjcf/compiler.h"
#include "io/scene/mjcf/hulls.h"
#include "io/scene/mjcf/poses.h"

typedef struct {
    const cmg_outline *outline;
    cmg_model *model;
    const mjData *rest; /* kinematics at qpos0, for the fixed bodies */
    cmg_error *error;
} builder;

/* NULL for a geom that MuJoCo made for a composite. */
static const cmg_geom *outlined(const builder *build, int geom) {
    const mjModel *compiled = build->model->compiled;
    size_t number = (size_t)compiled->geom_user[(size_t)geom * (size_t)compiled->nuser_geom];
    return number > 0 ? &build->outline->geoms[number - 1] : NULL;
}

static bool collides(const builder *build, int geom) {
    const mjModel *compiled = build->model->compiled;
    if (outlined(build, geom))
        return true;
    for (int i = 0; i < compiled->npair; i++)
        if (compiled->pair_geom1[i] == geom || compiled->pair_geom2[i] == geom)
            return true;
    return build->outline->uses_masks &&
           (compiled->geom_contype[geom] || compiled->geom_conaffinity[geom]);
}

static bool is_kept(const builder *build, int geom) {
    const mjModel *compiled = build->model->compiled;
    if (outlined(build, geom))
        return outlined(build, geom)->role != CMG_GEOM_SKIPPED;
    return collides(build, geom) && compiled->geom_type[geom] != mjGEOM_ELLIPSOID &&
           compiled->body_mocapid[compiled->body_rootid[compiled->geom_bodyid[geom]]] < 0;
}

static bool is_box(const builder *build, int geom) {
    if (outlined(build, geom))
        return strcmp(outlined(build, geom)->type, "box") == 0;
    return build->model->compiled->geom_type[geom] == mjGEOM_BOX;
}

static cmg_shape primitive(const mjModel *compiled, int geom) {
    const mjtNum *size = &compiled->geom_size[3 * (size_t)geom];
    int type = compiled->geom_type[geom];
    cmg_shape shape = cmg_default_shape(type == mjGEOM_PLANE      ? CMG_PLANE
                                        : type == mjGEOM_SPHERE   ? CMG_SPHERE
                                        : type == mjGEOM_CAPSULE  ? CMG_CAPSULE
                                        : type == mjGEOM_CYLINDER ? CMG_CYLINDER
                                                                  : CMG_BOX);
    if (shape.type == CMG_BOX)
        memcpy(shape.half_extents, size, sizeof shape.half_extents);
    else if (shape.type != CMG_PLANE)
        shape.radius = size[0];
    if (shape.type == CMG_CAPSULE || shape.type == CMG_CYLINDER)
        shape.half_length = size[1];
    return shape;
}

static bool add_shape(const builder *build, int id, int index) {
    const mjModel *compiled = build->model->compiled;
    const cmg_geom *geom = outlined(build, id);
    cmg_mesh_hull hull = {0};
    if (geom && geom->role == CMG_GEOM_HULL && !cmg_mesh_hull_of(geom->mesh, &hull, build->error))
        return false;
    cmg_shape shape = hull.vertices ? cmg_default_shape(CMG_CONVEX) : primitive(compiled, id);
    shape.offset = cmg_mujoco_pose(compiled->geom_pos, compiled->geom_quat, id);
    if (hull.vertices) {
        shape.offset = cmg_compose_poses(&shape.offset, &hull.frame);
        shape.vertices = hull.vertices;
        shape.vertex_count = hull.count;
    }
    char numbered[32];
    snprintf(numbered, sizeof numbered, "shape%d", index);
    const char *name = compiled->names + compiled->name_geomadr[id];
    shape.name = *name ? name : numbered;
    shape.contype = build->outline->uses_masks ? (uint32_t)compiled->geom_contype[id] : 0;
    shape.conaffinity = build->outline->uses_masks ? (uint32_t)compiled->geom_conaffinity[id] : 0;
    build->model->geom_shape[id] = build->model->scene->shape_count;
    bool ok = cmg_scene_add_shape(build->model->scene, &shape, build->error);
    free(hull.vertices);
    if (!ok && geom)
        cmg_locate_element(geom->element, build->error);
    else if (!ok)
        cmg_locate_error(build->error, "%s", build->outline->document.mjcf->place);
    return ok;
}

/* Features and the numbers of unnamed shapes come from all collision geoms, skipped or not, so that
 * a missing mesh renames nothing. */
static bool add_body(const builder *build, int id) {
    cmg_model *model = build->model;
    const mjModel *compiled = model->compiled;
    int first = compiled->body_geomadr[id], end = first + compiled->body_geomnum[id];
    int geoms = 0, boxes = 0, kept = 0;
    for (int geom = first; geom < end; geom++) {
        geoms += collides(build, geom);
        boxes += collides(build, geom) && is_box(build, geom);
        kept += is_kept(build, geom);
    }
    if (kept == 0)
        return true;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "body%d", id);
    const char *name = compiled->names + compiled->name_bodyadr[id];
    cmg_body body = {.name = *name ? name : numbered,
                     .features =
                         geoms == 1 && boxes == 1 ? CMG_FEATURES_AUTO : CMG_FEATURES_BOUNDARY,
                     .fixed = compiled->body_weldid[id] == 0,
                     .pose = cmg_mujoco_pose(build->rest->xpos, build->rest->xquat, id)};
    model->body_ids[model->scene->body_count] = id;
    if (!body.fixed)
        model->moving_ids[model->moving_count++] = id;
    if (!cmg_scene_add_body(model->scene, &body, build->error))
        return cmg_fail_at(build->error, "%s", build->outline->document.mjcf->place);
    for (int geom = first, index = 0; geom < end; index += collides(build, geom), geom++)
        if (is_kept(build, geom) && !add_shape(build, geom, index))
            return false;
    return true;
}

static bool add_bodies(cmg_model *model, const cmg_outline *outline, cmg_error *error) {
    const mjModel *compiled = model->compiled;
    model->scene = cmg_scene_new(error);
    model->body_ids = cmg_allocate((size_t)compiled->nbody, sizeof(int), error);
    model->moving_ids = cmg_allocate((size_t)compiled->nbody, sizeof(int), error);
    model->geom_shape = cmg_allocate((size_t)compiled->ngeom, sizeof(int), error);
    if (!model->scene || !model->body_ids || !model->moving_ids || !model->geom_shape)
        return false;
    for (int geom = 0; geom < compiled->ngeom; geom++)
        model->geom_shape[geom] = -1;
    mjData *rest = cmg_mujoco_make_data(compiled, error);
    if (!rest)
        return false;
    mj_kinematics(compiled, rest);
    builder build = {outline, model, rest, error};
    bool ok = true;
    for (int id = 0; ok && id < compiled->nbody; id++)
        ok = add_body(&build, id);
    mj_deleteData(rest);
    return ok;
}

static bool check_labelable(const cmg_model *model, const cmg_outline *outline, cmg_error *error) {
    const char *place = outline->document.mjcf->place;
    if (model->moving_count > 0 && model->scene->body_count > 1)
        return true;
    if (outline->skipped.count > 0)
        return cmg_fail(error,
                        "%s: nothing is left to label once %zu shapes are skipped, the first being "
                        "%s; give the folder of any missing meshes with --mesh-dir",
                        place, outline->skipped.count, outline->skipped.items[0]);
    return cmg_fail(error,
                    "%s: the model has nothing to label; it needs two bodies with collision geoms, "
                    "one of them with a joint",
                    place);
}

static bool build_model(cmg_model *model, const cmg_outline *outline, cmg_error *error) {
    cmg_xml_writer writer = {.error = error, .place = outline->document.mjcf->place};
    cmg_xml_cut_model(&writer, outline);
    model->compiled = cmg_mujoco_compile(&writer);
    cmg_xml_writer_free(&writer);
    model->activation_count = outline->activation_count;
    return model->compiled && add_bodies(model, outline, error) &&
           check_labelable(model, outline, error) &&
           cmg_skeleton_init(&model->skeleton, model->compiled, model->moving_ids,
                             model->moving_count, error) &&
           (cmg_model_add_pairs(model, error) || cmg_fail_at(error, "%s", writer.place));
}

cmg_model *cmg_model_load(const cmg_mjcf *mjcf, cmg_error *error) {
    cmg_outline outline;
    cmg_model *model = NULL;
    if (cmg_outline_read(mjcf, &outline, error))
        model = cmg_allocate(1, sizeof *model, error);
    if (model && !build_model(model, &outline, error)) {
        cmg_model_free(model);
        model = NULL;
    }
    cmg_outline_free(&outline);
    return model;
}

void cmg_model_free(cmg_model *model) {
    if (!model)
        return;
    cmg_skeleton_free(&model->skeleton);
    mj_deleteModel(model->compiled);
    cmg_scene_free(model->scene);
    free(model->body_ids);
    free(model->moving_ids);
    free(model->geom_shape);
    free(model);
}

const cmg_scene *cmg_model_scene(const cmg_model *model) {
    return model->scene;
}

int cmg_model_qpos_column(const cmg_model *model, bool is_states, int64_t width, cmg_error *error) {
    int nq = (int)model->compiled->nq, nv = (int)model->compiled->nv;
    if (!is_states && width == nq)
        return 0;
    /* Some recorders add the actuators' activations. */
    if (is_states && (width == 1 + nq + nv || width == 1 + nq + nv + model->activation_count))
        return 1;
    static const char remedy[] = "give the model that the rows were recorded with";
    if (is_states)
        cmg_fail(error,
                 "it has %" PRId64 " columns, and the model's states have %d (the time, %d in qpos "
                 "and %d in qvel); %s",
                 width, 1 + nq + nv, nq, nv, remedy);
    else
        cmg_fail(error, "it has %" PRId64 " columns, and the model's qpos has %d; %s", width, nq,
                 remedy);
    return -1;
}
