/* Body poses from joint positions. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/mjcf/compiler.h"
#include "io/scene/mjcf/model.h"

struct cmg_kinematics {
    const cmg_model *model;
    mjData *data;
};

cmg_kinematics *cmg_kinematics_new(const cmg_model *model, cmg_error *error) {
    cmg_kinematics *kinematics = cmg_allocate(1, sizeof *kinematics, error);
    if (!kinematics)
        return NULL;
    kinematics->model = model;
    kinematics->data = cmg_mujoco_make_data(model->compiled, error);
    if (kinematics->data)
        return kinematics;
    free(kinematics);
    return NULL;
}

void cmg_kinematics_free(cmg_kinematics *kinematics) {
    if (kinematics)
        mj_deleteData(kinematics->data);
    free(kinematics);
}

static int joint_width(const mjModel *compiled, int joint) {
    int type = compiled->jnt_type[joint];
    return type == mjJNT_FREE ? 7 : type == mjJNT_BALL ? 4 : 1;
}

/* MuJoCo would make any quaternion a unit one, even the zeros of a row that was never written. */
static bool is_valid(const double *values, int width) {
    for (int i = 0; i < width; i++)
        if (!isfinite(values[i]))
            return false;
    if (width == 1)
        return true;
    const double *q = &values[width - 4];
    double norm = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return norm >= 0.9 && norm <= 1.1;
}

/* Invalid joints are set to rest, and the first of them is returned; else -1. */
static int load_row(const mjModel *compiled, const double *qpos, mjData *data) {
    memcpy(data->qpos, qpos, (size_t)compiled->nq * sizeof *qpos);
    int invalid = -1;
    for (int joint = 0; joint < compiled->njnt; joint++) {
        int start = compiled->jnt_qposadr[joint], width = joint_width(compiled, joint);
        if (is_valid(&qpos[start], width))
            continue;
        memcpy(&data->qpos[start], &compiled->qpos0[start], (size_t)width * sizeof *qpos);
        invalid = invalid < 0 ? joint : invalid;
    }
    return invalid;
}

/* The first moving body that the joint moves, else the first of all. */
static int body_to_blame(const cmg_model *model, int joint) {
    const mjModel *compiled = model->compiled;
    for (int i = 0; i < model->moving_count; i++)
        for (int id = model->moving_ids[i]; id > 0; id = compiled->body_parentid[id])
            if (id == compiled->jnt_bodyid[joint])
                return i;
    return 0;
}

void cmg_kinematics_run(cmg_kinematics *kinematics, const double *qpos, size_t row_length,
                        size_t rows, double *poses) {
    const cmg_model *model = kinematics->model;
    mjData *data = kinematics->data;
    for (size_t row = 0; row < rows; row++) {
        int invalid = load_row(model->compiled, &qpos[row * row_length], data);
        mj_kinematics(&model->skeleton.model, data);
        double(*pose)[7] = (double(*)[7])poses + row * (size_t)model->moving_count;
        for (int i = 0; i < model->moving_count; i++) {
            size_t id = (size_t)model->skeleton.ids[model->moving_ids[i]];
            memcpy(&pose[i][0], &data->xpos[3 * id], sizeof(double[3]));
            memcpy(&pose[i][3], &data->xquat[4 * id], sizeof(double[4]));
        }
        for (int i = 0; invalid >= 0 && i < 7; i++)
            pose[body_to_blame(model, invalid)][i] = NAN;
    }
}
