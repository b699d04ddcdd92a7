/* Arrays that only HDF5 can find its way in, read in windows of rows that threads share. Windows
 * follow the chunks, so that none is inflated twice. Callers do not hold the HDF5 lock. */
#ifndef CMG_IO_WINDOWS_H
#define CMG_IO_WINDOWS_H

#include "io/dataset/filters.h"
#include "io/dataset/state.h"

typedef struct cmg_window cmg_window;

cmg_windows *cmg_windows_new(int array_count, cmg_error *error);
void cmg_windows_free(cmg_windows *windows);

/* One thread's view of one array. A window holds one piece for each chunk across a row, or, where
 * HDF5 does the reading, one piece of whole rows. The caller sets the first five. */
typedef struct {
    cmg_windows *windows;
    int64_t episode;
    int slot;
    cmg_column_range used; /* pieces outside it are not read */
    hid_t file;

    char *path; /* NULL until it is opened */
    cmg_array array;
    bool reads_chunks, is_virtual;
    cmg_filters filters;
    hsize_t piece[CMG_MAX_ARRAY_RANK]; /* its shape; no window crosses a multiple of piece[0] */
    int64_t piece_width, piece_count, window_rows;
    cmg_window *window;
} cmg_view;

/* Takes `path`. The caller closes the view, on failure too. */
bool cmg_view_open(cmg_view *view, char *path, cmg_error *error);
void cmg_view_close(cmg_view *view);

/* Makes the array's `row` available, and cuts `*rows` down to those that follow it there. */
bool cmg_view_seek(cmg_view *view, int64_t row, size_t *rows, cmg_error *error);
/* From the row that was sought. Columns count through all the axes but the first. */
cmg_column cmg_view_column(const cmg_view *view, int64_t row, int64_t column);

#endif
