/* Refusing a model that an episode's states were not recorded with. */
#ifndef CMG_IO_DATASET_MODEL_FIT_H
#define CMG_IO_DATASET_MODEL_FIT_H

#include "io/dataset/state.h"

/* Whether the width leaves room for another model: columns follow qvel, or a time has no place. */
bool cmg_fits_loosely(const cmg_binding *model, int64_t width, int qpos_column, cmg_clock clock);

/* There is an array for each of the plan's slots. A plan without a model's states passes. */
bool cmg_check_model(const cmg_dataset *dataset, int64_t episode, const cmg_pose_plan *plan,
                     const cmg_array *arrays, int qpos_column, cmg_error *error);

#endif
