/* The ranks of a run. Without a launcher there is one, and MPI is never started. */
#ifndef CMG_PIPELINE_TEAM_H
#define CMG_PIPELINE_TEAM_H

#include <mpi.h>

#include "io/dataset/dataset.h"

typedef struct {
    int rank, size;
    MPI_Comm comm; /* only if size > 1 */
} cmg_team;

bool cmg_team_start(cmg_team *team, cmg_error *error);
void cmg_team_stop(cmg_team *team);

/* Sleeps for less than a second. */
void cmg_pause(double seconds);

/* Every rank calls each of the following, in the same order. Ranks sleep while they wait. */

/* True if `ok` is on all ranks; otherwise all get the error of the lowest rank that failed. */
bool cmg_agree(const cmg_team *team, bool ok, cmg_error *error);

/* The same, in a form that shows analysers that a rank's own failure is a failure of all. */
static inline bool cmg_all_ok(const cmg_team *team, bool ok, cmg_error *error) {
    return cmg_agree(team, ok, error) && ok;
}

void cmg_broadcast(const cmg_team *team, void *data, size_t size);
/* Rank 0's bytes replace the others'. */
bool cmg_broadcast_bytes(const cmg_team *team, cmg_bytes *bytes, cmg_error *error);
void cmg_sum(const cmg_team *team, int64_t *values, size_t count);
void cmg_maximum(const cmg_team *team, int64_t *values, size_t count);
/* As cmg_exchange.share. */
bool cmg_share(const cmg_team *team, bool ok, const cmg_bytes *mine, cmg_bytes *all,
               cmg_error *error);
cmg_exchange cmg_team_exchange(const cmg_team *team);

/* Folds all ranks' bytes into rank 0's along a tree. `fold` takes `other` into `mine`. */
typedef bool cmg_fold(void *context, cmg_bytes *mine, const cmg_bytes *other, cmg_error *error);
bool cmg_reduce(const cmg_team *team, cmg_bytes *mine, cmg_fold *fold, void *context,
                cmg_error *error);

/* This rank's threads: `asked` if positive, else OMP_NUM_THREADS, else its share of the cores that
 * it may use. Says so when binding leaves cores idle. */
int cmg_team_threads(const cmg_team *team, int64_t asked);

#endif
