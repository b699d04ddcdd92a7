#include "io/scene/mjcf/compiled.h"

#include <math.h>

#include "io/scene/assembly/cache.h"
#include "io/scene/mjcf/compiler.h"

static bool store_bodies(const mjModel *model, cmg_bytes *storage, cmg_error *error) {
    bool ok = true;
    for (int id = 0; ok && id < model->nbody; id++) {
        cmg_compiled_body body = {model->name_bodyadr[id],
                                  (int)model->body_user[id],
                                  model->body_parentid[id],
                                  model->body_mocapid[id],
                                  model->body_jntadr[id],
                                  model->body_jntnum[id],
                                  model->body_geomadr[id],
                                  model->body_geomnum[id],
                                  cmg_mujoco_pose(model->body_pos, model->body_quat, id)};
        ok = cmg_bytes_add(storage, &body, sizeof body, error);
    }
    return ok;
}

static bool store_joints(const mjModel *model, cmg_bytes *storage, cmg_error *error) {
    static const cmg_joint_type types[] = {[mjJNT_FREE] = CMG_JOINT_FREE,
                                           [mjJNT_BALL] = CMG_JOINT_BALL,
                                           [mjJNT_SLIDE] = CMG_JOINT_SLIDE,
                                           [mjJNT_HINGE] = CMG_JOINT_HINGE};
    bool ok = true;
    for (size_t id = 0; ok && id < (size_t)model->njnt; id++) {
        cmg_joint joint = cmg_default_joint(NULL, types[model->jnt_type[id]]);
        joint.column = model->jnt_qposadr[id];
        memcpy(joint.anchor, &model->jnt_pos[3 * id], sizeof joint.anchor);
        memcpy(joint.axis, &model->jnt_axis[3 * id], sizeof joint.axis);
        const mjtNum *range = &model->jnt_range[2 * id];
        if (cmg_joint_width(joint.type) == 1) {
            joint.reference = model->qpos0[joint.column];
            joint.lower = range[0] < range[1] ? range[0] : -INFINITY;
            joint.upper = range[0] < range[1] ? range[1] : INFINITY;
        }
        cmg_compiled_joint stored = {model->name_jntadr[id], joint};
        ok = cmg_bytes_add(storage, &stored, sizeof stored, error);
    }
    return ok;
}

static cmg_shape_type type_of(int type) {
    return type == mjGEOM_PLANE       ? CMG_PLANE
           : type == mjGEOM_SPHERE    ? CMG_SPHERE
           : type == mjGEOM_CAPSULE   ? CMG_CAPSULE
           : type == mjGEOM_CYLINDER  ? CMG_CYLINDER
           : type == mjGEOM_ELLIPSOID ? CMG_ELLIPSOID
                                      : CMG_BOX;
}

static bool store_geoms(const mjModel *model, cmg_bytes *storage, cmg_error *error) {
    size_t start = storage->size;
    for (int id = 0; id < model->ngeom; id++) {
        cmg_compiled_geom geom = {.name = model->name_geomadr[id],
                                  .slot = (int)model->geom_user[id],
                                  .type = type_of(model->geom_type[id]),
                                  .contype = (uint32_t)model->geom_contype[id],
                                  .conaffinity = (uint32_t)model->geom_conaffinity[id],
                                  .pose = cmg_mujoco_pose(model->geom_pos, model->geom_quat, id)};
        memcpy(geom.size, &model->geom_size[3 * (size_t)id], sizeof geom.size);
        if (!cmg_bytes_add(storage, &geom, sizeof geom, error))
            return false;
    }
    cmg_compiled_geom *geoms = (cmg_compiled_geom *)(storage->data + start);
    for (int i = 0; i < model->npair; i++)
        geoms[model->pair_geom1[i]].is_paired = geoms[model->pair_geom2[i]].is_paired = true;
    return true;
}

static bool store_contacts(const mjModel *model, cmg_bytes *storage, cmg_error *error) {
    bool ok = true;
    for (int i = 0; ok && i < model->npair; i++) {
        cmg_body_pair geoms = {model->pair_geom1[i], model->pair_geom2[i]};
        ok = cmg_bytes_add(storage, &geoms, sizeof geoms, error);
    }
    /* The signatures are sorted, and the first excludes the world from itself. */
    for (int i = 1; ok && i < model->nexclude; i++) {
        uint32_t both =
            (uint32_t)model->exclude_signature[i] - (uint32_t)model->exclude_signature[0];
        cmg_body_pair bodies = {(int)(both >> 16), (int)(both & 0xffff)};
        ok = cmg_bytes_add(storage, &bodies, sizeof bodies, error);
    }
    return ok;
}

static bool compile(const void *context, cmg_bytes *storage, cmg_error *error) {
    const cmg_xml_writer *cut = context;
    mjModel *model = cmg_mujoco_compile(cut);
    if (!model)
        return false;
    cmg_compiled_counts count = {(int)model->nbody, (int)model->njnt,         (int)model->ngeom,
                                 (int)model->npair, (int)model->nexclude - 1, (int)model->nmocap,
                                 (int)model->nv,    (size_t)model->nnames};
    bool ok = (count.bodies <= CMG_MAX_BODIES ||
               cmg_fail(error, "%s: a model may have at most %d bodies; use fewer", cut->place,
                        CMG_MAX_BODIES)) &&
              cmg_bytes_add(storage, &count, sizeof count, error) &&
              store_bodies(model, storage, error) && store_joints(model, storage, error) &&
              store_geoms(model, storage, error) && store_contacts(model, storage, error) &&
              cmg_bytes_add(storage, model->names, count.name_bytes, error);
    mj_deleteModel(model);
    return ok;
}

bool cmg_compile_cut_model(const cmg_xml_writer *cut, cmg_compiled_model *model) {
    static cmg_cache models = CMG_CACHE(16 << 20);
    cmg_digest key = {0};
    cmg_digest_add(&key, cut->text.data, cut->text.size);
    if (!cmg_cached(&models, key, compile, cut, &model->storage, cut->error))
        return false;
    const cmg_compiled_counts *count = (const cmg_compiled_counts *)model->storage.data;
    model->count = *count;
    model->bodies = (const cmg_compiled_body *)(count + 1);
    model->joints = (const cmg_compiled_joint *)(model->bodies + count->bodies);
    model->geoms = (const cmg_compiled_geom *)(model->joints + count->joints);
    model->pairs = (const cmg_body_pair *)(model->geoms + count->geoms);
    model->exclusions = model->pairs + count->pairs;
    model->names = (const char *)(model->exclusions + count->exclusions);
    return true;
}
