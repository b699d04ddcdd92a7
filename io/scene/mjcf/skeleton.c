#include "io/scene/mjcf/skeleton.h"

#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "io/scene/mjcf/poses.h"

static bool allocate_bodies(mjModel *model, size_t count, cmg_error *error) {
    model->body_parentid = cmg_allocate(count, sizeof *model->body_parentid, error);
    model->body_mocapid = cmg_allocate(count, sizeof *model->body_mocapid, error);
    model->body_jntnum = cmg_allocate(count, sizeof *model->body_jntnum, error);
    model->body_jntadr = cmg_allocate(count, sizeof *model->body_jntadr, error);
    model->body_geomnum = cmg_allocate(count, sizeof *model->body_geomnum, error);
    model->body_sameframe = cmg_allocate(count, sizeof *model->body_sameframe, error);
    model->body_pos = cmg_allocate(count, sizeof(mjtNum[3]), error);
    model->body_quat = cmg_allocate(count, sizeof(mjtNum[4]), error);
    return model->body_parentid && model->body_mocapid && model->body_jntnum &&
           model->body_jntadr && model->body_geomnum && model->body_sameframe && model->body_pos &&
           model->body_quat;
}

void cmg_skeleton_free(cmg_skeleton *skeleton) {
    mjModel *model = &skeleton->model;
    free(model->body_parentid);
    free(model->body_mocapid);
    free(model->body_jntnum);
    free(model->body_jntadr);
    free(model->body_geomnum);
    free(model->body_sameframe);
    free(model->body_pos);
    free(model->body_quat);
    free(skeleton->ids);
}

/* The bodies between it and its nearest kept ancestor have no joints, so they add a fixed pose. */
static void add_body(cmg_skeleton *skeleton, const mjModel *whole, int id) {
    cmg_pose pose = cmg_mujoco_pose(whole->body_pos, whole->body_quat, id);
    int parent = whole->body_parentid[id];
    for (; parent > 0 && skeleton->ids[parent] == 0; parent = whole->body_parentid[parent]) {
        cmg_pose outer = cmg_mujoco_pose(whole->body_pos, whole->body_quat, parent);
        pose = cmg_compose_poses(&outer, &pose);
    }
    mjModel *model = &skeleton->model;
    size_t at = (size_t)model->nbody++;
    skeleton->ids[id] = (int)at;
    model->body_parentid[at] = skeleton->ids[parent];
    model->body_mocapid[at] = -1;
    model->body_jntnum[at] = whole->body_jntnum[id];
    model->body_jntadr[at] = whole->body_jntadr[id];
    /* Nobody reads the inertial frames, so each is said to be its body's. */
    model->body_sameframe[at] = 1;
    memcpy(&model->body_pos[3 * at], pose.position, sizeof pose.position);
    memcpy(&model->body_quat[4 * at], pose.quaternion, sizeof pose.quaternion);
}

bool cmg_skeleton_init(cmg_skeleton *skeleton, const mjModel *whole, const int *wanted, int count,
                       cmg_error *error) {
    size_t bodies = (size_t)whole->nbody;
    *skeleton = (cmg_skeleton){*whole, cmg_allocate(bodies, sizeof(int), error)};
    mjModel *model = &skeleton->model;
    model->nbody = model->nmocap = model->ngeom = model->nsite = 0;
    if (!allocate_bodies(model, bodies, error) || !skeleton->ids)
        return false;
    /* Until a body gets its id, any other than 0 says that it is kept. Parents come first. */
    for (int i = 0; i < count; i++)
        for (int id = wanted[i]; id > 0; id = whole->body_parentid[id])
            skeleton->ids[id] |= id == wanted[i] || whole->body_jntnum[id] > 0;
    for (int id = 0; id < whole->nbody; id++)
        if (id == 0 || skeleton->ids[id])
            add_body(skeleton, whole, id);
    return true;
}
