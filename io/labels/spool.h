/* Where blocks wait for the tables, since a ragged tensor's place in the draft is not known before
 * all its rows are.
 *
 * Each rank appends to a file of its own, DRAFT.rows-RANK, and DRAFT.index has an entry for each
 * block. An entry counts only once the draft marks its block, which happens after both are synced.
 */
#ifndef CMG_IO_LABELS_SPOOL_H
#define CMG_IO_LABELS_SPOOL_H

#include <stdatomic.h>

#include "io/labels/block.h"

typedef struct {
    const char *draft;
    char *index_path, *path;
    int rank, index_fd, fd;
    _Atomic int64_t end;
} cmg_spool;

bool cmg_spool_init(cmg_spool *spool, const char *draft, int rank, cmg_error *error);
/* Both close it, if it is open. What was synced is all that counts, so that cannot fail. */
void cmg_spool_close(cmg_spool *spool);
void cmg_spool_free(cmg_spool *spool);

/* ---- For one process, while the others wait ---- */

bool cmg_spool_exists(const cmg_spool *spool);
/* Makes those of the index and the ranks' files that are not there yet. */
bool cmg_spool_prepare(const cmg_spool *spool, int64_t blocks, int ranks, cmg_error *error);
bool cmg_spool_remove(const cmg_spool *spool, cmg_error *error);
/* Fills firsts [blocks + 1] with the entries of each list that lie before each block. */
bool cmg_spool_count(const cmg_spool *spool, int64_t blocks, int64_t (*firsts)[CMG_LIST_COUNT],
                     cmg_error *error);

/* ---- For every rank and thread ---- */

/* With `shared`, other processes write the index too. */
bool cmg_spool_open(cmg_spool *spool, bool shared, cmg_error *error);
bool cmg_spool_sync(const cmg_spool *spool, cmg_error *error);

/* Stores the block's names, and its tensors that wait for the tables. */
bool cmg_spool_put(cmg_spool *spool, int64_t index, cmg_block *block, cmg_error *error);
/* Reads the names back, and the tensors too if `with_rows`. */
bool cmg_spool_get(const cmg_spool *spool, int64_t index, bool with_rows, cmg_block *block,
                   cmg_error *error);

#endif
