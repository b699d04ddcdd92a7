/* MuJoCo's compiler, kept from printing, logging or exiting. Safe on any thread. */
#ifndef CMG_IO_MJCF_COMPILER_H
#define CMG_IO_MJCF_COMPILER_H

#include <mujoco/mujoco.h>

#include "io/scene/mjcf/writer.h"

/* A fault is placed in the user's file, and goes to the writer's error. */
mjModel *cmg_mujoco_compile(const cmg_xml_writer *writer);

/* MuJoCo keeps positions and quaternions in two arrays. */
static inline cmg_pose cmg_mujoco_pose(const mjtNum *positions, const mjtNum *quaternions, int id) {
    const mjtNum *p = &positions[3 * (size_t)id], *q = &quaternions[4 * (size_t)id];
    return (cmg_pose){{p[0], p[1], p[2]}, {q[0], q[1], q[2], q[3]}};
}

#endif
