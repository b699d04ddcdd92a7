#include "io/recorders/no_scene.h"

#include <stdio.h>
#include <string.h>

#include "io/recorders/tasks/tasks.h"

static void explain_task(const cmg_recording *recording, const char *file, cmg_no_scene *why) {
    const char *name = cmg_last_part(file), *dot = strrchr(name, '.');
    if (recording->task)
        snprintf(why->cause, sizeof why->cause, "its task, %.200s, is not a known one",
                 recording->task);
    else if (recording->recorder == &CMG_MANISKILL && !recording->facts)
        snprintf(why->cause, sizeof why->cause,
                 "its task is not known until ManiSkill's %.*s.json lies beside it and is readable",
                 (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    else
        snprintf(why->cause, sizeof why->cause, "its description names no task");
}

static void explain_joints(cmg_place group, cmg_no_scene *why) {
    enum { STEP_COORDINATES = 5 };
    cmg_array array;
    cmg_error ignored;
    if (cmg_store_find(group, "qpos").kind != CMG_OBJECT_DATASET ||
        !cmg_array_peek(group, "qpos", &array, &ignored))
        return;
    snprintf(why->cause, sizeof why->cause,
             "its joint positions, %.400s/qpos, need the model that they were recorded with",
             group.path[1] ? group.path : "");
    why->needs_model = true;
    why->fits_step = array.width == STEP_COORDINATES;
    cmg_array_close(&array);
}

void cmg_explain_no_scene(const cmg_recording *recording, cmg_place group, cmg_no_scene *why) {
    if (*why->cause)
        return;
    if (!recording->recorder->named_states)
        explain_joints(group, why);
    else if (!cmg_find_task(recording->task) && cmg_has_named_states(recording, group))
        explain_task(recording, group.store->path, why);
}

bool cmg_fail_no_scene(const char *path, const cmg_no_scene *why, cmg_error *error) {
    static const char STARTER[] =
        "start one with: cmg-batch inspect INPUT --write-scene scene.json";
    if (why->needs_model)
        return cmg_fail(error, "%s holds no scene, and %s; give its MJCF file with --scene%s", path,
                        why->cause,
                        why->fits_step ? ", or --scene step if they are that scene's" : "");
    if (*why->cause)
        return cmg_fail(error, "%s holds no scene, and %s; give a scene with --scene FILE, or %s",
                        path, why->cause, STARTER);
    return cmg_fail(
        error,
        "%s holds no scene; give one with --scene FILE (JSON or MJCF) or --scene step, or %s", path,
        STARTER);
}
