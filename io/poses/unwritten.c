#include "io/poses/unwritten.h"

#include <math.h>
#include <stdlib.h>

enum { FAR_BEYOND = 5, VALUES_AT_ONCE = 1 << 15 };

typedef struct {
    const cmg_array *array;
    cmg_column_range used;
    int64_t columns, most_rows;
    double *values; /* [most_rows, columns] */
} block;

static bool start_block(block *rows, const cmg_array *array, cmg_column_range used,
                        int64_t most_rows, cmg_error *error) {
    used.last = used.last < array->width ? used.last : array->width - 1;
    *rows = (block){array, used, used.last - used.first + 1, most_rows, NULL};
    if (most_rows > 2 + VALUES_AT_ONCE / (rows->columns + 1))
        rows->most_rows = 2 + VALUES_AT_ONCE / (rows->columns + 1);
    rows->values = cmg_allocate((size_t)(rows->most_rows * rows->columns), sizeof(double), error);
    return rows->values != NULL;
}

static bool read_block(block *rows, int64_t first, int64_t count, cmg_error *error) {
    return cmg_array_read_columns(rows->array, rows->used, first, count, rows->values, CMG_FLOAT64,
                                  error);
}

/* Raises `*end` to just past the last row that is not zero, looking at no more than `most` rows. */
static bool find_end(const cmg_array *array, cmg_column_range used, int64_t most, int64_t *end,
                     cmg_error *error) {
    block rows;
    bool ok = start_block(&rows, array, used, most, error);
    int64_t stop = array->rows;
    for (; ok && stop > *end && stop > array->rows - most; stop -= rows.most_rows) {
        int64_t first = stop > rows.most_rows ? stop - rows.most_rows : 0;
        ok = read_block(&rows, first, stop - first, error);
        for (int64_t i = 0; ok && i < (stop - first) * rows.columns; i++)
            if (rows.values[i] != 0 && first + i / rows.columns >= *end)
                *end = first + i / rows.columns + 1;
    }
    free(rows.values);
    return ok;
}

/* Whether some column's way from row `end - 1` to zero is far longer than any of its steps. */
static bool find_jump(const cmg_array *array, cmg_column_range used, int64_t end, bool *jumps,
                      cmg_error *error) {
    block rows;
    bool ok = start_block(&rows, array, used, end, error);
    double *longest = ok ? cmg_allocate((size_t)rows.columns, sizeof(double), error) : NULL;
    ok = longest != NULL;
    for (int64_t first = 0; ok && first < end - 1; first += rows.most_rows - 1) {
        int64_t count = end - first < rows.most_rows ? end - first : rows.most_rows;
        ok = read_block(&rows, first, count, error);
        for (int64_t i = rows.columns; ok && i < count * rows.columns; i++)
            longest[i % rows.columns] = fmax(longest[i % rows.columns],
                                             fabs(rows.values[i] - rows.values[i - rows.columns]));
    }
    ok = ok && read_block(&rows, end - 1, 1, error);
    for (int64_t i = 0; ok && i < rows.columns; i++)
        *jumps = *jumps || fabs(rows.values[i]) > FAR_BEYOND * longest[i];
    free(longest);
    free(rows.values);
    return ok;
}

static bool takes_zeros(const cmg_pose_plan *plan, const cmg_array *arrays) {
    for (size_t i = 0; i < plan->source_count; i++) {
        cmg_pose_source source = cmg_source_for(&plan->sources[i], arrays[0].width);
        if (source.quaternion_slot >= 0 || source.kind == &CMG_MATRIX_SOURCE)
            return false;
    }
    return true;
}

bool cmg_find_unwritten(const cmg_pose_plan *plan, const cmg_array *arrays, int64_t *first_zero,
                        int64_t *written, cmg_error *error) {
    int64_t rows = *first_zero = *written = arrays[0].rows, end = 0;
    if (!takes_zeros(plan, arrays))
        return true;
    bool ok = true, jumps = false;
    for (size_t slot = 0; ok && slot < plan->slots.count; slot++)
        ok = find_end(&arrays[slot], plan->used[slot], 1, &end, error);
    for (size_t slot = 0; ok && end < rows && slot < plan->slots.count; slot++)
        ok = find_end(&arrays[slot], plan->used[slot], rows, &end, error);
    for (size_t slot = 0; ok && end > 1 && end < rows && slot < plan->slots.count; slot++)
        ok = find_jump(&arrays[slot], plan->used[slot], end, &jumps, error);
    /* A body may well stand at the origin throughout. */
    *first_zero = end > 0 ? end : rows;
    *written = jumps ? end : rows;
    return ok;
}
