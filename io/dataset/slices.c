#include "io/dataset/slices.h"

/* Whether every array fits its slot, as it is or as a batch. */
static bool all_fit(const cmg_pose_plan *plan, const cmg_array *arrays, bool as_batch) {
    for (int slot = 0; slot < (int)plan->slots.count; slot++) {
        cmg_array array = arrays[slot];
        cmg_error misfit;
        if (as_batch &&
            (array.rank < 3 ||
             !cmg_array_select(&array, (cmg_slice){CMG_SLICE_ENTRY, 0, 0, array.all_rows})))
            return false;
        if (!cmg_check_slot(plan, slot, &array, &misfit))
            return false;
    }
    return true;
}

/* A list of all the scene's poses is no batch, though only one of its bodies may move. */
static bool is_ambiguous(const cmg_pose_plan *plan, const cmg_array *arrays) {
    return arrays[0].shape[1] > 1 && plan->sources[0].kind != &CMG_POSE_LIST_SOURCE;
}

static bool find_batch(const cmg_input *input, const cmg_pose_plan *plan, const cmg_array *arrays,
                       bool *is_batch, cmg_error *error) {
    *is_batch = input->batch && arrays[0].rows > 0;
    if (input->batch || input->no_batch || !all_fit(plan, arrays, true))
        return true;
    *is_batch = !all_fit(plan, arrays, false);
    if (*is_batch || !is_ambiguous(plan, arrays))
        return true;
    cmg_fail(error,
             "has the shape %s, which could be %lld episodes of %lld rows, or %lld rows of which "
             "only [:, 0] is read; say which, with --batch or --no-batch",
             cmg_shape_of(arrays).text, (long long)arrays->shape[0], (long long)arrays->shape[1],
             (long long)arrays->shape[0]);
    return cmg_fail_array(arrays, error);
}

static bool add_end(cmg_slices *slices, int64_t end, cmg_error *error) {
    if (!cmg_reserve(&slices->ends, &slices->capacity, (size_t)slices->count + 1, sizeof end,
                     error))
        return false;
    slices->ends[slices->count++] = end;
    return true;
}

static bool read_ends(const cmg_array *marks, int count, int64_t rows, cmg_slices *slices,
                      cmg_error *error) {
    enum { AT_ONCE = 4096 };
    for (int64_t first = 0; first < rows; first += AT_ONCE) {
        int64_t length = rows - first < AT_ONCE ? rows - first : AT_ONCE;
        bool ends[AT_ONCE] = {0};
        for (int i = 0; i < count; i++) {
            double values[AT_ONCE];
            if (!cmg_array_read(&marks[i], first, length, values, error))
                return false;
            for (int64_t row = 0; row < length; row++)
                ends[row] |= values[row] != 0;
        }
        for (int64_t row = 0; row < length; row++)
            if ((ends[row] || first + row == rows - 1) && !add_end(slices, first + row + 1, error))
                return false;
    }
    return true;
}

static bool check_marks(const cmg_array *marks, const cmg_array *rows, cmg_error *error) {
    if (marks->rows == rows->rows && marks->width == 1)
        return true;
    cmg_fail(error,
             "has the shape %s, but must mark which of the %s rows of %s end an episode; cut them "
             "to one length",
             cmg_shape_of(marks).text, cmg_count_text(rows->rows).text, rows->path);
    return cmg_fail_array(marks, error);
}

static bool find_ends(const char *const *names, const cmg_array *rows, cmg_slices *slices,
                      cmg_error *error) {
    enum { MOST_MARKS = 4 };
    cmg_array marks[MOST_MARKS];
    cmg_place root = {rows->store, "/"};
    int count = 0;
    bool ok = true;
    for (; ok && *names && count < MOST_MARKS; names++)
        if (cmg_store_find(root, *names).kind == CMG_OBJECT_DATASET)
            ok = cmg_array_open(root, *names, &marks[count], NULL, error) &&
                 check_marks(&marks[count++], rows, error);
    ok = ok && read_ends(marks, count, rows->rows, slices, error);
    while (count > 0)
        cmg_array_close(&marks[--count]);
    return ok;
}

bool cmg_find_slices(const cmg_input *input, const cmg_recorder *recorder,
                     const cmg_pose_plan *plan, const cmg_array *arrays, cmg_slices *slices,
                     cmg_error *error) {
    *slices = (cmg_slices){0};
    if (!find_batch(input, plan, arrays, &slices->is_batch, error))
        return false;
    if (!slices->is_batch && recorder->end_marks && arrays[0].rows > 0)
        return find_ends(recorder->end_marks, arrays, slices, error);
    slices->count = slices->is_batch ? arrays[0].rows : 1;
    return true;
}

cmg_slice cmg_slice_at(const cmg_slices *slices, int64_t index) {
    if (slices->is_batch)
        return (cmg_slice){CMG_SLICE_ENTRY, index, 0, slices->count};
    if (slices->count == 1)
        return (cmg_slice){0};
    int64_t first = index > 0 ? slices->ends[index - 1] : 0;
    return (cmg_slice){CMG_SLICE_ROWS, first, slices->ends[index] - first,
                       slices->ends[slices->count - 1]};
}
