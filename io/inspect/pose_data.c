#include "io/inspect/pose_data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/view.h"

enum { SAMPLE_ROWS = 5, WIDEST_ROW = 7 * CMG_MAX_BODIES };

typedef struct {
    double *values; /* [rows, width] */
    int rows, width;
} sample;

/* Most rows decide, so that one invalid row hides nothing. */
static bool has_quaternion(const sample *rows, int column, double tolerance) {
    int unit_rows = 0;
    for (int row = 0; row < rows->rows; row++) {
        const double *q = rows->values + row * rows->width + column;
        unit_rows += fabs(hypot(hypot(q[0], q[1]), hypot(q[2], q[3])) - 1) <= tolerance;
    }
    return 4 * unit_rows >= 3 * rows->rows;
}

static bool is_pose_list(const sample *rows) {
    bool fits = rows->width % 7 == 0;
    for (int column = 0; fits && column < rows->width; column += 7)
        fits = has_quaternion(rows, column + 3, 0.01);
    return fits;
}

static bool is_matrix(const sample *rows) {
    bool fits = false;
    for (int row = 0; row < rows->rows; row++) {
        const double *last = rows->values + 16 * row + 12;
        fits = fits || fabs(last[0]) + fabs(last[1]) + fabs(last[2]) + fabs(last[3] - 1) < 1e-3;
    }
    return fits;
}

/* A lone 1 among zeros, such as a gripper's command, has unit length in four places, and may be
 * anything. It is believed only where a pose is most often kept: at the start. */
static bool is_telling(const sample *rows, int column) {
    for (int row = 0; row < rows->rows; row++)
        for (int i = 0; i < 4; i++) {
            double size = fabs(rows->values[row * rows->width + column + i]);
            if (size > 0.01 && size < 0.9999)
                return true;
        }
    return false;
}

/* ManiSkill and Isaac Lab put velocities after a pose; MuJoCo puts it among joint angles. */
static void find_columns(const sample *rows, cmg_pose_data *data) {
    for (int column = 0; column + 7 <= rows->width && data->pose_count < CMG_MOST_POSE_COLUMNS;) {
        bool found = column == 0
                         ? has_quaternion(rows, 3, 1e-3)
                         : has_quaternion(rows, column + 3, 1e-5) && is_telling(rows, column + 3);
        if (found)
            data->columns[data->pose_count++] = column;
        column += found ? 7 : 1;
    }
    data->kind = data->pose_count > 0 ? CMG_DATA_COLUMNS : CMG_DATA_OTHER;
}

/* The actors come first, so the last pose of that run is a robot's. Its joints' positions and
 * velocities follow, and then any other articulation. */
static bool find_flat_state(const sample *rows, cmg_pose_data *data) {
    cmg_pose_data flat = {.kind = CMG_DATA_FLAT_STATE, .body_count = -1};
    bool in_run = true;
    for (int column = 0;
         column + CMG_FLAT_POSE_WIDTH < rows->width && flat.pose_count < CMG_MOST_POSE_COLUMNS;) {
        bool found =
            has_quaternion(rows, column + 3, 1e-5) && (in_run || is_telling(rows, column + 3));
        in_run &= found;
        flat.body_count += in_run;
        if (found)
            flat.columns[flat.pose_count++] = column;
        column += found ? CMG_FLAT_POSE_WIDTH : 2;
    }
    if (flat.body_count >= 0)
        *data = flat;
    return flat.body_count >= 0;
}

static void judge_values(const cmg_array *array, const sample *rows, cmg_pose_data *data) {
    if (array->rank == 3 && array->shape[2] == 4)
        data->kind = is_matrix(rows) ? CMG_DATA_MATRIX : CMG_DATA_OTHER;
    else if (rows->width == 4)
        data->kind = has_quaternion(rows, 0, 0.01) ? CMG_DATA_ORIENTATION : CMG_DATA_OTHER;
    else if (!is_pose_list(rows) && array->rank == 2)
        find_columns(rows, data);
    else if (rows->width == 7 && array->rank == 2)
        *data = (cmg_pose_data){.kind = CMG_DATA_COLUMNS, .pose_count = 1};
    else if (is_pose_list(rows))
        *data = (cmg_pose_data){.kind = CMG_DATA_POSE_LIST, .pose_count = rows->width / 7};
}

static bool has_pose_shape(const cmg_array *array) {
    if (array->rank == 3)
        return (array->shape[1] > 0 && array->shape[2] == 7) ||
               (array->shape[1] == 4 && array->shape[2] == 4);
    return array->rank == 2 && (array->width == 4 || array->width >= 7);
}

bool cmg_judge_pose_data(const cmg_array *array, const char *name, cmg_pose_data *data,
                         cmg_error *error) {
    *data = (cmg_pose_data){0};
    if (!array->is_float || array->rows == 0 || array->width > WIDEST_ROW ||
        strcasestr(name, "action"))
        return true;
    if (array->rank == 2 && array->width == 5 && strcmp(name, "qpos") == 0)
        data->kind = CMG_DATA_STEP_QPOS;
    if (array->rank == 2 && array->width == 3 &&
        (strcasestr(name, "pos") || strcasestr(name, "xyz") || strcasestr(name, "translation")))
        data->kind = CMG_DATA_POSITION;
    if (!has_pose_shape(array))
        return true;
    sample rows = {.rows = array->rows < SAMPLE_ROWS ? (int)array->rows : SAMPLE_ROWS,
                   .width = (int)array->width};
    rows.values = cmg_allocate((size_t)rows.rows * (size_t)rows.width, sizeof(double), error);
    bool ok = rows.values != NULL;
    for (int row = 0; ok && row < rows.rows; row++)
        ok = cmg_array_read(array, array->rows * (2 * row + 1) / (2 * rows.rows), 1,
                            rows.values + row * rows.width, error);
    if (ok && !(strcmp(name, "env_states") == 0 && find_flat_state(&rows, data)))
        judge_values(array, &rows, data);
    free(rows.values);
    return ok;
}
