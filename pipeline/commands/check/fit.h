/* Telling the user when the scene does not fit the poses. */
#ifndef CMG_PIPELINE_FIT_H
#define CMG_PIPELINE_FIT_H

#include "io/dataset/dataset.h"

/* Judges a bounded sample of `count` rows from `first` on. Fails if the program chose a quaternion
 * order and the other fits clearly better; any other misfit draws a warning. */
bool cmg_check_fit(cmg_dataset *dataset, int64_t first, int64_t count, cmg_error *error);

#endif
