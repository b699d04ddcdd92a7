#include "io/poses/evidence.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/view.h"

/* Over fewer steps, one of many columns may pass for a velocity by chance. */
enum { MOST_ROWS = 512, MOST_VALUES = 1 << 18, FEWEST_STEPS = 12, QUATERNION = 4 };

static const double UNIT_PLAY = 0.02; /* allows for a quaternion that was typed in */
static const double STILL = 0.001;    /* metres or radians, over all the rows */
/* Of the misfit below, which is 1 for a velocity that tells nothing of the steps. */
static const double FOLLOWS = 0.5, STRAYS = 0.9;

typedef struct {
    const cmg_model_rows *given;
    const cmg_joint *joints, *end;
    int width, count, first_velocity;
    double *values; /* [count, width] */
} sample;

static double value_at(const sample *rows, int row, int column) {
    return rows->values[(size_t)row * (size_t)rows->width + (size_t)column];
}

static int position_of(const sample *rows, const cmg_joint *joint) {
    return rows->given->qpos_column + joint->column;
}

/* These two are -1 and 0 for a joint that has none. Lengths and angles come before a quaternion. */
static int quaternion_of(const sample *rows, const cmg_joint *joint) {
    int width = cmg_joint_width(joint->type);
    return width > 1 ? position_of(rows, joint) + width - QUATERNION : -1;
}

static int scalar_count(const cmg_joint *joint) {
    return cmg_joint_width(joint->type) % QUATERNION;
}

static int velocity_count(const cmg_joint *joint) {
    return cmg_joint_width(joint->type) - (cmg_joint_width(joint->type) > 1);
}

static int velocity_of(const sample *rows, const cmg_joint *joint) {
    int column = rows->first_velocity;
    for (const cmg_joint *other = rows->joints; other < rows->end; other++)
        column += other->column < joint->column ? velocity_count(other) : 0;
    return column;
}

/* A row whose positions are all zero, or not finite, was not recorded. */
static bool read_sample(sample *rows, int64_t most, cmg_error *error) {
    int64_t count = rows->given->written < most ? rows->given->written : most;
    size_t width = (size_t)rows->width;
    free(rows->values);
    rows->count = 0;
    rows->values = cmg_allocate((size_t)count, width * sizeof(double), error);
    if (!rows->values || !cmg_array_read(rows->given->array, 0, count, rows->values, error))
        return false;
    for (int row = 0; row < count; row++) {
        double sum = 0;
        for (int column = rows->given->qpos_column; column < rows->first_velocity; column++)
            sum += fabs(value_at(rows, row, column));
        if (isfinite(sum) && sum > 0)
            memmove(rows->values + (size_t)rows->count++ * width,
                    rows->values + (size_t)row * width, width * sizeof(double));
    }
    return true;
}

/* ---- Quaternions ---- */

static double length_at(const sample *rows, int row, int column) {
    double sum = 0;
    for (int i = column; i < column + QUATERNION; i++)
        sum += value_at(rows, row, i) * value_at(rows, row, i);
    return sqrt(sum);
}

static int count_unit_rows(const sample *rows, int column) {
    int count = 0;
    for (int row = 0; row < rows->count; row++)
        count += fabs(length_at(rows, row, column) - 1) <= UNIT_PLAY;
    return count;
}

static bool lacks_quaternion(const sample *rows, const cmg_joint *joint) {
    int column = quaternion_of(rows, joint);
    return column >= 0 && 2 * count_unit_rows(rows, column) < rows->count;
}

static bool has_unit_quaternions(const sample *rows) {
    for (const cmg_joint *joint = rows->joints; joint < rows->end; joint++)
        if (lacks_quaternion(rows, joint))
            return false;
    return true;
}

/* Whether the positions hold a unit quaternion apart from those that the model finds there. */
static bool has_stray_quaternion(const sample *rows) {
    for (int at = rows->given->qpos_column; at + QUATERNION <= rows->first_velocity; at++) {
        bool is_stray = count_unit_rows(rows, at) == rows->count;
        for (const cmg_joint *joint = rows->joints; is_stray && joint < rows->end; joint++) {
            int own = quaternion_of(rows, joint);
            is_stray = own < 0 || abs(own - at) >= QUATERNION || lacks_quaternion(rows, joint);
        }
        if (is_stray)
            return true;
    }
    return false;
}

/* Where the width is right, the quaternions may only have been left unnormalised. */
static bool finds_no_quaternion(const sample *rows, cmg_evidence *evidence) {
    for (const cmg_joint *joint = rows->joints; joint < rows->end; joint++) {
        if (!lacks_quaternion(rows, joint))
            continue;
        int column = quaternion_of(rows, joint);
        double least = INFINITY, most = 0;
        for (int row = 0; row < rows->count; row++) {
            least = fmin(least, length_at(rows, row, column));
            most = fmax(most, length_at(rows, row, column));
        }
        if (!rows->given->is_loose && (most - least < STILL || !has_stray_quaternion(rows)))
            continue;
        snprintf(evidence->against, sizeof evidence->against,
                 "columns %d to %d would be the quaternion of the joint %s, but their length "
                 "reaches %.3g",
                 column, column + QUATERNION - 1, joint->name, 1 - least > most - 1 ? least : most);
        return true;
    }
    return false;
}

/* ---- Velocities ---- */

static bool is_still(const sample *rows, int first, int count) {
    for (int row = 1; row < rows->count; row++)
        for (int column = first; column < first + count; column++)
            if (fabs(value_at(rows, row, column) - value_at(rows, 0, column)) > STILL)
                return false;
    return true;
}

/* A body that the model lacks leaves its quaternion where the model has velocities. */
static bool finds_further_quaternion(const sample *rows, cmg_evidence *evidence) {
    const double brisk = 0.3; /* some part of a unit quaternion is 0.5 or more */
    for (const cmg_joint *joint = rows->joints; rows->count > 1 && joint < rows->end; joint++) {
        int first = velocity_of(rows, joint), scalars = scalar_count(joint);
        for (int i = 0; i < velocity_count(joint); i++) {
            if (!(fabs(value_at(rows, 0, first + i)) > brisk) ||
                !(i < scalars ? is_still(rows, position_of(rows, joint) + i, 1)
                              : is_still(rows, quaternion_of(rows, joint), QUATERNION)))
                continue;
            for (int at = first + i; at > first + i - QUATERNION; at--) {
                if (at < rows->first_velocity || at + QUATERNION > rows->width ||
                    count_unit_rows(rows, at) < rows->count)
                    continue;
                snprintf(evidence->against, sizeof evidence->against,
                         "column %d would be a velocity of the joint %s, which is still, but is "
                         "part of another quaternion",
                         first + i, joint->name);
                return true;
            }
        }
    }
    return false;
}

/* How far a position's steps are from those that a velocity gives, beside how much they vary: any
 * constant would explain even steps. Rows without times get the time step that suits best. */
static double misfit(const sample *rows, int position, int velocity) {
    bool is_timed = rows->given->qpos_column > 0;
    double sum = 0, steps = 0, both = 0, ways = 0;
    for (int row = 1; row < rows->count; row++) {
        double step = value_at(rows, row, position) - value_at(rows, row - 1, position);
        double way = (value_at(rows, row, velocity) + value_at(rows, row - 1, velocity)) / 2;
        way *= is_timed ? value_at(rows, row, 0) - value_at(rows, row - 1, 0) : 1;
        sum += step;
        steps += step * step;
        both += step * way;
        ways += way * way;
    }
    double scale = is_timed ? 1 : fmax(both / ways, 0);
    double varied = steps - sum * sum / (rows->count - 1), least = 1e-4 * steps;
    if (varied < least && !is_timed)
        return NAN;
    return sqrt(fabs(steps - 2 * scale * both + scale * scale * ways) / fmax(varied, least));
}

/* The column that follows a position best, or -1 if none does. */
static int find_velocity(const sample *rows, int position) {
    int best = -1;
    double least = FOLLOWS;
    for (int column = rows->first_velocity; column < rows->width; column++) {
        double own = misfit(rows, position, column);
        best = own < least ? column : best;
        least = fmin(least, own);
    }
    return best;
}

/* Each coordinate that moves has a vote, as one alone may chatter between the rows, and move much
 * as another does. */
static void compare_velocities(const sample *rows, cmg_evidence *evidence) {
    int moving = 0, agreeing = 0, displaced = 0;
    for (const cmg_joint *joint = rows->joints; joint < rows->end; joint++) {
        for (int i = 0; i < scalar_count(joint); i++) {
            int position = position_of(rows, joint) + i, velocity = velocity_of(rows, joint) + i;
            double own = is_still(rows, position, 1) ? NAN : misfit(rows, position, velocity);
            int other = own > STRAYS ? find_velocity(rows, position) : -1;
            moving += !isnan(own);
            agreeing += own < FOLLOWS;
            displaced += other >= 0;
            if (other >= 0 && !*evidence->against)
                snprintf(evidence->against, sizeof evidence->against,
                         "the velocity of column %d is in column %d, but the model has that of "
                         "the joint %s in column %d",
                         position, other, joint->name, velocity);
        }
    }
    evidence->agrees = agreeing > displaced;
    if (displaced <= 2 * agreeing || 2 * displaced < moving)
        *evidence->against = '\0';
}

static void judge(const sample *rows, cmg_evidence *evidence) {
    if (finds_no_quaternion(rows, evidence) || !rows->given->is_loose ||
        rows->first_velocity + rows->given->model->velocity_count > rows->width)
        return;
    if (rows->count > FEWEST_STEPS)
        compare_velocities(rows, evidence);
    if (!evidence->agrees && !*evidence->against)
        finds_further_quaternion(rows, evidence);
}

bool cmg_find_evidence(const cmg_model_rows *rows, cmg_evidence *evidence, cmg_error *error) {
    const cmg_tree *tree = rows->model->tree;
    *evidence = (cmg_evidence){0};
    sample first = {.given = rows,
                    .joints = tree->joints,
                    .end = tree->joints + tree->joint_count,
                    .width = (int)rows->array->width,
                    .first_velocity = rows->qpos_column + rows->model->position_count};
    /* One row clears nearly every episode of the right width. */
    bool ok = rows->is_loose || read_sample(&first, 1, error);
    if (ok && (first.count == 0 || !has_unit_quaternions(&first))) {
        int64_t most = 2 + MOST_VALUES / first.width;
        ok = read_sample(&first, most < MOST_ROWS ? most : MOST_ROWS, error);
        if (ok)
            judge(&first, evidence);
    }
    free(first.values);
    return ok;
}
