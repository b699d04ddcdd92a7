/* What one thread does to one block of a draft, in each of a job's passes. */
#ifndef CMG_PIPELINE_LABEL_WORKER_H
#define CMG_PIPELINE_LABEL_WORKER_H

#include "io/labels/draft.h"
#include "pipeline/job/census.h"

typedef struct {
    cmg_draft *draft;
    const cmg_source_of_rows *source;
    void *cursor;
    bool strict;

    cmg_block block;
    size_t pace; /* the most rows that it fills at once */
    uint64_t *states;
    cmg_translator to_file;

    cmg_census census;
    int32_t *final_ids; /* for each of the census's formations */
} cmg_worker;

bool cmg_worker_init(cmg_worker *worker, cmg_draft *draft, const cmg_source_of_rows *source,
                     bool strict, cmg_error *error);
void cmg_worker_free(cmg_worker *worker);

/* Fills the block and writes it. A dense one has formations in this worker's numbering, and
 * contacts as codes. What waits for the tables goes to the spool. */
bool cmg_label_block(cmg_worker *worker, int64_t block, cmg_error *error);
/* Counts a block that an earlier run labelled, and gives it this worker's numbering. */
bool cmg_adopt_block(cmg_worker *worker, int64_t block, cmg_error *error);

/* Fills in final_ids from all the formations' entries in their final order. */
bool cmg_worker_learn_ids(cmg_worker *worker, const cmg_bytes *formations, cmg_error *error);
/* Gives the final numbers to a block that `owner` labelled or adopted. `contacts` holds each
 * contact's key under its final id. */
bool cmg_renumber_block(cmg_worker *worker, const cmg_worker *owner, const cmg_formations *contacts,
                        int64_t block, cmg_error *error);

/* Moves a block from the spool into the draft, whose `names` it then uses. `firsts` are the entries
 * of each list that lie before it. */
bool cmg_place_block(cmg_worker *worker, const cmg_names *names, int64_t index,
                     const int64_t firsts[CMG_LIST_COUNT], cmg_error *error);

/* Adds to `text` the file, episode, row and body of an invalid row of the whole dataset. */
bool cmg_name_invalid_row(const cmg_worker *worker, int64_t row, cmg_bytes *text, cmg_error *error);

#endif
