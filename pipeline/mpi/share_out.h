/* Dealing numbered items out to ranks and their threads as they become free. */
#ifndef CMG_PIPELINE_SHARE_OUT_H
#define CMG_PIPELINE_SHARE_OUT_H

#include "pipeline/mpi/team.h"

typedef struct {
    int64_t count; /* the same on every rank */
    int threads;
    void *context;
    bool (*work)(void *context, int thread, int64_t item, cmg_error *error);
    /* Optional. Runs beside the work every few seconds, and once more at the end even if the work
     * failed or was stopped, but never again after it has failed itself. */
    bool (*commit)(void *context, cmg_error *error);
    /* Optional. Runs often on rank 0, with the items that all ranks have done. */
    void (*show)(void *context, int64_t done);
    /* Optional. A rank also commits whenever it has done this many more items. */
    int64_t commit_items;
} cmg_chore;

/* Every rank calls it and gets the same result. A rank gets runs of consecutive items, a fraction
 * of a second's worth at a time. A failure or a signal (see cmg_may_go_on) ends it early. */
bool cmg_share_out(const cmg_team *team, const cmg_chore *chore, cmg_error *error);

#endif
