/* Telling the user early how large the labels will be. */
#ifndef CMG_PIPELINE_JOB_ESTIMATE_H
#define CMG_PIPELINE_JOB_ESTIMATE_H

#include "pipeline/job/job.h"

/* Notes a very large output, and warns if the disk seems too small. The size of the ragged tensors
 * comes from a sample of the rows. */
bool cmg_note_size(const cmg_job *job, cmg_error *error);

#endif
