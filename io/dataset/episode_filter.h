/* Which episodes the input's globs and masks keep. */
#ifndef CMG_IO_EPISODE_FILTER_H
#define CMG_IO_EPISODE_FILTER_H

#include "io/dataset/dataset.h"
#include "io/store/store.h"

/* Whether the group with this full path may hold an episode that is kept. A mask keeps any. */
bool cmg_is_selected(const cmg_input *input, const char *path);

/* The same for one shard, whose masks are known. */
typedef struct cmg_episode_filter {
    const cmg_input *input;
    cmg_strings *masks;       /* for each glob, the sorted names in the mask that it names */
    const char *missing_mask; /* a glob that names a mask which the shard lacks, or NULL */
    bool *matched;            /* for each glob, whether it has kept an episode */
    char *only_group;         /* the only group that is wanted, or NULL */
    int64_t only_entry;       /* and the only one of its episodes, or -1 */
} cmg_episode_filter;

/* Free it on failure too. */
bool cmg_episode_filter_start(cmg_episode_filter *selection, const cmg_input *input,
                              cmg_store *store, cmg_error *error);
void cmg_episode_filter_free(cmg_episode_filter *selection);

bool cmg_selects_group(const cmg_episode_filter *selection, const char *path);
/* `entry` is its number among the group's episodes, or -1 if it is the whole group. */
bool cmg_selects_episode(cmg_episode_filter *selection, const char *path, int64_t entry);

#endif
