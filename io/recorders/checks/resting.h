/* Whether a known task's bodies rest on its table in an episode. */
#ifndef CMG_IO_RECORDERS_CHECKS_RESTING_H
#define CMG_IO_RECORDERS_CHECKS_RESTING_H

#include "io/recorders/recorder.h"
#include "io/scene/assembly/loaded.h"

bool cmg_check_resting(const cmg_recorded_episode *episode, const cmg_loaded_scene *task,
                       cmg_error *error);

#endif
