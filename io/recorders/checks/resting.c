/* The known tasks are boxes on a level table, so heights tell all. */
#include "io/recorders/checks/resting.h"

#include <math.h>
#include <stdlib.h>

#include "core/pose.h"
#include "io/recorders/checks/rows.h"
#include "io/recorders/tasks/peg_sizes.h"
#include "io/recorders/tasks/tasks.h"

/* Bodies rest within 0.04 mm of the table, and sink further only while they are pressed down. */
static const double RESTING = 0.0004, STILL = 2e-5;

/* The height of a body's top for a sign of 1, and of its bottom for -1. */
static double extreme_height(const cmg_scene *scene, int body, const cmg_pose *pose, double sign) {
    double most = -INFINITY;
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++) {
        cmg_pose placed = cmg_compose_poses(pose, &scene->shapes[i].offset);
        cmg_frame frame = cmg_pose_frame(&placed);
        double reach = sign * frame.origin[2];
        for (int k = 0; k < 3; k++)
            reach += fabs(frame.rotation[2][k]) * scene->shapes[i].half_extents[k];
        most = fmax(most, reach);
    }
    return sign * most;
}

/* The body's valid poses in the episode's first rows, or its fixed one. */
typedef struct {
    cmg_pose poses[CMG_CHECKED_ROWS];
    int count;
} body_track;

static bool read_track(const cmg_recorded_episode *episode, const cmg_loaded_scene *task,
                       const char *name, body_track *track, cmg_error *error) {
    int body = cmg_scene_find_body(task->scene, name);
    const cmg_source *source = NULL;
    for (int i = 0; i < task->binding_count; i++)
        if (task->bindings[i].kind == CMG_BINDING_BODY && task->bindings[i].body == body)
            source = &task->bindings[i].source;
    track->poses[0] = task->scene->bodies[body].pose;
    track->count = !source;
    if (!source)
        return true;
    const cmg_recording *recording = episode->recording;
    cmg_quaternion_order order = recording->recorder->order(recording, source->dataset).order;
    cmg_checked_rows rows = {.step = 1, .width = 7};
    bool ok = cmg_read_checked_rows(episode, source->dataset, &rows, error);
    for (int row = 0; ok && row < rows.count; row++)
        track->count += cmg_checked_pose(&rows, row, order, &track->poses[track->count]);
    free(rows.values);
    return ok;
}

static bool is_still(const body_track *track, int row) {
    const double *p = track->poses[row].position, *before = track->poses[row - 1].position;
    return hypot(hypot(p[0] - before[0], p[1] - before[1]), p[2] - before[2]) < STILL;
}

/* A body that never lies still tells nothing. */
static bool check_body(const cmg_scene *scene, int body, const body_track *track, double table,
                       cmg_error *error) {
    double least = INFINITY;
    for (int row = 1; row < track->count; row++) {
        double gap = extreme_height(scene, body, &track->poses[row], -1) - table;
        if (!is_still(track, row))
            continue;
        if (fabs(gap) <= RESTING)
            return true;
        least = fmin(least, gap);
    }
    return isinf(least) ||
           cmg_fail(error, "with the task's sizes, %s lies still %.1f mm %s the table's top",
                    scene->bodies[body].name, 1e3 * fabs(least), least < 0 ? "below" : "above");
}

/* The box is set down at its half length and never moves, so its height proves the seed. */
static bool check_seeded(const cmg_recorded_episode *episode, const cmg_loaded_scene *task,
                         double table, cmg_error *error) {
    cmg_peg_sizes sizes;
    body_track box, peg;
    if (!cmg_draw_peg_sizes(episode, &sizes, error) ||
        !read_track(episode, task, "box_with_hole", &box, error) ||
        !read_track(episode, task, "peg", &peg, error))
        return false;
    if (box.count == 0 || peg.count == 0)
        return true;
    double length = box.poses[0].position[2] - table, radius = peg.poses[0].position[2] - table;
    if (fabs(length - sizes.half_length) < 1e-5 && fabs(radius - sizes.radius) <= RESTING)
        return true;
    cmg_fail(
        error,
        "its seed, %u, gives the peg a half length of %.2f mm and a half width of %.2f mm, but "
        "the box and the peg start at heights of %.2f and %.2f mm. Parallel environments keep "
        "the sizes of their first seed",
        sizes.seed, 1e3 * sizes.half_length, 1e3 * sizes.radius, 1e3 * length, 1e3 * radius);
    return cmg_fail_task(episode, error);
}

bool cmg_check_resting(const cmg_recorded_episode *episode, const cmg_loaded_scene *task,
                       cmg_error *error) {
    const cmg_scene *scene = task->scene;
    body_track track;
    if (!read_track(episode, task, "table", &track, error))
        return false;
    if (track.count == 0)
        return true;
    double table = extreme_height(scene, cmg_scene_find_body(scene, "table"), track.poses, 1);
    if (task->survey.uses_episode)
        return check_seeded(episode, task, table, error);
    for (int body = 0; body < scene->body_count; body++) {
        if (!scene->bodies[body].loose)
            continue;
        if (!read_track(episode, task, scene->bodies[body].name, &track, error))
            return false;
        if (!check_body(scene, body, &track, table, error))
            return cmg_fail_task(episode, error);
    }
    return true;
}
