/* Changing an input safely: a copy is edited and takes its place, and its labels stay up to date.
 */
#ifndef CMG_IO_WRITE_BACK_REWRITE_H
#define CMG_IO_WRITE_BACK_REWRITE_H

#include "io/dataset/dataset.h"
#include "io/store/hdf5/h5.h"
#include "io/write_back/replacement.h"

typedef struct cmg_rewrite cmg_rewrite;

struct cmg_rewrite {
    const cmg_shard *shard;
    const char *option; /* that asked for it */
    cmg_go_on *go_on;
    int64_t extra_bytes; /* roughly what the edit adds */
    const void *context;
    /* Refuses an original that cannot take the edit. */
    bool (*check)(const cmg_rewrite *rewrite, hid_t original, cmg_error *error);
    /* Whether an original that is as the last rewrite left it needs no edit; may be NULL. */
    bool (*is_done)(const cmg_rewrite *rewrite, hid_t original);
    /* HDF5's own failures leave `error` unset. */
    bool (*edit)(const cmg_rewrite *rewrite, hid_t copy, cmg_error *error);
};

/* Refuses a shard that could not be rewritten. `*linked` tells whether it has other hard links. */
bool cmg_check_rewrite(const cmg_rewrite *rewrite, bool *linked, cmg_error *error);

/* `*written` is false if it was done already. */
bool cmg_rewrite_shard(const cmg_rewrite *rewrite, bool *written, cmg_error *error);

/* Refuses a group that is missing or lies in another file. */
bool cmg_check_own_group(const cmg_rewrite *rewrite, hid_t file, const char *name,
                         cmg_error *error);
/* Follows soft links, but none into another file. */
hid_t cmg_open_own_group(hid_t file, const char *name);

#endif
