#include "io/recorders/checks/limits.h"

#include <math.h>
#include <stdlib.h>

#include "io/store/view.h"

/* Simulators let a joint pass its limits a little: radians, and metres. */
static const double HINGE_PLAY = 0.15, SLIDE_PLAY = 0.01;

static bool is_unwritten(const cmg_checked_rows *rows, int index) {
    for (int column = 0; column < rows->width; column++)
        if (cmg_checked_row(rows, index)[column] != 0)
            return false;
    return true;
}

typedef struct {
    int rows;
    double farthest; /* the value */
} trespass;

/* The rows in which a joint is more than `plays` times its play past a limit. */
static trespass find_trespass(const cmg_joint *joint, const cmg_checked_rows *rows, double plays) {
    double play = plays * (joint->type == CMG_JOINT_SLIDE ? SLIDE_PLAY : HINGE_PLAY), worst = 0;
    trespass found = {0};
    for (int row = 0; cmg_joint_width(joint->type) == 1 && row < rows->count; row++) {
        double at = cmg_checked_row(rows, row)[joint->column];
        double excess = fmax(joint->lower - at, at - joint->upper);
        if (!isfinite(at) || excess <= play || is_unwritten(rows, row))
            continue;
        found.rows++;
        found.farthest = excess > worst ? at : found.farthest;
        worst = fmax(worst, excess);
    }
    return found;
}

static bool fail_joint(const cmg_recorded_episode *episode, const cmg_binding *robot,
                       const cmg_joint *joint, trespass found, cmg_error *error) {
    cmg_fail(error,
             "column %d of %s reaches %.4g, but it is read as the joint %s of %s, "
             "whose limits are %.4g to %.4g; check the robot's model, the order of its "
             "joints (\"joint_names\") and their units, radians and metres. " CMG_UNLESS_RIGHT,
             robot->column + joint->column, robot->dataset, found.farthest, joint->name,
             robot->model, joint->lower, joint->upper);
    return cmg_fail_in_episode(episode, error);
}

static bool read_first_rows(const cmg_recorded_episode *episode, const char *dataset,
                            cmg_checked_rows *rows, cmg_error *error) {
    enum { MOST = 4096 };
    cmg_array array;
    if (!cmg_peek_episode_array(episode, dataset, &array, error))
        return false;
    rows->count = array.rows < MOST ? (int)array.rows : MOST;
    rows->values = cmg_allocate((size_t)rows->count, (size_t)rows->width * sizeof(double), error);
    cmg_column_range used = {rows->column, (int64_t)rows->column + rows->width - 1};
    bool ok = rows->values &&
              (rows->count == 0 || cmg_array_read_columns(&array, used, 0, rows->count,
                                                          rows->values, CMG_FLOAT64, error));
    cmg_array_close(&array);
    return ok;
}

/* A gripper may close in so few rows that a sample misses it. Swapped columns then show as two
 * joints that are far out. */
static bool check_swaps(const cmg_recorded_episode *episode, const cmg_binding *robot,
                        cmg_error *error) {
    enum { PLAYS = 3, FEWEST_ROWS = 3 };
    cmg_checked_rows rows = {.column = robot->column, .width = robot->position_count};
    bool ok = read_first_rows(episode, robot->dataset, &rows, error);
    const cmg_joint *first = NULL;
    for (int i = 0; ok && i < robot->tree->joint_count; i++) {
        if (find_trespass(&robot->tree->joints[i], &rows, PLAYS).rows < FEWEST_ROWS)
            continue;
        if (first)
            ok = fail_joint(episode, robot, first, find_trespass(first, &rows, PLAYS), error);
        first = &robot->tree->joints[i];
    }
    free(rows.values);
    return ok;
}

/* A hard knock takes a joint past its limit for a row or two, and a wrong column for many. */
bool cmg_check_limits(const cmg_recorded_episode *episode, const cmg_binding *robot,
                      const cmg_checked_rows *sample, cmg_error *error) {
    for (int i = 0; i < robot->tree->joint_count; i++) {
        trespass found = find_trespass(&robot->tree->joints[i], sample, 1);
        if (found.rows > sample->count / 16)
            return fail_joint(episode, robot, &robot->tree->joints[i], found, error);
    }
    return check_swaps(episode, robot, error);
}
