/* No file says which link the hand is, or where on it; whether the position is of the same step; or
 * from where it is measured. So each reading is tried, and the best one counts. */
#include "io/recorders/checks/hand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"

/* The unknowns are the point in the link, and the x and y of the environment's origin. */
enum { POINT = 3, UNKNOWNS = 5, FEWEST_ROWS = 8 };

/* Parallel environments stand further apart than this. A smaller shift is a fault. */
static const double LEAST_SPACING = 0.4;

typedef struct {
    cmg_frame link;
    const double *hand;
    double miss;
} sighting;

static void fill_equation(const sighting *seen, int axis, double equation[UNKNOWNS + 1]) {
    memcpy(equation, seen->link.rotation[axis], sizeof(double[POINT]));
    equation[POINT] = axis == 0;
    equation[POINT + 1] = axis == 1;
    equation[UNKNOWNS] = seen->hand[axis] - seen->link.origin[axis];
}

/* Least squares for the first `unknowns`. A hand that never turns leaves some open, and the small
 * diagonal then picks the least. */
static void fit(const sighting *seen, int count, int unknowns, double x[UNKNOWNS]) {
    double normal[UNKNOWNS][UNKNOWNS + 1] = {0}, equation[UNKNOWNS + 1];
    for (int at = 0; at < 3 * count; at++) {
        fill_equation(&seen[at / 3], at % 3, equation);
        for (int i = 0; i < unknowns; i++)
            for (int j = 0; j <= UNKNOWNS; j++)
                normal[i][j] += equation[i] * equation[j] + (i == j ? 1e-9 : 0);
    }
    for (int pivot = 0; pivot < unknowns; pivot++) {
        for (int i = 0; i < unknowns; i++) {
            double factor = i == pivot ? 0 : normal[i][pivot] / normal[pivot][pivot];
            for (int j = 0; j <= UNKNOWNS; j++)
                normal[i][j] -= factor * normal[pivot][j];
        }
    }
    for (int i = 0; i < UNKNOWNS; i++)
        x[i] = i < unknowns ? normal[i][UNKNOWNS] / normal[i][i] : 0;
}

static int compare_misses(const void *a, const void *b) {
    double x = ((const sighting *)a)->miss, y = ((const sighting *)b)->miss;
    return (x > y) - (x < y);
}

/* The worst eighth of the rows is set aside, since a reset or a glitch may be among them. */
static double miss_of_fit(sighting *seen, int count, int unknowns) {
    int kept = count - count / 8;
    double x[UNKNOWNS], equation[UNKNOWNS + 1];
    for (int pass = 0; pass < 2; pass++) {
        fit(seen, pass == 0 ? count : kept, unknowns, x);
        for (int i = 0; i < count; i++) {
            seen[i].miss = 0;
            for (int axis = 0; axis < 3; axis++) {
                fill_equation(&seen[i], axis, equation);
                for (int j = 0; j < UNKNOWNS; j++)
                    equation[UNKNOWNS] -= equation[j] * x[j];
                seen[i].miss = hypot(seen[i].miss, equation[UNKNOWNS]);
            }
        }
        qsort(seen, (size_t)count, sizeof *seen, compare_misses);
    }
    bool plausible = unknowns == POINT || hypot(x[POINT], x[POINT + 1]) > LEAST_SPACING;
    return plausible ? seen[kept - 1].miss : INFINITY;
}

typedef struct {
    cmg_checked_rows poses;    /* of every link, in the frame of a base that the rows place */
    cmg_checked_rows base;     /* no rows if it is fixed */
    cmg_checked_rows hands[2]; /* of the same step, and of the next */
} evidence;

/* With the order unset, the hand is taken to be measured from the base. NaN if too few rows serve.
 */
static double miss_of_reading(const evidence *all, int link, const cmg_checked_rows *hand,
                              cmg_quaternion_order order) {
    sighting seen[CMG_CHECKED_ROWS];
    int count = 0;
    cmg_checked_rows poses = all->poses;
    poses.values += (size_t)7 * link;
    for (int row = 0; row < poses.count && row < hand->count; row++) {
        cmg_pose base = CMG_IDENTITY_POSE, pose;
        const double *at = cmg_checked_row(hand, row);
        if (!cmg_checked_pose(&poses, row, CMG_ORDER_WXYZ, &pose) ||
            !isfinite(at[0] + at[1] + at[2]) || (at[0] == 0 && at[1] == 0 && at[2] == 0) ||
            (order != CMG_ORDER_UNSET &&
             (row >= all->base.count || !cmg_checked_pose(&all->base, row, order, &base))))
            continue;
        pose = cmg_compose_poses(&base, &pose);
        seen[count++] = (sighting){.link = cmg_pose_frame(&pose), .hand = at};
    }
    if (count < FEWEST_ROWS)
        return NAN;
    double near = miss_of_fit(seen, count, POINT);
    return fmin(near, miss_of_fit(seen, count, UNKNOWNS));
}

/* A placed link stands at its parent's origin. */
static bool pose_links(const cmg_binding *robot, const cmg_checked_rows *joints, evidence *all,
                       cmg_error *error) {
    cmg_tree tree;
    bool ok = cmg_tree_copy(robot->tree, &tree, error);
    int *columns = ok ? cmg_allocate((size_t)tree.link_count, sizeof *columns, error) : NULL;
    for (int i = 0; columns && i < tree.link_count; i++) {
        cmg_link *link = &tree.links[i];
        link->offset = link->place_column < 0 ? link->offset : CMG_IDENTITY_POSE;
        link->place_column = -1;
        link->body = i;
        columns[i] = 7 * i;
    }
    all->poses = (cmg_checked_rows){.count = joints->count, .width = 7 * tree.link_count};
    cmg_poser *poser = columns ? cmg_poser_new(&tree, columns, CMG_ISA_BEST, error) : NULL;
    size_t width = (size_t)all->poses.width;
    all->poses.values =
        poser ? cmg_allocate(CMG_CHECKED_ROWS * width, sizeof(double), error) : NULL;
    if (all->poses.values)
        cmg_poser_run(poser, joints->values, (size_t)joints->width, (size_t)joints->count,
                      all->poses.values, width);
    cmg_poser_free(poser);
    free(columns);
    cmg_tree_free(&tree);
    return all->poses.values != NULL;
}

bool cmg_measure_hand(const cmg_recorded_episode *episode, const cmg_binding *robot,
                      const cmg_checked_rows *joints, const char *hand, double *miss,
                      cmg_error *error) {
    *miss = 0;
    bool has_base = robot->tree->links[0].place_column >= 0;
    if (has_base && robot->placed[0].form != CMG_SOURCE_COLUMNS)
        return true;
    int64_t step = joints->step;
    evidence all = {
        .base = {.step = step, .column = has_base ? robot->placed[0].column : 0, .width = 7},
        .hands = {{.step = step, .width = 3}, {.first = 1, .step = step, .width = 3}}};
    bool ok =
        (!has_base || cmg_read_checked_rows(episode, robot->placed[0].dataset, &all.base, error)) &&
        cmg_read_checked_rows(episode, hand, &all.hands[0], error) &&
        cmg_read_checked_rows(episode, hand, &all.hands[1], error) &&
        pose_links(robot, joints, &all, error);
    double least = NAN;
    for (int link = 0; ok && link < robot->tree->link_count; link++)
        for (int reading = 0; robot->tree->links[link].joint_count > 0 && reading < 6; reading++)
            least = fmin(least, miss_of_reading(&all, link, &all.hands[reading % 2],
                                                (cmg_quaternion_order)(reading / 2)));
    *miss = isnan(least) ? 0 : least;
    free(all.poses.values);
    free(all.base.values);
    free(all.hands[0].values);
    free(all.hands[1].values);
    return ok;
}
