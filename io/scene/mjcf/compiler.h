/* The calls to MuJoCo that can fail, kept from printing, logging or exiting. Safe on any thread. */
#ifndef CMG_IO_MJCF_COMPILER_H
#define CMG_IO_MJCF_COMPILER_H

#include <mujoco/mujoco.h>

#include "io/scene/mjcf/writer.h"

/* A fault is placed in the user's file, and goes to the writer's error. */
mjModel *cmg_mujoco_compile(const cmg_xml_writer *writer);
mjData *cmg_mujoco_make_data(const mjModel *model, cmg_error *error);

#endif
