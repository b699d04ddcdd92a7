/* Whether the scene fits the poses, judged on a sample of rows. */
#ifndef CMG_PIPELINE_FIT_H
#define CMG_PIPELINE_FIT_H

#include "pipeline/commands/check/sample.h"

/* Warns when the other quaternion order fits clearly better, or when deep overlap or no contact at
 * all suggests wrong units, sizes or heights. Reads a bounded sample of the rows from `first` on.
 */
bool cmg_warn_of_misfit(cmg_dataset *dataset, int64_t first, int64_t count, cmg_error *error);

/* The same, for a sample that the caller took. */
bool cmg_judge_sample(const cmg_sample *sample, cmg_error *error);

/* In millimetres, or in metres from 1 m on. */
cmg_word cmg_gap_text(double gap);

#endif
