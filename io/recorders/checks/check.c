#include "io/recorders/checks/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/recorders/checks/hand.h"
#include "io/recorders/checks/limits.h"
#include "io/recorders/tasks/named_states.h"

/* A recorded hand matches its own model to some micrometres. */
static const double HAND_TOLERANCE = 0.002;

static bool reads_past(const char *dataset, int column, const cmg_binding *robot) {
    return dataset && strcmp(dataset, robot->dataset) == 0 && column > robot->column;
}

/* Whether the dataset is a flat state, in which other things lie beside the robot's. */
static bool shares_dataset(const cmg_loaded_scene *loaded, const cmg_binding *robot) {
    for (const cmg_binding *other = loaded->bindings;
         other < loaded->bindings + loaded->binding_count; other++) {
        const char *own = other->kind == CMG_BINDING_BODY ? other->source.dataset : other->dataset;
        if (other != robot && own && strcmp(own, robot->dataset) == 0)
            return true;
        for (int i = 0; i < other->placed_count; i++)
            if (reads_past(other->placed[i].dataset, other->placed[i].column, robot))
                return true;
    }
    return false;
}

static bool is_recorded_robot(const cmg_named_states *states, const cmg_binding *robot) {
    return states && robot->kind == CMG_BINDING_TREE && robot->dataset &&
           strncmp(robot->dataset, states->robots, strlen(states->robots)) == 0;
}

/* After the positions there may be velocities, and nothing else. */
static bool check_columns(const cmg_recorded_episode *episode, const cmg_loaded_scene *loaded,
                          const cmg_binding *robot, cmg_error *error) {
    const cmg_named_states *states = episode->recording->recorder->named_states;
    cmg_array array;
    if (!cmg_peek_episode_array(episode, robot->dataset, &array, error))
        return false;
    int64_t columns = array.width - robot->column, positions = robot->position_count;
    int64_t both = positions + (robot->velocity_count ? robot->velocity_count : positions);
    bool ok = columns == positions || columns == both ||
              (columns > positions && shares_dataset(loaded, robot));
    bool halves = false;
    if (is_recorded_robot(states, robot)) {
        halves = states->has_velocities;
        ok = columns == (halves ? 2 * positions : positions);
    }
    if (!ok) {
        cmg_fail(
            error,
            "has %lld columns from column %d on%s, but %s has %lld to fill, one for each joint "
            "that moves, mimic joints too; give the recorded robot's model, or mend \"joints\"%s",
            (long long)(columns > 0 ? columns : 0), robot->column,
            halves ? ", half of them velocities" : "", robot->model, (long long)positions,
            columns > positions ? ". " CMG_UNLESS_RIGHT : "");
        cmg_fail_array(&array, error);
    }
    cmg_array_close(&array);
    return ok;
}

/* The recorded hand, if the scene has every articulation and so must have the one that it is on. */
static bool find_hand(const cmg_recorded_episode *episode, const cmg_loaded_scene *loaded,
                      const char **hand, cmg_error *error) {
    const cmg_named_states *states = episode->recording->recorder->named_states;
    *hand = NULL;
    if (!states || cmg_store_find(episode->group, states->hand).kind != CMG_OBJECT_DATASET)
        return true;
    size_t checked = 0;
    for (int i = 0; i < loaded->binding_count; i++)
        checked += is_recorded_robot(states, &loaded->bindings[i]) &&
                   !loaded->bindings[i].unchecked && loaded->bindings[i].position_count > 0;
    cmg_members robots = {0};
    bool ok = cmg_list_within(episode->group, states->robots, &robots, error);
    *hand = checked > 0 && checked == robots.count ? states->hand : NULL;
    cmg_members_free(&robots);
    return ok;
}

bool cmg_check_robots(const cmg_recorded_episode *episode, const cmg_loaded_scene *loaded,
                      cmg_error *error) {
    const char *hand, *model = NULL;
    double least_miss = INFINITY;
    bool ok = find_hand(episode, loaded, &hand, error);
    for (int i = 0; ok && i < loaded->binding_count; i++) {
        const cmg_binding *robot = &loaded->bindings[i];
        if (robot->kind != CMG_BINDING_TREE || !robot->dataset || robot->position_count == 0 ||
            robot->unchecked)
            continue;
        cmg_checked_rows rows = {.column = robot->column, .width = robot->position_count};
        double miss = 0;
        ok = check_columns(episode, loaded, robot, error) &&
             cmg_read_checked_rows(episode, robot->dataset, &rows, error) &&
             cmg_check_limits(episode, robot, &rows, error) &&
             (!hand || cmg_measure_hand(episode, robot, &rows, hand, &miss, error));
        free(rows.values);
        model = miss < least_miss ? robot->model : model;
        least_miss = fmin(least_miss, miss);
    }
    if (!ok || !hand || least_miss <= HAND_TOLERANCE)
        return ok;
    cmg_fail(
        error,
        "no link of %s follows the hand that %s records: the nearest strays by %.1f mm; give the "
        "recorded robot's model, and check its \"base\" and the order of its "
        "joints. " CMG_UNLESS_RIGHT,
        model, hand, 1e3 * least_miss);
    return cmg_fail_in_episode(episode, error);
}
