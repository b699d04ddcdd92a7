/* The checks of verify. */
#ifndef CMG_PIPELINE_VERIFY_CHECKS_H
#define CMG_PIPELINE_VERIFY_CHECKS_H

#include "io/labels/label_file.h"
#include "io/labels/layout.h"
#include "pipeline/mpi/team.h"

/* That the names and indices of the tables follow from one another. */
bool cmg_verify_tables(const cmg_label_file *file, cmg_error *error);

/* All ranks call the next two, share the work and get the same result. */

/* Every block against its checksums, and every row against itself and the tables. */
bool cmg_verify_blocks(const cmg_label_file *file, const cmg_team *team, cmg_error *error);

typedef struct {
    int64_t rows, rounded_rows, episodes;
    int64_t missed_episodes; /* sampled, but their inputs are gone or changed */
    cmg_error miss;          /* why, for one of them */
} cmg_recomputed;

/* A sample of the rows against the inputs. */
bool cmg_verify_sample(const cmg_label_file *file, const cmg_team *team, cmg_recomputed *result,
                       cmg_error *error);

#endif
