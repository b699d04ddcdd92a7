/* MuJoCo keeps positions and quaternions in two arrays. */
#ifndef CMG_IO_MJCF_POSES_H
#define CMG_IO_MJCF_POSES_H

#include <mujoco/mujoco.h>

#include "core/cmg.h"

static inline cmg_pose cmg_mujoco_pose(const mjtNum *positions, const mjtNum *quaternions, int id) {
    const mjtNum *p = &positions[3 * (size_t)id], *q = &quaternions[4 * (size_t)id];
    return (cmg_pose){{p[0], p[1], p[2]}, {q[0], q[1], q[2], q[3]}};
}

#endif
