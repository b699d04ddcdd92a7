#include "io/boxes/box_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/broadphase/check.h"
#include "io/store/open.h"

/* Each array by Newton's earlier name, and by its present one. */
enum { LOWER, UPPER, CUTOFFS, GROUPS, WORLDS, FLAGS, ARRAY_COUNT };
static const char *const NAMES[ARRAY_COUNT][2] = {
    {"geom_lower", "shape_lower"},       {"geom_upper", "shape_upper"},
    {"geom_cutoffs", "shape_gap"},       {"geom_collision_group", "shape_collision_group"},
    {"geom_shape_world", "shape_world"}, {"geom_flags", "shape_flags"}};

static bool has_link(const cmg_box_file *boxes, const char *name) {
    return cmg_store_find((cmg_place){boxes->store, "/"}, name).kind != CMG_OBJECT_ABSENT;
}

static const char *name_of(const cmg_box_file *boxes, int array) {
    return NAMES[array][has_link(boxes, NAMES[array][1])];
}

static bool open_corners(cmg_box_file *boxes, const char *path, const char *name,
                         cmg_box_array *array, cmg_error *error) {
    if (!has_link(boxes, name))
        return cmg_fail(error,
                        "%s has no dataset %s; store %s and %s at its root, as [shapes, 3] or "
                        "[frames, shapes, 3]",
                        path, name, NAMES[LOWER][0], NAMES[UPPER][0]);
    if (!cmg_box_array_open(array, boxes->store, name, &boxes->files, error))
        return false;
    const cmg_array *stored = &array->stored;
    if (stored->rank < 2 || stored->rank > 3 || stored->shape[stored->rank - 1] != 3)
        return cmg_fail(error, "%s: %s is %s; store it as [shapes, 3] or [frames, shapes, 3]", path,
                        name, cmg_shape_of(stored).text);
    return stored->shape[stored->rank - 2] <= INT32_MAX ||
           cmg_fail(error, "%s: %s is %s; the limit is %s shapes, so split the worlds over files",
                    path, name, cmg_shape_of(stored).text, cmg_count_text(INT32_MAX).text);
}

static bool fail_length(const cmg_box_array *a, const cmg_box_array *b, int axis_a, int axis_b,
                        const char *unit, cmg_error *error) {
    int64_t length_a = a->stored.shape[axis_a], length_b = b->stored.shape[axis_b];
    return cmg_fail(error, "%s: %s is %s and %s is %s, so %s lacks %s %llu; make them equally long",
                    a->path, a->name, cmg_shape_of(&a->stored).text, b->name,
                    cmg_shape_of(&b->stored).text, length_a < length_b ? a->name : b->name, unit,
                    (unsigned long long)(length_a < length_b ? length_a : length_b));
}

static bool match_corners(cmg_box_file *boxes, const char *path, cmg_error *error) {
    const cmg_array *lower = &boxes->lower.stored, *upper = &boxes->upper.stored;
    if (lower->rank != upper->rank)
        return cmg_fail(error, "%s: %s is %s and %s is %s; give frames in both or in neither", path,
                        boxes->lower.name, cmg_shape_of(lower).text, boxes->upper.name,
                        cmg_shape_of(upper).text);
    int shape_axis = lower->rank - 2;
    for (int axis = 0; axis <= shape_axis; axis++)
        if (lower->shape[axis] != upper->shape[axis])
            return fail_length(&boxes->lower, &boxes->upper, axis, axis,
                               axis == shape_axis ? "shape" : "frame", error);
    boxes->shape_count = (int32_t)lower->shape[shape_axis];
    boxes->frame_count = shape_axis == 1 ? lower->rows : 1;
    return true;
}

/* Opens an array with one value for each shape. [shapes, 1] will do. */
static bool open_list(cmg_box_file *boxes, const char *name, cmg_box_array *list,
                      cmg_error *error) {
    const char *path = boxes->lower.path;
    if (!cmg_box_array_open(list, boxes->store, name, &boxes->files, error))
        return false;
    if (list->stored.rank == 0 || list->stored.width != 1)
        return cmg_fail(error, "%s: %s is %s; store one value for each shape, as [%d]", path, name,
                        cmg_shape_of(&list->stored).text, boxes->shape_count);
    return list->stored.rows == boxes->shape_count ||
           fail_length(list, &boxes->lower, 0, boxes->lower.stored.rank - 2, "shape", error);
}

/* An array under a nearly right name would give way to its default, without a word. */
static bool check_spelling(const cmg_box_file *boxes, const char *path, const char *name,
                           cmg_error *error) {
    char other_number[32];
    int length = (int)strlen(name);
    bool is_plural = name[length - 1] == 's';
    snprintf(other_number, sizeof other_number, "%.*s%s", length - is_plural, name,
             is_plural ? "" : "s");
    return has_link(boxes, name) || !has_link(boxes, other_number) ||
           cmg_fail(error, "%s has %s, but only %s is read; rename it", path, other_number, name);
}

static bool check_spellings(const cmg_box_file *boxes, const char *path, cmg_error *error) {
    for (int array = 0; array < ARRAY_COUNT; array++) {
        const char *const *names = NAMES[array];
        if (has_link(boxes, names[0]) && has_link(boxes, names[1]))
            return cmg_fail(error, "%s has both %s and %s, which mean the same; remove one", path,
                            names[0], names[1]);
        if (!has_link(boxes, name_of(boxes, array)) &&
            !(check_spelling(boxes, path, names[0], error) &&
              check_spelling(boxes, path, names[1], error)))
            return false;
    }
    return true;
}

static bool read_cutoffs(cmg_box_file *boxes, cmg_error *error) {
    if (!has_link(boxes, name_of(boxes, CUTOFFS)))
        return true;
    cmg_box_array list;
    if (open_list(boxes, name_of(boxes, CUTOFFS), &list, error))
        boxes->cutoff = cmg_allocate((size_t)boxes->shape_count, sizeof *boxes->cutoff, error);
    bool ok =
        boxes->cutoff && cmg_box_array_floats(&list, 0, boxes->shape_count, boxes->cutoff, error);
    cmg_array_close(&list.stored);
    return ok;
}

static bool read_integers(cmg_box_file *boxes, const char *name, uint32_t most, int32_t **values,
                          cmg_error *error) {
    if (!has_link(boxes, name))
        return true;
    cmg_box_array list;
    if (open_list(boxes, name, &list, error))
        *values = cmg_allocate((size_t)boxes->shape_count, sizeof **values, error);
    bool ok = *values && cmg_box_array_integers(&list, most, *values, error);
    cmg_array_close(&list.stored);
    return ok;
}

bool cmg_box_file_open(cmg_box_file *boxes, const char *path, cmg_error *error) {
    *boxes = (cmg_box_file){.store = cmg_store_open(path, error)};
    if (!boxes->store || !cmg_strings_copy(&boxes->files, path, error))
        return false;
    bool ok = open_corners(boxes, path, name_of(boxes, LOWER), &boxes->lower, error) &&
              open_corners(boxes, path, name_of(boxes, UPPER), &boxes->upper, error) &&
              match_corners(boxes, path, error) && check_spellings(boxes, path, error) &&
              read_cutoffs(boxes, error) &&
              read_integers(boxes, name_of(boxes, GROUPS), INT32_MAX, &boxes->group, error) &&
              read_integers(boxes, name_of(boxes, WORLDS), INT32_MAX, &boxes->world, error) &&
              read_integers(boxes, name_of(boxes, FLAGS), UINT32_MAX, &boxes->flags, error);
    if (!ok)
        return false;
    return (cmg_check_cutoffs(boxes->cutoff, boxes->shape_count, name_of(boxes, CUTOFFS), error) &&
            cmg_check_worlds(boxes->world, boxes->shape_count, name_of(boxes, WORLDS), error)) ||
           cmg_fail_at(error, "%s", path);
}

void cmg_box_file_close(cmg_box_file *boxes) {
    cmg_array_close(&boxes->lower.stored);
    cmg_array_close(&boxes->upper.stored);
    cmg_store_close(boxes->store);
    cmg_strings_free(&boxes->files);
    free(boxes->cutoff);
    free(boxes->group);
    free(boxes->world);
    free(boxes->flags);
}

bool cmg_box_file_read(const cmg_box_file *boxes, int64_t first, int64_t count, float *lower,
                       float *upper, cmg_error *error) {
    bool has_frames = boxes->lower.stored.rank == 3;
    int64_t rows = has_frames ? count : boxes->shape_count;
    bool ok = cmg_box_array_floats(&boxes->lower, first, rows, lower, error) &&
              cmg_box_array_floats(&boxes->upper, first, rows, upper, error);
    for (int64_t frame = 0; ok && frame < count; frame++) {
        int64_t start = 3 * frame * boxes->shape_count;
        cmg_bounds bounds = {boxes->shape_count, lower + start, upper + start, NULL, NULL};
        cmg_corner_names names = {boxes->lower.name, boxes->upper.name,
                                  has_frames ? first + frame : -1};
        ok = cmg_check_corners(&bounds, &names, error) ||
             cmg_fail_at(error, "%s", boxes->lower.path);
    }
    return ok;
}
