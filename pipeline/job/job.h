/* Writing one label file from a source of rows, resuming an earlier attempt if there is one. */
#ifndef CMG_PIPELINE_LABEL_JOB_H
#define CMG_PIPELINE_LABEL_JOB_H

#include "io/lock.h"
#include "pipeline/job/worker.h"

typedef struct {
    int64_t block;
    int owner; /* the worker whose numbering its formations have */
} cmg_held_block;

typedef struct {
    /* Set by the caller; the rest starts zeroed. */
    const cmg_team *team;
    const cmg_label_header *header;
    const cmg_source_of_rows *source;
    const char *output;
    const cmg_strings *inputs;
    int threads;
    bool force, strict;
    bool keep_finished; /* even with force: the command was cut short after labelling */

    bool up_to_date;
    cmg_lock lock;
    cmg_draft draft;
    cmg_bytes marks; /* each block's, as the job found them */
    int64_t kept_rows;

    cmg_worker *workers;
    cmg_held_block *held;
    size_t held_count, held_capacity;
} cmg_job;

/* Every rank calls the next two, and gets the same result. */

/* Locks the output, then finds it up to date, or else finds or makes its draft. */
bool cmg_job_claim(cmg_job *job, cmg_error *error);
/* Takes a claimed draft to its final name. */
bool cmg_job_run(cmg_job *job, cmg_error *error);

bool cmg_job_read_marks(cmg_job *job, cmg_error *error);
/* The rows that the marks say are labelled. */
int64_t cmg_job_marked_rows(const cmg_job *job);

/* Releases the lock. */
void cmg_job_free(cmg_job *job);

#endif
