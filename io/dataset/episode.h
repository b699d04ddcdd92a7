/* The scan of one episode: its arrays, its times and its model. Callers hold the HDF5 lock. */
#ifndef CMG_IO_EPISODE_H
#define CMG_IO_EPISODE_H

#include "io/dataset/model_text.h"
#include "io/dataset/seen.h"
#include "io/dataset/state.h"

/* One rank's. It starts zeroed but for the first two. */
typedef struct {
    const cmg_dataset_state *state;
    cmg_findings *findings;
    const char *path;  /* of the present shard */
    cmg_layout layout; /* at the present group */

    cmg_seen reported;  /* findings that need not be made again */
    cmg_seen surveyed;  /* a model's text and directory, giving its place in `models` */
    cmg_digest *models; /* of a model's text and the files that it reads */
    size_t model_count, model_capacity;
} cmg_scanner;

void cmg_scanner_free(cmg_scanner *scanner);

/* `name` says which of the plan's names the group has, when there are no sources. The costlier
 * checks are made only of a shard's first episode. */
bool cmg_scan_episode(cmg_scanner *scanner, const cmg_group *group, int name, bool is_first,
                      cmg_error *error);

/* Reports the files that a model reads and the shapes that it skips, and gives its identity. */
bool cmg_scan_model(cmg_scanner *scanner, const cmg_model_text *model, cmg_digest *identity,
                    cmg_error *error);

#endif
