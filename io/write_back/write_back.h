/* Writing a finished label file's rows back into one shard. */
#ifndef CMG_IO_WRITE_BACK_H
#define CMG_IO_WRITE_BACK_H

#include "io/labels/label_file.h"
#include "io/write_back/replacement.h"

/* A shard, and which of the dataset's episodes are in it. */
typedef struct {
    const cmg_shard *file;
    const cmg_episode *episodes; /* the whole dataset's */
    int64_t first, count;
} cmg_shard_episodes;

/* Refuses a shard that could not be rewritten. `*linked` tells whether it has other hard links. */
bool cmg_check_write_back(const cmg_shard_episodes *shard, bool *linked, cmg_error *error);

/* `*written` is false if the shard held these labels already. */
bool cmg_write_back(const cmg_shard_episodes *shard, const cmg_label_file *labels, cmg_go_on *go_on,
                    bool *written, cmg_error *error);

#endif
