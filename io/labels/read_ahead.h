/* A thread that reads and checks a label file's blocks in order, while its owner works on them. */
#ifndef CMG_IO_LABELS_READ_AHEAD_H
#define CMG_IO_LABELS_READ_AHEAD_H

#include "io/labels/stored.h"

typedef struct cmg_read_ahead cmg_read_ahead;

/* From `block` to the last. The file must be one that cmg_label_file_is_plain accepts. NULL if
 * the limits leave no room for a thread. */
cmg_read_ahead *cmg_read_ahead_start(const cmg_label_file *file, uint32_t wanted, int64_t block);
/* Gives the next block, in exchange for the memory of `stored`. After the last block, or a failure,
 * there is no next one. */
bool cmg_read_ahead_take(cmg_read_ahead *ahead, cmg_stored_rows *stored, cmg_error *error);
void cmg_read_ahead_stop(cmg_read_ahead *ahead);

#endif
