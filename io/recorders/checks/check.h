/* Checks that keep a wrong robot or a wrong order of joints from being labelled.
 * Each reads a few rows of one episode. */
#ifndef CMG_IO_RECORDERS_CHECK_H
#define CMG_IO_RECORDERS_CHECK_H

#include "io/recorders/recorder.h"
#include "io/scene/assembly/loaded.h"

/* For the first episode of each file. */
bool cmg_check_robots(const cmg_recorded_episode *episode, const cmg_loaded_scene *loaded,
                      cmg_error *error);

#endif
