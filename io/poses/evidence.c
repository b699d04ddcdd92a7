#include "io/poses/evidence.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/view.h"

enum { MOST_ROWS = 512, MOST_VALUES = 1 << 18, QUATERNION = 4 };
/* With fewer steps, or fewer that make up the motion, a column may pass for a velocity by chance.
 */
enum { FEWEST_STEPS = 12, FEWEST_MOVES = 3 };

/* How far from 1 a quaternion's length is, if it was typed in, and if it was simulated. */
static const double TYPED = 0.02, SIMULATED = 1e-4;
static const double STILL = 0.001; /* metres or radians, over all the rows */
/* Of the misfit below, which is 1 for a velocity that tells nothing of the steps. */
static const double FOLLOWS = 0.5;
/* Of the product of a rival model's misfits: one velocity must follow closely, or many roughly. */
static const double MOST_DOUBT = 0.05;

typedef struct {
    const cmg_model_rows *given;
    const cmg_joint *joints, *end;
    int width, count, first_velocity, end_velocity;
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

static bool is_still(const sample *rows, int first, int count) {
    for (int row = 1; row < rows->count; row++)
        for (int column = first; column < first + count; column++)
            if (fabs(value_at(rows, row, column) - value_at(rows, 0, column)) > STILL)
                return false;
    return true;
}

static bool has_velocities(const sample *rows) {
    return rows->end_velocity <= rows->width;
}

/* A script that only sets positions leaves the velocities at zero. */
static bool is_scripted(const sample *rows) {
    for (int row = 0; has_velocities(rows) && row < rows->count; row++)
        for (int column = rows->first_velocity; column < rows->end_velocity; column++)
            if (value_at(rows, row, column) != 0)
                return false;
    return has_velocities(rows);
}

/* ---- Quaternions ---- */

static double length_at(const sample *rows, int row, int column) {
    double sum = 0;
    for (int i = column; i < column + QUATERNION; i++)
        sum += value_at(rows, row, i) * value_at(rows, row, i);
    return sqrt(sum);
}

static bool holds_quaternion(const sample *rows, int column) {
    bool holds = column + QUATERNION <= rows->width;
    for (int row = 0; holds && row < rows->count; row++)
        holds = fabs(length_at(rows, row, column) - 1) <= SIMULATED;
    return holds;
}

static bool lacks_quaternion(const sample *rows, const cmg_joint *joint) {
    int column = quaternion_of(rows, joint), others = 0;
    for (int row = 0; column >= 0 && row < rows->count; row++)
        others += fabs(length_at(rows, row, column) - 1) > TYPED;
    return 2 * others > rows->count;
}

static bool has_unit_quaternions(const sample *rows) {
    for (const cmg_joint *joint = rows->joints; joint < rows->end; joint++)
        if (quaternion_of(rows, joint) >= 0 && !holds_quaternion(rows, quaternion_of(rows, joint)))
            return false;
    return true;
}

/* A 1 among zeros may also be a part of an unnormalised 1 0 0 1, or a body at x = 1. */
static bool is_telling(const sample *rows, int column, bool identity_tells) {
    for (int i = identity_tells; i < QUATERNION; i++)
        if (fabs(value_at(rows, rows->count - 1, column + i)) > 1 - 2 * SIMULATED)
            return false;
    return true;
}

/* Whether the positions hold a unit quaternion apart from those that the model finds there. */
static bool has_stray_quaternion(const sample *rows, bool identity_tells) {
    for (int at = rows->given->qpos_column; at + QUATERNION <= rows->first_velocity; at++) {
        bool is_stray = holds_quaternion(rows, at) && is_telling(rows, at, identity_tells);
        for (const cmg_joint *joint = rows->joints; is_stray && joint < rows->end; joint++) {
            int own = quaternion_of(rows, joint);
            is_stray = own < 0 || abs(own - at) >= QUATERNION || lacks_quaternion(rows, joint);
        }
        if (is_stray)
            return true;
    }
    return false;
}

/* A quaternion may only have been left unnormalised, unless one lies elsewhere. */
static bool finds_no_quaternion(const sample *rows, cmg_evidence *evidence) {
    for (const cmg_joint *joint = rows->joints; joint < rows->end; joint++) {
        if (!lacks_quaternion(rows, joint))
            continue;
        int column = quaternion_of(rows, joint);
        double least = INFINITY, most = 0, worst = 1;
        for (int row = 0; row < rows->count; row++) {
            double length = length_at(rows, row, column);
            least = length > 0 ? fmin(least, length) : least; /* zeros stand for a lost pose */
            most = fmax(most, length);
            worst = fabs(length - 1) > fabs(worst - 1) ? length : worst;
        }
        bool wanders = most - least > STILL && !is_scripted(rows);
        if (!has_stray_quaternion(rows, wanders))
            continue;
        snprintf(evidence->against, sizeof evidence->against,
                 "columns %d to %d would be the quaternion of the joint %s, but their length "
                 "reaches %.3g",
                 column, column + QUATERNION - 1, joint->name, worst);
        return true;
    }
    return false;
}

/* A body that the model lacks leaves its quaternion where the model has velocities. */
static void find_further_quaternion(const sample *rows, cmg_evidence *evidence) {
    const double brisk = 0.3; /* some part of a unit quaternion is 0.5 or more */
    for (const cmg_joint *joint = rows->joints; rows->count > 1 && joint < rows->end; joint++) {
        int first = velocity_of(rows, joint), scalars = scalar_count(joint);
        for (int i = 0; i < velocity_count(joint); i++) {
            if (!(fabs(value_at(rows, 0, first + i)) > brisk) ||
                !(i < scalars ? is_still(rows, position_of(rows, joint) + i, 1)
                              : is_still(rows, quaternion_of(rows, joint), QUATERNION)))
                continue;
            for (int at = first + i; at > first + i - QUATERNION; at--) {
                if (at < rows->first_velocity || !holds_quaternion(rows, at))
                    continue;
                snprintf(evidence->against, sizeof evidence->against,
                         "column %d would be a velocity of the joint %s, which is still, but is "
                         "part of another quaternion",
                         first + i, joint->name);
                return;
            }
        }
    }
}

/* ---- Velocities ---- */

/* How far a position's steps are from those that a velocity gives, beside how much they vary: any
 * constant would explain even steps. Rows without times get the time step that suits best. NaN
 * if the steps cannot tell, as when a reset dwarfs the rest. */
static double misfit(const sample *rows, int position, int velocity) {
    bool is_timed = rows->given->qpos_column > 0;
    double sum = 0, steps = 0, both = 0, ways = 0, fourths = 0;
    for (int row = 1; row < rows->count; row++) {
        double seconds = is_timed ? value_at(rows, row, 0) - value_at(rows, row - 1, 0) : 1;
        if (!(seconds > 0))
            continue;
        double step = value_at(rows, row, position) - value_at(rows, row - 1, position);
        double way =
            seconds * (value_at(rows, row, velocity) + value_at(rows, row - 1, velocity)) / 2;
        sum += step;
        steps += step * step;
        fourths += step * step * step * step;
        both += step * way;
        ways += way * way;
    }
    double scale = is_timed ? 1 : fmax(both / ways, 0);
    double varied = steps - sum * sum / (rows->count - 1), least = 1e-4 * steps;
    if ((varied < least && !is_timed) || steps * steps < FEWEST_MOVES * fourths)
        return NAN;
    return sqrt(fabs(steps - 2 * scale * both + scale * scale * ways) / fmax(varied, least));
}

/* Each coordinate that moves has a vote, as one alone may chatter between the rows. */
typedef struct {
    int moving, following;
    double doubt;           /* the product of their misfits */
    int position, velocity; /* the columns of the first that follows */
} poll;

static void vote(const sample *rows, int position, int velocity, poll *votes) {
    double own = misfit(rows, position, velocity);
    votes->moving += !isnan(own);
    if (!(own < FOLLOWS))
        return;
    if (votes->following++ == 0)
        *votes = (poll){votes->moving, 1, 1, position, velocity};
    votes->doubt *= own;
}

static poll poll_model(const sample *rows) {
    poll votes = {0};
    for (const cmg_joint *joint = rows->joints; joint < rows->end; joint++)
        for (int i = 0; i < scalar_count(joint); i++)
            if (!is_still(rows, position_of(rows, joint) + i, 1))
                vote(rows, position_of(rows, joint) + i, velocity_of(rows, joint) + i, &votes);
    return votes;
}

typedef enum { RESTS, MOVES, STARTS_QUATERNION } behaviour;

/* For the model whose positions end at `end`, with a quaternion wherever the rows have one. It must
 * explain one of this model's positions, or velocities and accelerations would pass. */
static poll poll_rival(const sample *rows, const behaviour *columns, int end) {
    poll votes = {0};
    int column = rows->given->qpos_column, velocity = end;
    for (; column < end && velocity < rows->width; column++, velocity++) {
        if (column >= rows->first_velocity && votes.following == 0)
            return (poll){0};
        if (columns[column] == MOVES)
            vote(rows, column, velocity, &votes);
        if (columns[column] == STARTS_QUATERNION) {
            column += QUATERNION - 1;
            velocity += QUATERNION - 2;
        }
    }
    return column == end && velocity <= rows->width ? votes : (poll){0};
}

/* Among all that may follow qvel, some column moves as a velocity would. So a rival has to explain
 * the row as a whole: its own further positions too. */
static bool find_rival(const sample *rows, poll own, cmg_evidence *evidence, cmg_error *error) {
    behaviour *columns = cmg_allocate((size_t)rows->width, sizeof *columns, error);
    if (!columns)
        return false;
    for (int column = 0; column < rows->width; column++)
        columns[column] = holds_quaternion(rows, column) ? STARTS_QUATERNION
                          : is_still(rows, column, 1)    ? RESTS
                                                         : MOVES;
    int best = 0, start = rows->given->qpos_column;
    for (int end = start + 1; end < rows->width; end++) {
        poll rival = end == rows->first_velocity ? (poll){0} : poll_rival(rows, columns, end);
        if (rival.following <= best || rival.following <= 2 * own.following ||
            2 * rival.following <= rival.moving || rival.doubt > MOST_DOUBT)
            continue;
        best = rival.following;
        snprintf(evidence->against, sizeof evidence->against,
                 "the velocity of column %d is in column %d, as after %d positions, but the model "
                 "has %d",
                 rival.position, rival.velocity, end - start, rows->first_velocity - start);
    }
    free(columns);
    return true;
}

static bool judge(const sample *rows, cmg_evidence *evidence, cmg_error *error) {
    if (finds_no_quaternion(rows, evidence) || !rows->given->is_loose || !has_velocities(rows))
        return true;
    poll own = poll_model(rows);
    evidence->agrees = own.following > 0 || is_scripted(rows);
    if (2 * own.following > own.moving || is_scripted(rows))
        return true;
    if (rows->count > FEWEST_STEPS && !find_rival(rows, own, evidence, error))
        return false;
    if (!evidence->agrees && !*evidence->against)
        find_further_quaternion(rows, evidence);
    return true;
}

bool cmg_find_evidence(const cmg_model_rows *rows, cmg_evidence *evidence, cmg_error *error) {
    const cmg_tree *tree = rows->model->tree;
    *evidence = (cmg_evidence){0};
    sample first = {.given = rows,
                    .joints = tree->joints,
                    .end = tree->joints + tree->joint_count,
                    .width = (int)rows->array->width,
                    .first_velocity = rows->qpos_column + rows->model->position_count};
    first.end_velocity = first.first_velocity + rows->model->velocity_count;
    /* One row clears nearly every episode of the right width. */
    bool ok = rows->is_loose || read_sample(&first, 1, error);
    if (ok && (first.count == 0 || !has_unit_quaternions(&first))) {
        int64_t most = 2 + MOST_VALUES / first.width;
        ok = read_sample(&first, most < MOST_ROWS ? most : MOST_ROWS, error) &&
             judge(&first, evidence, error);
    }
    free(first.values);
    return ok;
}
