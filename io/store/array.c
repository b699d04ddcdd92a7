#include "io/store/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool open_array(cmg_place group, const char *name, bool prove, cmg_array *array,
                       cmg_strings *files, cmg_error *error) {
    *array = (cmg_array){.offset = -1,
                         .handle = -1,
                         .store = group.store,
                         .path = *name == '/' ? cmg_format(error, "%s", name)
                                              : cmg_member_path(group.path, name, error)};
    if (array->path && group.store->kind->arrays->open(group, name, prove, array, files, error))
        return true;
    cmg_array_close(array);
    return false;
}

bool cmg_array_open(cmg_place group, const char *name, cmg_array *array, cmg_strings *files,
                    cmg_error *error) {
    return open_array(group, name, true, array, files, error);
}

bool cmg_array_peek(cmg_place group, const char *name, cmg_array *array, cmg_error *error) {
    return open_array(group, name, false, array, NULL, error);
}

cmg_array cmg_array_at(cmg_store *store, int64_t offset, int64_t rows, int64_t width,
                       cmg_number number) {
    return (cmg_array){.rank = 2,
                       .shape = {rows, width},
                       .rows = rows,
                       .width = width,
                       .all_rows = rows,
                       .number = number,
                       .offset = offset,
                       .store = store};
}

void cmg_array_close(cmg_array *array) {
    if (array->path && array->store->kind->arrays->close)
        array->store->kind->arrays->close(array);
    free(array->path);
    *array = (cmg_array){0};
}

static void set_size(cmg_array *array) {
    array->rows = array->shape[0];
    array->width = 1;
    for (int axis = 1; axis < array->rank; axis++)
        array->width *= array->shape[axis];
}

bool cmg_measure_array(cmg_array *array, cmg_error *error) {
    int64_t bytes = sizeof(double);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] < 0 ||
            __builtin_mul_overflow(bytes, array->shape[axis] ? array->shape[axis] : 1, &bytes))
            return cmg_fail(error, "claims the shape %s, which no file can hold; record it again",
                            cmg_shape_of(array).text);
    set_size(array);
    array->all_rows = array->rows;
    return true;
}

bool cmg_array_select(cmg_array *array, cmg_slice slice) {
    bool was_entry = array->slice.kind == CMG_SLICE_ENTRY;
    int rank = array->rank + was_entry;
    if ((slice.kind != CMG_SLICE_WHOLE && slice.among != array->all_rows) ||
        (slice.kind == CMG_SLICE_ENTRY && (rank < 2 || slice.first >= array->all_rows)))
        return false;
    size_t later_axes = (CMG_MAX_ARRAY_RANK - 1) * sizeof *array->shape;
    if (was_entry)
        memmove(array->shape + 1, array->shape, later_axes);
    array->shape[0] = slice.kind == CMG_SLICE_ROWS ? slice.rows : array->all_rows;
    if (slice.kind == CMG_SLICE_ENTRY)
        memmove(array->shape, array->shape + 1, later_axes);
    array->rank = rank - (slice.kind == CMG_SLICE_ENTRY);
    array->slice = slice;
    set_size(array);
    return true;
}

bool cmg_array_select_episode(cmg_array *array, cmg_slice slice, cmg_error *error) {
    if (cmg_array_select(array, slice))
        return true;
    cmg_fail(error, "has the shape %s, but %s %s %s; cut them to one length",
             cmg_shape_of(array).text,
             slice.kind == CMG_SLICE_ENTRY ? "the batch has" : "the episodes have",
             cmg_count_text(slice.among).text,
             slice.kind == CMG_SLICE_ENTRY ? "episodes" : "rows in all");
    return cmg_fail_array(array, error);
}

int64_t cmg_slice_offset(const cmg_array *array) {
    int64_t row = array->slice.first * (array->slice.kind == CMG_SLICE_ENTRY ? array->rows : 1);
    return array->offset < 0 ? -1 : array->offset + row * array->width * array->number.size;
}

cmg_shape_text cmg_shape_of(const cmg_array *array) {
    cmg_shape_text shape = {"["};
    size_t length = 1;
    for (int axis = 0; axis < array->rank; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%llu",
                                   axis ? ", " : "", (unsigned long long)array->shape[axis]);
    shape.text[length] = ']';
    return shape;
}

bool cmg_fail_array(const cmg_array *array, cmg_error *error) {
    if (error->status == CMG_BAD_INPUT)
        cmg_fail(error, "%s: dataset %s %s", array->store->path, array->path, error->message);
    return false;
}
