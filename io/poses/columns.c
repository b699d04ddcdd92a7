/* Poses that are stored as positions and quaternions. */
#include <stdio.h>

#include "io/poses/source.h"

static void copy_values(const cmg_strip *strip, int slot, int64_t column, int count, int to) {
    cmg_view_copy(&strip->views[slot], column, count, strip->skip, strip->rows,
                  strip->values + (size_t)to * cmg_real_size(strip->type), strip->type,
                  strip->row_length);
}

static void copy_quaternion(const cmg_pose_source *source, const cmg_strip *strip, int64_t column,
                            int to) {
    bool w_is_last = cmg_source_order(source, strip->orders) == CMG_ORDER_XYZW;
    copy_values(strip, source->quaternion_slot, column + (w_is_last ? 3 : 0), 1, to + 3);
    copy_values(strip, source->quaternion_slot, column + (w_is_last ? 0 : 1), 3, to + 4);
}

static bool check_columns(const cmg_pose_source *source, int slot, const cmg_array *array,
                          cmg_error *error) {
    (void)slot;
    int64_t last_axis = cmg_last_axis(array), column = source->place->column;
    return (last_axis > 0 && column < array->width &&
            column % last_axis + CMG_POSE_VALUES <= last_axis) ||
           cmg_fail(error,
                    "has the shape %s, but the pose of body \"%s\" needs 7 columns from column %d; "
                    "correct its source",
                    cmg_shape_of(array).text, source->name, source->place->column);
}

static void fill_columns(const cmg_pose_source *source, const cmg_strip *strip) {
    copy_values(strip, source->slot, source->place->column, 3, 0);
    copy_quaternion(source, strip, source->place->column + 3, 0);
}

const cmg_source_kind CMG_COLUMNS_SOURCE = {check_columns, fill_columns, false};

static bool check_part(const cmg_pose_source *source, const char *part, int width,
                       const cmg_array *array, cmg_error *error) {
    int count = source->place->pose_count;
    int64_t whole = (int64_t)width * (count ? count : 1), last_axis = cmg_last_axis(array);
    if (array->width == whole && (last_axis == width || last_axis == whole))
        return true;
    if (count > 0)
        return cmg_fail(error,
                        "has the shape %s, but the model's mocap bodies need [N, %d, %d]; give the "
                        "model that it was recorded with",
                        cmg_shape_of(array).text, count, width);
    return cmg_fail(error,
                    "has the shape %s, but the %s of body \"%s\" needs [N, %d]; correct its source",
                    cmg_shape_of(array).text, part, source->name, width);
}

static bool check_split(const cmg_pose_source *source, int slot, const cmg_array *array,
                        cmg_error *error) {
    return (slot != source->slot || check_part(source, "position", 3, array, error)) &&
           (slot != source->orientation_slot || check_part(source, "orientation", 4, array, error));
}

static void fill_split(const cmg_pose_source *source, const cmg_strip *strip) {
    static const float identity[4] = {1, 0, 0, 0};
    copy_values(strip, source->slot, 3 * (int64_t)source->place->pose_index, 3, 0);
    if (source->orientation_slot >= 0) {
        copy_quaternion(source, strip, 4 * (int64_t)source->place->pose_index, 0);
        return;
    }
    for (size_t i = 0; i < 4; i++)
        cmg_copy_column((cmg_column){(const char *)&identity[i], 0, {sizeof(float), false}},
                        strip->rows, strip->values + (3 + i) * cmg_real_size(strip->type),
                        strip->type, strip->row_length);
}

const cmg_source_kind CMG_SPLIT_SOURCE = {check_split, fill_split, false};

/* [N, bodies, 7] or [N, bodies * 7]. */
static bool holds_poses(const cmg_array *array, int bodies) {
    return bodies > 0 && array->width == (int64_t)bodies * CMG_POSE_VALUES &&
           (array->rank == 2 || (array->rank == 3 && array->shape[2] == CMG_POSE_VALUES));
}

static bool check_list(const cmg_pose_source *source, int slot, const cmg_array *array,
                       cmg_error *error) {
    int all = source->scene->body_count, moving = 0;
    bool takes_qpos = source->binding->takes_step_qpos;
    for (int body = 0; body < all; body++)
        moving += !source->scene->bodies[body].fixed;
    if (holds_poses(array, all) || holds_poses(array, moving) ||
        (takes_qpos && CMG_STEP_SOURCE.check(source, slot, array, error)))
        return true;
    char fewer[80] = "";
    if (moving > 0 && moving < all)
        snprintf(fewer, sizeof fewer, ", or [N, %d, 7] for those without a fixed pose", moving);
    return cmg_fail(error,
                    "has the shape %s, but the scene needs [N, %d, 7] for all its bodies%s%s; give "
                    "the scene that fits, another --dataset, or a `source` for each body",
                    cmg_shape_of(array).text, all, fewer, takes_qpos ? ", or qpos [N, 5]" : "");
}

static void fill_list(const cmg_pose_source *source, const cmg_strip *strip) {
    for (int to = 0; to < (int)strip->row_length; to += CMG_POSE_VALUES) {
        copy_values(strip, source->slot, to, 3, to);
        copy_quaternion(source, strip, to + 3, to);
    }
}

const cmg_source_kind CMG_POSE_LIST_SOURCE = {check_list, fill_list, false};
