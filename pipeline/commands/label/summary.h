/* What is printed at the end of a job. */
#ifndef CMG_PIPELINE_LABEL_SUMMARY_H
#define CMG_PIPELINE_LABEL_SUMMARY_H

#include "pipeline/job/flaws.h"

/* Every rank calls it. `detail`, unless it is NULL, has lines for after the first. */
void cmg_print_summary(const cmg_job *job, const char *verb, char *detail, double seconds);

#endif
