#include "io/store/view.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/shared_cache.h"

struct cmg_window {
    cmg_shared_item item;
    cmg_array whole; /* only its shape and tiling outlive the window's making */
    int64_t first_row, rows, piece_width;
    char *pieces[];
};

static void free_window(cmg_shared_item *item) {
    cmg_window *window = (cmg_window *)item;
    for (int64_t piece = 0; piece < item->task_count; piece++)
        free(window->pieces[piece]);
    free(window);
}

/* A thread may leave a window just before a slower one comes to it. */
static cmg_shared_cache windows = CMG_SHARED_CACHE(32, 48 << 20, free_window);

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t pieces_along(const cmg_array *whole, int axis) {
    return (whole->shape[axis] + whole->tiling.piece[axis] - 1) / whole->tiling.piece[axis];
}

static bool is_entry(const cmg_array_view *view) {
    return view->array->slice.kind == CMG_SLICE_ENTRY;
}

/* A batch's entry is one row of the whole array, with its own rows side by side. */
static cmg_column_range used_of_whole(const cmg_array_view *view) {
    return is_entry(view) ? CMG_ALL_COLUMNS : view->used;
}

/* Fills in where a piece starts along all axes but the first. False if no column of it is used. */
static bool place_piece(const cmg_array *whole, cmg_column_range used, int64_t piece,
                        int64_t *start) {
    int64_t first = 0, last = 0, scale = 1;
    for (int axis = whole->rank - 1; axis > 0; axis--) {
        int64_t count = pieces_along(whole, axis), step = whole->tiling.piece[axis];
        start[axis] = piece % count * step;
        piece /= count;
        first += scale * start[axis];
        last += scale * (least(start[axis] + step, whole->shape[axis]) - 1);
        scale *= whole->shape[axis];
    }
    return first <= used.last && last >= used.first;
}

static bool read_piece(const cmg_array_view *view, const cmg_array *whole, cmg_window *window,
                       int64_t piece, cmg_error *error) {
    const cmg_array_kind *kind = whole->store->kind->arrays;
    char **values = &window->pieces[piece];
    if (!whole->tiling.by_chunks)
        return kind->read_rows(whole, window->first_row, window->rows, values, error) ||
               cmg_fail_array(whole, error);
    int64_t before = window->first_row % whole->tiling.piece[0];
    int64_t start[CMG_MAX_ARRAY_RANK] = {window->first_row - before};
    if (!place_piece(whole, used_of_whole(view), piece, start))
        return true;
    if (!kind->read_chunk(whole, start, values, error))
        return cmg_fail_array(whole, error);
    if (whole->tiling.window_rows < whole->tiling.piece[0]) {
        size_t row_bytes = (size_t)window->piece_width * whole->number.size;
        memmove(*values, *values + (size_t)before * row_bytes, (size_t)window->rows * row_bytes);
        char *smaller = realloc(*values, (size_t)window->rows * row_bytes);
        *values = smaller ? smaller : *values;
    }
    return true;
}

static cmg_window *blank_window(const cmg_array_view *view, const cmg_array *whole, int64_t row,
                                cmg_error *error) {
    const cmg_tiling *tiling = &whole->tiling;
    int64_t piece_width = 1, piece_count = 1;
    for (int axis = 1; axis < whole->rank; axis++) {
        piece_width *= tiling->piece[axis];
        piece_count *= pieces_along(whole, axis);
    }
    cmg_window *window =
        cmg_allocate(1, sizeof *window + (size_t)piece_count * sizeof(char *), error);
    if (!window)
        return NULL;
    int64_t period_start = row - row % tiling->piece[0];
    window->whole = *whole;
    window->piece_width = piece_width;
    window->first_row = row - (row - period_start) % tiling->window_rows;
    window->rows = least(tiling->window_rows,
                         least(period_start + tiling->piece[0], whole->rows) - window->first_row);
    window->item.task_count = piece_count;
    window->item.bytes = (size_t)(window->rows * whole->width) * whole->number.size;
    cmg_column_range used = piece_count > 1 ? used_of_whole(view) : CMG_ALL_COLUMNS;
    const int64_t numbers[] = {whole->store->stamp.size, whole->store->stamp.time,
                               window->first_row, used.first, used.last};
    cmg_digest_add_text(&window->item.key, whole->store->path);
    cmg_digest_add_text(&window->item.key, whole->path);
    cmg_digest_add(&window->item.key, numbers, sizeof numbers);
    return window;
}

void cmg_view_leave(cmg_array_view *view) {
    if (view->window)
        cmg_shared_release(&windows, &view->window->item);
    view->window = NULL;
}

void cmg_array_view_free(cmg_array_view *view) {
    cmg_view_leave(view);
    free(view->buffer);
    *view = (cmg_array_view){0};
}

static bool enter_window(cmg_array_view *view, int64_t row, cmg_error *error) {
    cmg_array whole = *view->array;
    cmg_array_select(&whole, (cmg_slice){0});
    cmg_window *blank = blank_window(view, &whole, row, error);
    if (!blank)
        return false;
    cmg_window *window = (cmg_window *)cmg_shared_acquire(&windows, &blank->item);
    cmg_view_leave(view);
    for (int64_t piece; (piece = cmg_shared_next_task(&windows, &window->item)) >= 0;)
        cmg_shared_task_done(&windows, &window->item,
                             read_piece(view, &whole, window, piece, error), error);
    if (!cmg_shared_wait(&windows, &window->item, error))
        return false;
    view->window = window;
    return true;
}

static bool read_contiguous(cmg_array_view *view, size_t rows, cmg_error *error) {
    const cmg_array *array = view->array;
    int64_t row_bytes = array->width * array->number.size;
    size_t size = rows * (size_t)row_bytes;
    return cmg_reserve(&view->buffer, &view->capacity, size, 1, error) &&
           cmg_read_at(array->store->descriptor, view->buffer, size,
                       cmg_slice_offset(array) + view->row * row_bytes, array->store->path, error);
}

static int64_t row_of_whole(const cmg_array_view *view) {
    return view->array->slice.first + (is_entry(view) ? 0 : view->row);
}

bool cmg_view_seek(cmg_array_view *view, int64_t row, size_t *rows, cmg_error *error) {
    view->row = row;
    if (view->array->offset >= 0)
        return read_contiguous(view, *rows, error);
    const cmg_window *window = view->window;
    int64_t sought = row_of_whole(view);
    if ((!window || sought < window->first_row || sought >= window->first_row + window->rows) &&
        !enter_window(view, sought, error))
        return false;
    window = view->window;
    int64_t step = window->whole.tiling.piece[1];
    int64_t left = is_entry(view) ? step - row % step : window->first_row + window->rows - sought;
    *rows = (size_t)least((int64_t)*rows, left);
    return true;
}

cmg_column cmg_view_column(const cmg_array_view *view, int64_t column) {
    cmg_number number = view->array->number;
    if (view->array->offset >= 0)
        return (cmg_column){view->buffer + column * number.size,
                            (size_t)view->array->width * number.size, number};
    const cmg_window *window = view->window;
    const cmg_array *whole = &window->whole;
    int64_t piece = 0, piece_scale = 1, within = 0, within_scale = 1, stride = window->piece_width;
    if (is_entry(view)) {
        column += view->row * view->array->width;
        stride /= whole->tiling.piece[1];
    }
    for (int axis = whole->rank - 1; axis > 0; axis--) {
        int64_t step = whole->tiling.piece[axis], index = column % whole->shape[axis];
        column /= whole->shape[axis];
        piece += piece_scale * (index / step);
        within += within_scale * (index % step);
        piece_scale *= pieces_along(whole, axis);
        within_scale *= step;
    }
    within += (row_of_whole(view) - window->first_row) * window->piece_width;
    return (cmg_column){window->pieces[piece] + within * number.size, (size_t)stride * number.size,
                        number};
}

static bool has_whole_rows(const cmg_array_view *view) {
    if (view->array->offset >= 0)
        return true;
    const cmg_array *whole = &view->window->whole;
    for (int axis = is_entry(view) ? 2 : 1; axis < whole->rank; axis++)
        if (whole->tiling.piece[axis] != whole->shape[axis])
            return false;
    return true;
}

const void *cmg_view_rows(const cmg_array_view *view, cmg_real *type) {
    cmg_number number = view->array->number;
    if (!has_whole_rows(view) || number.swapped || number.size == 2)
        return NULL;
    *type = number.size == sizeof(float) ? CMG_FLOAT32 : CMG_FLOAT64;
    return cmg_view_column(view, 0).first;
}

void cmg_view_copy(const cmg_array_view *view, int64_t column, int64_t count, size_t skip,
                   size_t rows, void *to, cmg_real type, size_t length) {
    size_t size = cmg_real_size(type);
    bool along_rows = count > (int64_t)rows && has_whole_rows(view);
    for (int64_t i = 0; i < (along_rows ? (int64_t)rows : count); i++) {
        cmg_column from = cmg_view_column(view, column + (along_rows ? 0 : i));
        from.first += (skip + (along_rows ? (size_t)i : 0)) * from.stride;
        if (along_rows) {
            from.stride = from.number.size;
            cmg_copy_column(from, (size_t)count, (char *)to + (size_t)i * length * size, type, 1);
        } else {
            cmg_copy_column(from, rows, (char *)to + (size_t)i * size, type, length);
        }
    }
}

bool cmg_array_read_columns(const cmg_array *array, cmg_column_range used, int64_t row,
                            int64_t rows, void *values, cmg_real type, cmg_error *error) {
    enum { BYTES_AT_ONCE = 256 << 10 };
    cmg_array_view view = {.array = array, .used = used};
    int64_t count = least(used.last, array->width - 1) - used.first + 1;
    bool ok = true;
    size_t got = 0;
    for (int64_t done = 0; ok && count > 0 && done < rows; done += (int64_t)got) {
        got = (size_t)least(rows - done, 1 + BYTES_AT_ONCE / (array->width * array->number.size));
        ok = cmg_view_seek(&view, row + done, &got, error);
        if (ok)
            cmg_view_copy(&view, used.first, count, 0, got,
                          (char *)values + (size_t)(done * count) * cmg_real_size(type), type,
                          (size_t)count);
    }
    cmg_array_view_free(&view);
    return ok;
}

bool cmg_array_read(const cmg_array *array, int64_t row, int64_t rows, double *values,
                    cmg_error *error) {
    return cmg_array_read_columns(array, CMG_ALL_COLUMNS, row, rows, values, CMG_FLOAT64, error);
}
