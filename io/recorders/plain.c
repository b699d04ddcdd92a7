/* Any other file. Poses that hold the floor, riser and platform of the scene step are known by
 * them. */
#include <math.h>

#include "core/scene.h"
#include "io/recorders/recorder.h"
#include "io/scene/load.h"
#include "io/store/view.h"

enum { STEP_BODIES = 5, ROWS_TRIED = 64 };
static const double TOLERANCE = 1e-4;

static bool stands_at(const cmg_pose *stored, const cmg_pose *pose) {
    bool placed = true, same = true, opposite = true;
    for (int i = 0; i < 3; i++)
        placed = placed && fabs(stored->position[i] - pose->position[i]) <= TOLERANCE;
    for (int i = 0; i < 4; i++) {
        same = same && fabs(stored->quaternion[i] - pose->quaternion[i]) <= TOLERANCE;
        opposite = opposite && fabs(stored->quaternion[i] + pose->quaternion[i]) <= TOLERANCE;
    }
    return placed && (same || opposite);
}

/* The first rows may be invalid. */
static bool holds_step(const cmg_array *array) {
    cmg_pose poses[ROWS_TRIED][STEP_BODIES];
    cmg_error ignored;
    int64_t rows = array->rows < ROWS_TRIED ? array->rows : ROWS_TRIED;
    cmg_scene *step = cmg_scene_step(&ignored);
    bool ok = step && cmg_array_read(array, 0, rows, (double *)poses, &ignored), holds = false;
    for (int64_t row = 0; ok && !holds && row < rows; row++) {
        holds = true;
        for (int body = 0; body < STEP_BODIES; body++)
            holds = holds && (!step->bodies[body].fixed ||
                              stands_at(&poses[row][body], &step->bodies[body].pose));
    }
    cmg_scene_free(step);
    return holds;
}

/* Values from another file may have been stored with a scene of other sizes. */
static bool has_scene(const cmg_recording *recording, cmg_place group) {
    (void)recording;
    const char *name = cmg_store_has(group, "pose") ? "pose" : "poses";
    cmg_array array;
    cmg_error ignored;
    if (!cmg_store_has(group, name) || !cmg_array_peek(group, name, &array, &ignored))
        return false;
    bool holds = array.width == STEP_BODIES * 7 && !array.is_elsewhere && !array.is_virtual &&
                 holds_step(&array);
    cmg_array_close(&array);
    return holds;
}

static bool read_scene(const cmg_recorded_episode *episode, cmg_scene_text *scene,
                       cmg_error *error) {
    (void)episode;
    scene->text = cmg_format(error, "%s", cmg_built_in_scene("step"));
    scene->origin = cmg_format(error, "the built-in scene step, whose fixed poses the rows have");
    return scene->text && scene->origin;
}

const cmg_recorder CMG_PLAIN = {
    .name = "plain", .has_scene = has_scene, .has_one_scene = true, .read_scene = read_scene};
