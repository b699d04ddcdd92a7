/* Checks that keep a wrong robot, a wrong order of joints or an edited task from being labelled.
 * Each reads a few rows of one episode. */
#ifndef CMG_IO_RECORDERS_CHECK_H
#define CMG_IO_RECORDERS_CHECK_H

#include "io/recorders/recorder.h"
#include "io/scene/assembly/loaded.h"

/* For the first episode of each file. `is_task` says that the recorder gave the scene. */
bool cmg_check_recording(const cmg_recorded_episode *episode, const cmg_loaded_scene *loaded,
                         bool is_task, cmg_error *error);

#endif
