#include "io/recorders/checks/rows.h"

#include "core/pose.h"
#include "io/store/view.h"

bool cmg_read_checked_rows(const cmg_recorded_episode *episode, const char *dataset,
                           cmg_checked_rows *rows, cmg_error *error) {
    cmg_array array;
    rows->count = 0;
    rows->values = cmg_allocate(CMG_CHECKED_ROWS, (size_t)rows->width * sizeof(double), error);
    if (!rows->values || !cmg_peek_episode_array(episode, dataset, &array, error))
        return false;
    cmg_column_range used = {rows->column, (int64_t)rows->column + rows->width - 1};
    if (rows->step == 0)
        rows->step = array.rows / CMG_CHECKED_ROWS + 1;
    bool ok = true;
    for (int64_t row = rows->first;
         ok && used.last < array.width && row < array.rows && rows->count < CMG_CHECKED_ROWS;
         row += rows->step)
        ok = cmg_array_read_columns(&array, used, row, 1,
                                    (double *)cmg_checked_row(rows, rows->count++), CMG_FLOAT64,
                                    error);
    cmg_array_close(&array);
    return ok;
}

bool cmg_checked_pose(const cmg_checked_rows *rows, int index, cmg_quaternion_order order,
                      cmg_pose *pose) {
    const double *v = cmg_checked_row(rows, index);
    *pose = order == CMG_ORDER_XYZW ? (cmg_pose){{v[0], v[1], v[2]}, {v[6], v[3], v[4], v[5]}}
                                    : (cmg_pose){{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}};
    return cmg_normalize_pose(pose);
}
