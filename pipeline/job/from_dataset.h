/* Rows that are labelled from a dataset's poses. */
#ifndef CMG_PIPELINE_LABEL_FROM_DATASET_H
#define CMG_PIPELINE_LABEL_FROM_DATASET_H

#include "pipeline/job/source.h"
#include "pipeline/mpi/team.h"

typedef struct {
    cmg_dataset *dataset;
    const cmg_team *team;
    cmg_stamp *stamps; /* of the files that this rank watches */
} cmg_dataset_rows;

/* `rows` must outlive the source, and is to be freed whatever the result. */
bool cmg_rows_from_dataset(cmg_dataset_rows *rows, cmg_dataset *dataset, const cmg_team *team,
                           cmg_source_of_rows *source, cmg_error *error);
void cmg_dataset_rows_free(cmg_dataset_rows *rows);

#endif
