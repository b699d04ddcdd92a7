/* The least model from which mj_kinematics gives the poses of the bodies that are labelled.
 *
 * Much of a robot's scene is furniture, mounts and markers, and mj_kinematics would place them all
 * again in every row. */
#ifndef CMG_IO_MJCF_SKELETON_H
#define CMG_IO_MJCF_SKELETON_H

#include <mujoco/mujoco.h>

#include "core/error.h"

typedef struct {
    /* A shallow copy of the whole model, with the same joints but with arrays of its own for the
     * bodies. It is fit for mj_kinematics alone, on the whole model's mjData. */
    mjModel model;
    int *ids; /* [the whole model's bodies]: the id here of each that was asked for */
} cmg_skeleton;

/* `whole` must outlive it. Free it even after a failure. */
bool cmg_skeleton_init(cmg_skeleton *skeleton, const mjModel *whole, const int *wanted, int count,
                       cmg_error *error);
void cmg_skeleton_free(cmg_skeleton *skeleton);

#endif
