/* Reading an array's rows. What lies in one piece is read straight from the file. Anything else
 * comes in windows that follow its chunks, from the one cache that a process's threads share, so
 * that no chunk is inflated twice. */
#ifndef CMG_IO_STORE_VIEW_H
#define CMG_IO_STORE_VIEW_H

#include "io/store/array.h"

typedef struct {
    int64_t first, last;
} cmg_column_range;

#define CMG_ALL_COLUMNS ((cmg_column_range){0, INT64_MAX})

typedef struct cmg_window cmg_window;

/* One thread's. It starts zeroed but for the first two, which may change after cmg_view_leave. */
typedef struct {
    const cmg_array *array;
    cmg_column_range used; /* other columns may not be read */

    int64_t row;
    cmg_window *window;
    char *buffer;
    size_t capacity;
} cmg_array_view;

void cmg_view_leave(cmg_array_view *view);
void cmg_array_view_free(cmg_array_view *view);

/* Makes rows available from `row`: at least one, and at most `*rows`, which gets their number. */
bool cmg_view_seek(cmg_array_view *view, int64_t row, size_t *rows, cmg_error *error);

/* These start at the row that was sought, and hold until the next seek. */
cmg_column cmg_view_column(const cmg_array_view *view, int64_t column);
/* The rows as they are, if they lie end to end in this processor's float or double. Else NULL. */
const void *cmg_view_rows(const cmg_array_view *view, cmg_real *type);
/* Copies `count` columns of `rows` rows, from row `skip` on, to rows that are `length` values
 * apart. */
void cmg_view_copy(const cmg_array_view *view, int64_t column, int64_t count, size_t skip,
                   size_t rows, void *to, cmg_real type, size_t length);

/* Fills values [rows, width]. */
bool cmg_array_read(const cmg_array *array, int64_t row, int64_t rows, double *values,
                    cmg_error *error);
/* Fills values [rows, the columns that are used], each rounded to the nearest of `type`. */
bool cmg_array_read_columns(const cmg_array *array, cmg_column_range used, int64_t row,
                            int64_t rows, void *values, cmg_real type, cmg_error *error);

#endif
