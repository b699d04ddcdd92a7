#include "io/dataset/windows.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/shelf.h"
#include "io/dataset/virtual.h"

enum {
    USUAL_WINDOW_BYTES = 1 << 20,
    VIRTUAL_WINDOW_BYTES = 16 << 20, /* large, as it cannot follow its sources' chunks */
    MAX_WINDOW_BYTES = 128 << 20,    /* past it, a row of chunks is inflated in several passes */
    IDLE_BYTES = 48 << 20,
    SMALL_CHUNK_BYTES = 256, /* below it, one call to HDF5 for many chunks is quicker */
    SOURCES_A_WINDOW = 32    /* each is an open file */
};

struct cmg_window {
    cmg_shelf_item item;
    int64_t first_row, rows;
    char *pieces[];
};

struct cmg_windows {
    cmg_shelf shelf;
};

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static void free_window(cmg_shelf_item *item) {
    cmg_window *window = (cmg_window *)item;
    for (int64_t piece = 0; piece < item->task_count; piece++)
        free(window->pieces[piece]);
    free(window);
}

cmg_windows *cmg_windows_new(int array_count, cmg_error *error) {
    cmg_windows *windows = cmg_allocate(1, sizeof *windows, error);
    /* A thread may leave a window just before a slower one comes to it. */
    if (windows)
        cmg_shelf_start(&windows->shelf, 2 * (size_t)array_count, IDLE_BYTES, free_window);
    return windows;
}

void cmg_windows_free(cmg_windows *windows) {
    if (windows)
        cmg_shelf_end(&windows->shelf);
    free(windows);
}

static int64_t pieces_along(const cmg_view *view, int axis) {
    return (int64_t)((view->array.shape[axis] + view->piece[axis] - 1) / view->piece[axis]);
}

/* The rows that make a chunk worth reading whole, or 1. */
static int64_t plan_chunks(cmg_view *view, hid_t creation) {
    const cmg_array *array = &view->array;
    hsize_t chunk[CMG_MAX_ARRAY_RANK];
    if (H5Pget_layout(creation) != H5D_CHUNKED ||
        H5Pget_chunk(creation, array->rank, chunk) != array->rank)
        return 1;
    size_t size = view->filters.value_size = array->number.size;
    for (int axis = 0; axis < array->rank; axis++)
        size *= chunk[axis];
    view->filters.chunk_size = size;
    if (H5Pget_nfilters(creation) == 0 && size > USUAL_WINDOW_BYTES)
        return 1;
    view->reads_chunks =
        array->is_ieee && size >= SMALL_CHUNK_BYTES && cmg_own_filters(creation, &view->filters);
    if (view->reads_chunks)
        memcpy(view->piece, chunk, (size_t)array->rank * sizeof *chunk);
    return (int64_t)chunk[0];
}

static void plan_windows(cmg_view *view, hid_t creation) {
    const cmg_array *array = &view->array;
    int64_t row_bytes = array->width * array->number.size;
    memcpy(view->piece, array->shape, sizeof view->piece);
    view->is_virtual = H5Pget_layout(creation) == H5D_VIRTUAL;
    int64_t rows = plan_chunks(view, creation);
    if (view->is_virtual)
        rows = least(most(VIRTUAL_WINDOW_BYTES / row_bytes, 1),
                     SOURCES_A_WINDOW * cmg_shortest_source(array, creation));
    else if (!view->reads_chunks)
        rows *= most(USUAL_WINDOW_BYTES / row_bytes / rows, 1);
    view->piece[0] = (hsize_t)rows;
    int64_t limit = most(MAX_WINDOW_BYTES, (int64_t)view->filters.chunk_size);
    view->window_rows = least(rows, most(limit / row_bytes, 1));
    view->piece_width = view->piece_count = 1;
    for (int axis = 1; axis < array->rank; axis++) {
        view->piece_width *= (int64_t)view->piece[axis];
        view->piece_count *= pieces_along(view, axis);
    }
}

bool cmg_view_open(cmg_view *view, char *path, cmg_error *error) {
    view->path = path;
    cmg_h5_lock();
    bool ok = cmg_array_peek(view->file, path, &view->array, error);
    if (ok) {
        hid_t creation = H5Dget_create_plist(view->array.id);
        plan_windows(view, creation);
        cmg_h5_close(creation);
    }
    /* An open virtual dataset keeps open every source that it has read. */
    if (view->is_virtual)
        cmg_array_close(&view->array);
    cmg_h5_unlock();
    return ok;
}

static void leave_window(cmg_view *view) {
    if (view->window)
        cmg_shelf_release(&view->windows->shelf, &view->window->item);
    view->window = NULL;
}

void cmg_view_close(cmg_view *view) {
    if (!view->path)
        return;
    leave_window(view);
    cmg_h5_lock();
    cmg_array_close(&view->array);
    cmg_h5_unlock();
    free(view->path);
    *view = (cmg_view){0};
}

/* In the array's own type where that is IEEE, so that HDF5 converts nothing. */
static bool read_values(const cmg_view *view, const cmg_array *array, const cmg_window *window,
                        cmg_error *error) {
    hid_t type = array->is_ieee ? H5Dget_type(array->id) : H5Tcopy(H5T_NATIVE_DOUBLE);
    hid_t creation = view->is_virtual ? H5Dget_create_plist(array->id) : H5I_INVALID_HID;
    int64_t row = window->first_row, rows = window->rows;
    bool ok = view->is_virtual
                  ? cmg_read_virtual(array, creation, row, rows, type, window->pieces[0], error)
                  : cmg_array_read(array, row, rows, type, window->pieces[0], error);
    cmg_h5_close(creation);
    cmg_h5_close(type);
    return ok;
}

static bool read_rows(const cmg_view *view, cmg_window *window, cmg_error *error) {
    window->pieces[0] = malloc(window->item.bytes);
    if (!window->pieces[0])
        return cmg_fail_memory(error);
    cmg_array array = view->array;
    cmg_h5_lock();
    bool ok = !view->is_virtual || cmg_array_peek(view->file, view->path, &array, error);
    if (ok && (array.width != view->array.width || array.number.size != view->array.number.size))
        ok = cmg_fail(error, "changed during the run; run it again") ||
             cmg_fail_array(&array, error);
    ok = ok && read_values(view, &array, window, error);
    if (view->is_virtual)
        cmg_array_close(&array);
    cmg_h5_unlock();
    return ok;
}

/* Fills in where a piece starts along all axes but the first. False if no column of it is used. */
static bool place_piece(const cmg_view *view, int64_t piece, hsize_t *start) {
    int64_t first = 0, last = 0, scale = 1;
    for (int axis = view->array.rank - 1; axis > 0; axis--) {
        int64_t count = pieces_along(view, axis), size = (int64_t)view->array.shape[axis];
        start[axis] = (hsize_t)(piece % count) * view->piece[axis];
        piece /= count;
        first += scale * (int64_t)start[axis];
        last += scale * (least((int64_t)(start[axis] + view->piece[axis]), size) - 1);
        scale *= size;
    }
    return first <= view->used.last && last >= view->used.first;
}

static bool fetch_chunk(const cmg_view *view, const hsize_t *start, char **chunk, hsize_t *size,
                        uint32_t *skipped, cmg_error *error) {
    cmg_h5_lock();
    bool found = H5Dget_chunk_storage_size(view->array.id, start, size) >= 0 && *size > 0;
    *chunk = found ? malloc(*size) : NULL;
    bool ok = *chunk && H5Dread_chunk(view->array.id, H5P_DEFAULT, start, skipped, *chunk) >= 0;
    if (found && !*chunk)
        cmg_fail_memory(error);
    else if (!ok)
        cmg_fail(error, "has a chunk that cannot be read (%s); copy or record the file again",
                 cmg_h5_last_cause().text);
    cmg_h5_unlock();
    return ok;
}

static bool read_chunk(const cmg_view *view, cmg_window *window, int64_t piece, cmg_error *error) {
    int64_t before = window->first_row % (int64_t)view->piece[0];
    hsize_t start[CMG_MAX_ARRAY_RANK] = {(hsize_t)(window->first_row - before)}, size = 0;
    if (!place_piece(view, piece, start))
        return true;
    uint32_t skipped = 0;
    char **chunk = &window->pieces[piece];
    if (!fetch_chunk(view, start, chunk, &size, &skipped, error) ||
        !cmg_undo_filters(&view->filters, skipped, chunk, size, error)) {
        cmg_h5_lock();
        cmg_fail_array(&view->array, error);
        cmg_h5_unlock();
        return false;
    }
    if (view->window_rows < (int64_t)view->piece[0]) {
        size_t row_bytes = (size_t)view->piece_width * view->array.number.size;
        memmove(*chunk, *chunk + (size_t)before * row_bytes, (size_t)window->rows * row_bytes);
        char *smaller = realloc(*chunk, (size_t)window->rows * row_bytes);
        *chunk = smaller ? smaller : *chunk;
    }
    return true;
}

static cmg_window *blank_window(const cmg_view *view, int64_t row, cmg_error *error) {
    cmg_window *window =
        cmg_allocate(1, sizeof *window + (size_t)view->piece_count * sizeof(char *), error);
    if (!window)
        return NULL;
    int64_t period = (int64_t)view->piece[0], period_start = row - row % period;
    window->first_row = row - (row - period_start) % view->window_rows;
    int64_t end = least(period_start + period, view->array.rows);
    window->rows = least(view->window_rows, end - window->first_row);
    window->item.key[0] = view->episode;
    window->item.key[1] = view->slot;
    window->item.key[2] = window->first_row;
    window->item.task_count = view->piece_count;
    window->item.bytes = (size_t)(window->rows * view->array.width) * view->array.number.size;
    return window;
}

static bool enter_window(cmg_view *view, int64_t row, cmg_error *error) {
    cmg_shelf *shelf = &view->windows->shelf;
    cmg_window *blank = blank_window(view, row, error);
    if (!blank)
        return false;
    cmg_window *window = (cmg_window *)cmg_shelf_acquire(shelf, &blank->item);
    leave_window(view);
    for (int64_t piece; (piece = cmg_shelf_next_task(shelf, &window->item)) >= 0;) {
        bool ok = view->reads_chunks ? read_chunk(view, window, piece, error)
                                     : read_rows(view, window, error);
        cmg_shelf_task_done(shelf, &window->item, ok, error);
    }
    if (!cmg_shelf_wait(shelf, &window->item, error))
        return false;
    view->window = window;
    return true;
}

bool cmg_view_seek(cmg_view *view, int64_t row, size_t *rows, cmg_error *error) {
    const cmg_window *window = view->window;
    bool is_there = window && row >= window->first_row && row < window->first_row + window->rows;
    if (!is_there && !enter_window(view, row, error))
        return false;
    *rows = (size_t)least((int64_t)*rows, view->window->first_row + view->window->rows - row);
    return true;
}

cmg_column cmg_view_column(const cmg_view *view, int64_t row, int64_t column) {
    int64_t piece = 0, piece_scale = 1, within = 0, within_scale = 1;
    for (int axis = view->array.rank - 1; axis > 0; axis--) {
        int64_t size = (int64_t)view->array.shape[axis], step = (int64_t)view->piece[axis];
        int64_t index = column % size;
        column /= size;
        piece += piece_scale * (index / step);
        within += within_scale * (index % step);
        piece_scale *= pieces_along(view, axis);
        within_scale *= step;
    }
    cmg_number number = view->array.number;
    within += (row - view->window->first_row) * view->piece_width;
    return (cmg_column){view->window->pieces[piece] + within * number.size,
                        (size_t)view->piece_width * number.size, number};
}
