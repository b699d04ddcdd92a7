/* D4RL, whose episodes stand end to end. Its Adroit tasks move a body of the model for each. */
#include <string.h>

#include "io/recorders/recorder.h"
#include "io/store/view.h"

enum { ADROIT_RATE = 100, RELOCATE_SLIDES = 30 };

typedef bool pose_reader(const cmg_recorded_episode *episode, const char *name, cmg_pose *pose,
                         cmg_error *error);

static bool read_first_row(const cmg_recorded_episode *episode, const char *name, int column,
                           int count, double *values, cmg_error *error) {
    cmg_array array;
    if (!cmg_peek_episode_array(episode, name, &array, error))
        return false;
    bool ok = array.rows == 0 || array.width >= column + count ||
              cmg_fail(error, "has the shape %s, which is not that of D4RL's Adroit task",
                       cmg_shape_of(&array).text) ||
              cmg_fail_array(&array, error);
    ok = ok && (array.rows == 0 ||
                cmg_array_read_columns(&array, (cmg_column_range){column, column + count - 1}, 0, 1,
                                       values, CMG_FLOAT64, error));
    cmg_array_close(&array);
    return ok;
}

/* obj_pos is where the ball is, so its slides have already moved it from where it was set down. */
static bool read_ball(const cmg_recorded_episode *episode, const char *name, cmg_pose *pose,
                      cmg_error *error) {
    double slides[3] = {0};
    *pose = (cmg_pose){{0}, {1}};
    if (!read_first_row(episode, name, 0, 3, pose->position, error) ||
        !read_first_row(episode, strchr(name, '/') ? "infos/qpos" : "qpos", RELOCATE_SLIDES, 3,
                        slides, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        pose->position[axis] -= slides[axis];
    return true;
}

/* The pen's target only turns, at its place in DAPG_pen.xml. */
static bool read_target(const cmg_recorded_episode *episode, const char *name, cmg_pose *pose,
                        cmg_error *error) {
    *pose = (cmg_pose){{0.2, -0.2, 0.25}, {1}};
    return read_first_row(episode, name, 0, 4, pose->quaternion, error);
}

/* Without a reader, the dataset is the body's position. */
static const struct {
    const char *dataset, *body;
    pose_reader *read;
} MOVED[] = {{"infos/door_body_pos", "frame", NULL},
             {"infos/board_pos", "nail_board", NULL},
             {"infos/obj_pos", "Object", read_ball},
             {"infos/desired_orien", "target", read_target}};

enum { TASK_COUNT = sizeof MOVED / sizeof *MOVED };

/* The episode's group is the root, or infos. */
static const char *name_from(cmg_place group, int task) {
    return group.path[1] ? cmg_last_part(MOVED[task].dataset) : MOVED[task].dataset;
}

static int find_task(cmg_place group) {
    for (int task = 0; task < TASK_COUNT; task++)
        if (cmg_store_find(group, name_from(group, task)).kind == CMG_OBJECT_DATASET)
            return task;
    return -1;
}

static const char *const END_MARKS[] = {"timeouts", "terminals", NULL};

static bool recognise(cmg_place top, cmg_recording *recording) {
    if (!cmg_store_has(top, END_MARKS[0]) && !cmg_store_has(top, END_MARKS[1]))
        return false;
    recording->rate = find_task(top) >= 0 ? ADROIT_RATE : 0;
    return true;
}

static bool place_body(const cmg_recorded_episode *episode, cmg_placement *placement,
                       cmg_error *error) {
    int task = find_task(episode->group);
    if (task < 0)
        return true;
    const char *name = name_from(episode->group, task);
    placement->body = MOVED[task].body;
    if (MOVED[task].read)
        return MOVED[task].read(episode, name, &placement->pose, error);
    placement->source = (cmg_source){.form = CMG_SOURCE_SPLIT, .dataset = (char *)name};
    return true;
}

const cmg_recorder CMG_D4RL = {
    .name = "D4RL", .recognise = recognise, .place_body = place_body, .end_marks = END_MARKS};
