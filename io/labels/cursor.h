/* Going through a label file's episodes. It reads whole blocks, so short episodes cost no more than
 * long ones. */
#ifndef CMG_IO_LABELS_CURSOR_H
#define CMG_IO_LABELS_CURSOR_H

#include "io/labels/read_ahead.h"

/* Set the first two members, and zero the rest. */
typedef struct {
    const cmg_label_file *file;
    uint32_t wanted;
    cmg_stored_rows stored;
    size_t at, count; /* the rows of `stored` that the last move gave */
    cmg_read_ahead *ahead;
} cmg_cursor;

/* Gives rows from `row`: at least one, and none from `end` on. */
bool cmg_cursor_move(cmg_cursor *cursor, int64_t row, int64_t end, cmg_error *error);
/* Before the file is closed. */
void cmg_cursor_free(cmg_cursor *cursor);

#endif
