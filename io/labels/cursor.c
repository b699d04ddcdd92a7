#include "io/labels/cursor.h"

#include <sched.h>

static void stop_reading_ahead(cmg_cursor *cursor) {
    cmg_read_ahead_stop(cursor->ahead);
    cursor->ahead = NULL;
}

/* A thread needs a core of its own, and more to do than a byte a row. */
static bool gains_by_thread(const cmg_cursor *cursor) {
    cpu_set_t cores;
    return cursor->wanted != CMG_WANT(CMG_STATUS) && cmg_label_file_is_plain(cursor->file) &&
           (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) > 1);
}

/* Whoever goes straight on from one block to the next is likely to want the rest. */
static bool load(cmg_cursor *cursor, int64_t row, cmg_error *error) {
    const cmg_label_file *file = cursor->file;
    cmg_stored_rows *stored = &cursor->stored;
    bool goes_on = stored->rows > 0 && row == stored->first + (int64_t)stored->rows;
    if (!goes_on)
        stop_reading_ahead(cursor);
    else if (!cursor->ahead && gains_by_thread(cursor))
        cursor->ahead =
            cmg_read_ahead_start(file, cursor->wanted, cmg_block_at(&file->header, row));
    if (cursor->ahead)
        return cmg_read_ahead_take(cursor->ahead, stored, error);
    return cmg_label_file_rows(file, cursor->wanted, row, cmg_rest_of_block(&file->header, row),
                               stored, error);
}

bool cmg_cursor_move(cmg_cursor *cursor, int64_t row, int64_t end, cmg_error *error) {
    cmg_stored_rows *stored = &cursor->stored;
    bool is_held = row >= stored->first && row < stored->first + (int64_t)stored->rows;
    if (!is_held && !load(cursor, row, error)) {
        stored->rows = 0;
        return false;
    }
    cursor->at = (size_t)(row - stored->first);
    cursor->count = stored->rows - cursor->at;
    if ((int64_t)cursor->count > end - row)
        cursor->count = (size_t)(end - row);
    return true;
}

void cmg_cursor_free(cmg_cursor *cursor) {
    stop_reading_ahead(cursor);
    cmg_stored_rows_free(&cursor->stored);
}
