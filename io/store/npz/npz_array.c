#include "io/store/npz/npz_array.h"

#include <stdlib.h>
#include <string.h>

/* An array that is compressed, or in Fortran's order, can only be read whole. */
enum { WINDOW_BYTES = 1 << 20, MAX_WHOLE_BYTES = 1 << 30 };

cmg_npz_files *cmg_npz_files_new(const cmg_strings *list, size_t first, cmg_error *error) {
    cmg_npz_files *files = cmg_allocate(1, sizeof *files, error);
    if (files)
        *files = (cmg_npz_files){.names = list->items + first,
                                 .count = list->count - first,
                                 .mutex = PTHREAD_MUTEX_INITIALIZER};
    return files;
}

void cmg_npz_files_free(cmg_npz_files *files) {
    if (files->open)
        zip_discard(files->open);
    cmg_strings_free(&files->paths);
    free(files);
}

zip_t *cmg_npz_archive(cmg_npz_files *files, size_t index, cmg_error *error) {
    if (files->open && files->open_index == index)
        return files->open;
    if (files->open)
        zip_discard(files->open);
    files->open_index = index;
    files->open = cmg_npz_open(files->names[index], error);
    return files->open;
}

static bool add_part(cmg_array *array, const cmg_npy *npy, cmg_error *error) {
    if (npy->count == 0 && array->rows > 0)
        return true;
    cmg_number number = {(uint8_t)npy->item_size, npy->swapped};
    size_t later_axes = (CMG_MAX_ARRAY_RANK - 1) * sizeof *array->shape;
    if (array->rows == 0) {
        array->rank = npy->rank;
        memcpy(array->shape + 1, npy->shape + 1, later_axes);
        array->is_float = cmg_npy_is_float(npy);
        array->number = number;
    }
    if (npy->rank != array->rank || memcmp(array->shape + 1, npy->shape + 1, later_axes) != 0)
        return cmg_fail(error,
                        "has other columns than in the files before it; move those of another "
                        "episode out of the folder");
    if (!cmg_npy_is_float(npy) || number.size != array->number.size ||
        number.swapped != array->number.swapped)
        array->number = (cmg_number){sizeof(double), false};
    if (__builtin_add_overflow(array->shape[0], npy->shape[0], &array->shape[0]))
        array->shape[0] = -1;
    return cmg_measure_array(array, error);
}

static bool plan_tiling(cmg_array *array, bool is_read_whole, cmg_error *error) {
    int64_t row_bytes = array->width * array->number.size;
    memcpy(array->tiling.piece, array->shape, sizeof array->shape);
    if (!is_read_whole)
        array->tiling.piece[0] = 1 + WINDOW_BYTES / (row_bytes + 1);
    array->tiling.window_rows = array->tiling.piece[0];
    return !is_read_whole || array->rows * row_bytes <= MAX_WHOLE_BYTES ||
           cmg_fail(
               error,
               "inflates to %s; the limit is 1 GiB for an array that is compressed or in "
               "Fortran's order, so save it with numpy.savez in C's order, or in several files",
               cmg_size_text((double)(array->rows * row_bytes)).text);
}

static bool fail_in(const cmg_array *array, size_t index, cmg_error *error) {
    const cmg_npz_files *files = array->store->state;
    if (error->status == CMG_BAD_INPUT)
        cmg_fail(error, "%s: dataset %s %s", files->names[index], array->path, error->message);
    return false;
}

static bool open_array(cmg_place group, const char *name, bool prove, cmg_array *array,
                       cmg_strings *others, cmg_error *error) {
    (void)name;
    (void)others;
    cmg_npz_files *files = group.store->state;
    cmg_npz_member *parts = array->parts = cmg_allocate(files->count, sizeof *parts, error);
    bool is_read_whole = false;
    for (size_t i = 0; parts && i < files->count; i++) {
        zip_t *archive = cmg_npz_archive(files, i, error);
        if (!archive)
            return false;
        if (!cmg_npz_describe(archive, array->path, &parts[i], error) ||
            !cmg_check_npy_numbers(&parts[i].npy, error) || !add_part(array, &parts[i].npy, error))
            return fail_in(array, i, error);
        is_read_whole = is_read_whole || parts[i].is_compressed || parts[i].npy.is_fortran;
        if (!plan_tiling(array, is_read_whole, error) ||
            (prove && !cmg_npz_check(archive, &parts[i], error)))
            return fail_in(array, i, error);
    }
    return parts != NULL;
}

static void close_array(cmg_array *array) {
    free(array->parts);
}

static bool read_part(const cmg_array *array, size_t index, int64_t row, int64_t rows, char *values,
                      cmg_error *error) {
    const cmg_npz_member *part = (const cmg_npz_member *)array->parts + index;
    const cmg_npy *npy = &part->npy;
    bool converts = !cmg_npy_is_float(npy) || npy->item_size != array->number.size ||
                    npy->swapped != array->number.swapped;
    int64_t row_bytes = array->width * npy->item_size;
    zip_t *archive = cmg_npz_archive(array->store->state, index, error);
    char *stored =
        converts || npy->is_fortran ? cmg_allocate((size_t)rows, (size_t)row_bytes, error) : values;
    bool ok = archive && stored &&
              cmg_npz_read(archive, part, row * row_bytes, rows * row_bytes, stored, error);
    if (stored == values)
        return ok;
    if (ok)
        cmg_arrange_npy(npy, stored, rows * array->width, converts, values);
    free(stored);
    return ok;
}

static bool read_rows(const cmg_array *array, int64_t row, int64_t rows, char **values,
                      cmg_error *error) {
    cmg_npz_files *files = array->store->state;
    const cmg_npz_member *parts = array->parts;
    int64_t row_bytes = array->width * array->number.size, start = 0;
    *values = cmg_allocate((size_t)rows, (size_t)row_bytes, error);
    bool ok = *values != NULL;
    pthread_mutex_lock(&files->mutex);
    for (size_t i = 0; ok && i < files->count; i++) {
        int64_t stop = start + parts[i].npy.count / array->width;
        int64_t first = row > start ? row : start, end = row + rows < stop ? row + rows : stop;
        ok = first >= end || read_part(array, i, first - start, end - first,
                                       *values + (first - row) * row_bytes, error);
        start = stop;
    }
    pthread_mutex_unlock(&files->mutex);
    return ok;
}

const cmg_array_kind CMG_NPZ_ARRAYS = {open_array, close_array, read_rows, NULL};
