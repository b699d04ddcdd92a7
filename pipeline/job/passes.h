/* A job's passes over its blocks. Every rank calls each, and gets the same result. */
#ifndef CMG_PIPELINE_LABEL_PASSES_H
#define CMG_PIPELINE_LABEL_PASSES_H

#include "pipeline/job/job.h"

/* Labels the blocks that are not marked so. */
bool cmg_label_pass(cmg_job *job, cmg_error *error);
/* Counts the blocks that earlier runs labelled. */
bool cmg_adopt_pass(cmg_job *job, cmg_error *error);
/* Gives the dense blocks of those two passes their final numbers. */
bool cmg_renumber_pass(cmg_job *job, const cmg_formations *contacts, cmg_error *error);
/* Moves the blocks that are not marked so from the spool into the draft. `firsts` has, for each,
 * the entries of every list that lie before it. */
bool cmg_place_pass(cmg_job *job, const cmg_names *names, const int64_t *firsts, cmg_error *error);

#endif
