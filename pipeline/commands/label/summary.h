/* What rank 0 says of a job's rows, once their findings are pooled. */
#ifndef CMG_PIPELINE_LABEL_SUMMARY_H
#define CMG_PIPELINE_LABEL_SUMMARY_H

#include "pipeline/job/job.h"

/* A part may be wholly invalid, but a whole dataset may not. */
bool cmg_check_some_row_valid(const cmg_job *job, cmg_error *error);
bool cmg_warn_of_invalid_rows(const cmg_job *job, cmg_error *error);

/* Every rank calls it. `verb` starts the first line, and `detail`, if not NULL, is the second. */
void cmg_print_summary(const cmg_job *job, const char *verb, char *detail, double seconds);

#endif
