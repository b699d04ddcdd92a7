#include "io/labels/cursor.h"

bool cmg_cursor_move(cmg_cursor *cursor, int64_t row, int64_t end, cmg_error *error) {
    cmg_stored_rows *stored = &cursor->stored;
    bool is_held = row >= stored->first && row < stored->first + (int64_t)stored->rows;
    if (!is_held &&
        !cmg_label_file_rows(cursor->file, cursor->wanted, row,
                             cmg_rest_of_block(&cursor->file->header, row), stored, error)) {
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
    cmg_stored_rows_free(&cursor->stored);
}
