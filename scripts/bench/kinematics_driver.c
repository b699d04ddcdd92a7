/* The poses of a MuJoCo model's bodies for many rows of qpos, by both sides. `poses` is
 * [rows, bodies, 7]. */
#include <mujoco/mujoco.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/kinematics/tree.h"

enum { POSE = 7 };

static bool add_joint(const mjModel *model, int index, cmg_tree *tree, cmg_error *error) {
    static const cmg_joint_type types[] = {[mjJNT_FREE] = CMG_JOINT_FREE,
                                           [mjJNT_BALL] = CMG_JOINT_BALL,
                                           [mjJNT_SLIDE] = CMG_JOINT_SLIDE,
                                           [mjJNT_HINGE] = CMG_JOINT_HINGE};
    cmg_joint joint = cmg_default_joint(NULL, types[model->jnt_type[index]]);
    memcpy(joint.anchor, &model->jnt_pos[3 * index], sizeof joint.anchor);
    memcpy(joint.axis, &model->jnt_axis[3 * index], sizeof joint.axis);
    joint.column = model->jnt_qposadr[index];
    joint.reference = model->qpos0[joint.column];
    return cmg_tree_add_joint(tree, &joint, error);
}

static bool add_body(const mjModel *model, int body, cmg_tree *tree, cmg_error *error) {
    cmg_link link = cmg_default_link(NULL);
    link.parent = body == 0 ? -1 : model->body_parentid[body];
    link.body = body;
    memcpy(link.offset.position, &model->body_pos[3 * body], sizeof link.offset.position);
    memcpy(link.offset.quaternion, &model->body_quat[4 * body], sizeof link.offset.quaternion);
    bool ok = cmg_tree_add_link(tree, &link, error);
    for (int i = 0; ok && i < model->body_jntnum[body]; i++)
        ok = add_joint(model, model->body_jntadr[body] + i, tree, error);
    return ok;
}

/* Each pass does all the rows again. */
bool pose_by_tree(const mjModel *model, const double *qpos, int64_t rows, int64_t passes,
                  double *poses) {
    cmg_error error;
    cmg_tree tree = {0};
    int *columns = cmg_allocate((size_t)model->nbody, sizeof *columns, &error);
    bool ok = columns != NULL;
    for (int body = 0; ok && body < model->nbody; body++) {
        columns[body] = POSE * body;
        ok = add_body(model, body, &tree, &error);
    }
    cmg_poser *poser = ok ? cmg_poser_new(&tree, columns, CMG_ISA_BEST, &error) : NULL;
    ok = poser != NULL;
    for (int64_t pass = 0; ok && pass < passes; pass++)
        cmg_poser_run(poser, qpos, (size_t)model->nq, (size_t)rows, poses,
                      POSE * (size_t)model->nbody);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    cmg_poser_free(poser);
    cmg_tree_free(&tree);
    free(columns);
    return ok;
}

/* With NULL for `poses`, nothing is read back. */
void pose_by_mujoco(const mjModel *model, mjData *data, const double *qpos, int64_t rows,
                    int64_t passes, double *poses) {
    for (int64_t at = 0; at < rows * passes; at++) {
        memcpy(data->qpos, &qpos[at % rows * model->nq], (size_t)model->nq * sizeof *qpos);
        mj_kinematics(model, data);
        for (int body = 0; poses && body < model->nbody; body++) {
            double *pose = &poses[POSE * (at % rows * model->nbody + body)];
            memcpy(pose, &data->xpos[3 * body], sizeof(double[3]));
            memcpy(pose + 3, &data->xquat[4 * body], sizeof(double[4]));
        }
    }
}
