/* What a job says of its invalid rows and idle globs. All are for rank 0, once it has all the
 * findings. */
#ifndef CMG_PIPELINE_JOB_FLAWS_H
#define CMG_PIPELINE_JOB_FLAWS_H

#include "pipeline/job/job.h"

bool cmg_check_some_row_valid(const cmg_job *job, cmg_error *error);
bool cmg_warn_of_invalid_rows(const cmg_job *job, cmg_error *error);
/* Where episodes differ, only the finished labels show that a --pair matches in none of them. */
bool cmg_warn_of_idle_globs(const cmg_job *job, cmg_error *error);

#endif
