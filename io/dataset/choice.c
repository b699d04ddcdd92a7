#include "io/dataset/choice.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/model_text.h"
#include "io/dataset/plan.h"
#include "io/dataset/shards.h"
#include "io/files.h"
#include "io/text_file.h"

enum { STEP_BODIES = 5, STEP_ROWS_TRIED = 64 };
static const double step_tolerance = 1e-4;

static bool matches(const char *glob, const char *name) {
    return fnmatch(glob, name, 0) == 0 || strcmp(glob, name) == 0;
}

bool cmg_episode_matches(const char *glob, const char *name) {
    const char *slash = strrchr(name, '/');
    if (matches(glob, name) || (slash && matches(glob, slash + 1)))
        return true;
    /* As in h5py, data/demo_2 is /data/demo_2. */
    return *name == '/' && strchr(glob, '/') && matches(glob, name + 1);
}

bool cmg_is_selected(const cmg_input *input, const char *path) {
    for (int i = 0; i < input->episode_glob_count; i++)
        if (cmg_episode_matches(input->episodes[i], path))
            return true;
    return input->episode_glob_count == 0;
}

bool cmg_walk_input(const cmg_input *input, hid_t file, cmg_visitor *visit, void *context,
                    cmg_error *error) {
    if (input->only_episode)
        return cmg_visit_group(file, input->only_episode, visit, context, error);
    if (input->dataset && input->dataset[0] == '/')
        return cmg_visit_group(file, "/", visit, context, error);
    return cmg_walk(file, visit, context, error);
}

static bool stands_at(const double *values, cmg_quaternion_order order, const cmg_pose *pose) {
    bool placed = true, same = true, opposite = true;
    for (int i = 0; i < 3; i++)
        placed = placed && fabs(values[i] - pose->position[i]) <= step_tolerance;
    for (int i = 0; i < 4; i++) {
        double value = values[cmg_quaternion_index(order, i) + 3];
        same = same && fabs(value - pose->quaternion[i]) <= step_tolerance;
        opposite = opposite && fabs(value + pose->quaternion[i]) <= step_tolerance;
    }
    return placed && (same || opposite);
}

bool cmg_looks_like_step(const cmg_array *array, cmg_quaternion_order order, bool *like,
                         cmg_error *error) {
    *like = cmg_is_step_qpos(array);
    if (*like || array->rows == 0 || !cmg_holds_poses(array, STEP_BODIES))
        return true;
    /* The first rows may be invalid. */
    double values[STEP_ROWS_TRIED][STEP_BODIES][CMG_POSE_VALUES];
    int64_t rows = array->rows < STEP_ROWS_TRIED ? array->rows : STEP_ROWS_TRIED;
    cmg_scene *step = cmg_scene_step(error);
    bool ok = step && cmg_array_read(array, 0, rows, H5T_NATIVE_DOUBLE, values, error);
    for (int64_t row = 0; ok && !*like && row < rows; row++) {
        *like = true;
        for (int body = 0; body < STEP_BODIES; body++)
            if (step->bodies[body].fixed)
                *like = *like && stands_at(values[row][body], order, &step->bodies[body].pose);
    }
    cmg_scene_free(step);
    return ok;
}

void cmg_scene_choice_free(cmg_scene_choice *choice) {
    free(choice->text);
    free(choice->origin);
    free(choice->directory);
    *choice = (cmg_scene_choice){0};
}

static bool choose(cmg_scene_choice *choice, cmg_scene_kind kind, const char *text,
                   const char *origin, const char *beside, cmg_error *error) {
    cmg_scene_choice_free(choice);
    *choice = (cmg_scene_choice){.kind = kind,
                                 .text = cmg_format(error, "%s", text),
                                 .origin = cmg_format(error, "%s", origin),
                                 .directory = cmg_path_directory(beside, error)};
    return choice->text && choice->origin && choice->directory;
}

static bool choose_step(cmg_scene_choice *choice, cmg_scene_kind kind, cmg_error *error) {
    return choose(choice, kind, cmg_built_in_scene("step"), "the built-in scene step", "", error);
}

static bool choose_given(const cmg_input *input, const char *first_shard, cmg_scene_choice *choice,
                         cmg_error *error) {
    const char *path = input->scene;
    if (input->scene_text)
        return choose(choice, CMG_SCENE_GIVEN, input->scene_text, path ? path : "the stored scene",
                      path ? path : first_shard, error);
    if (strcmp(path, "step") == 0)
        return choose_step(choice, CMG_SCENE_GIVEN, error);
    char *text = cmg_read_text_file(path, CMG_MAX_SCENE_BYTES, error);
    bool ok = text && choose(choice, CMG_SCENE_GIVEN, text, path, path, error);
    free(text);
    return ok;
}

static bool check_is_scene(const char *text, const char *origin, cmg_error *error) {
    return strpbrk(text, "{<") || strcmp(text, "step") == 0 ||
           cmg_fail(error, "%s is \"%.80s\", not the text of a scene; give one with --scene",
                    origin, text);
}

/* The attribute is read first, and must not hide a dataset that says otherwise. */
static bool check_only_scene(hid_t file, const char *text, const char *path, cmg_error *error) {
    cmg_error not_text;
    char *other = NULL;
    bool differs = H5Aexists(file, "scene") > 0 &&
                   cmg_h5_text(file, "/scene", path, &other, &not_text) && other &&
                   strcmp(other, text) != 0;
    free(other);
    return !differs || cmg_fail(error,
                                "%s has both an attribute and a dataset scene, which differ; "
                                "remove one, or give --scene",
                                path);
}

bool cmg_embedded_scene(hid_t file, const char *path, cmg_scene_choice *choice, cmg_error *error) {
    char *text = NULL;
    char *origin = cmg_format(error, "the %s scene of %s",
                              H5Aexists(file, "scene") > 0 ? "attribute" : "dataset", path);
    bool ok = origin && cmg_h5_text(file, "scene", origin, &text, error);
    if (ok && text)
        ok = check_is_scene(text, origin, error) && check_only_scene(file, text, path, error) &&
             choose(choice, CMG_SCENE_EMBEDDED,
                    strcmp(text, "step") == 0 ? cmg_built_in_scene("step") : text, origin, path,
                    error);
    free(text);
    free(origin);
    return ok;
}

typedef struct {
    const cmg_input *input;
    const char *path;
    cmg_scene_choice *choice;
    bool saw_shard, left_out;
    bool has_fault;
    cmg_error fault; /* the first broken link, which may be why no scene is found */
} search;

static bool try_step(search *state, const cmg_group *group, cmg_error *error) {
    const char *usual[] = {"pose", "poses", "qpos", NULL};
    const char *given[] = {state->input->dataset, NULL};
    for (const char **name = given[0] ? given : usual; *name; name++) {
        const char *path = cmg_relative_name(*name);
        if (cmg_group_find(group, path).kind != CMG_OBJECT_DATASET)
            continue;
        cmg_array array;
        bool like = false;
        bool ok = cmg_array_open(group->id, path, state->path, &array, NULL, error) &&
                  cmg_looks_like_step(&array, state->input->quaternion, &like, error);
        like = like && (given[0] || cmg_is_step_qpos(&array) == (strcmp(path, "qpos") == 0));
        cmg_array_close(&array);
        return ok && (!like || choose_step(state->choice, CMG_SCENE_ASSUMED, error));
    }
    return true;
}

static bool try_group(void *context, const cmg_group *group, cmg_walk_step *step,
                      cmg_error *error) {
    search *state = context;
    for (size_t i = 0; i < group->member_count && !state->has_fault; i++)
        if (group->members[i].object.kind == CMG_OBJECT_BROKEN)
            state->has_fault = !cmg_fail_link(group->id, group->members[i].name, &state->fault);
    /* Whichever episodes are kept, a model in any says what kind of file this is. */
    bool ok = true;
    if (cmg_has_model(group))
        ok = choose(state->choice, CMG_SCENE_MODELS, "", "each episode's model_file", "", error);
    else if (cmg_is_selected(state->input, group->path))
        ok = try_step(state, group, error);
    else
        state->left_out = true;
    if (state->choice->text)
        *step = CMG_WALK_STOP;
    return ok;
}

static bool try_shard(search *state, cmg_error *error) {
    hid_t file;
    if (!cmg_shard_open(state->path, &file, error))
        return false;
    if (file < 0)
        return true;
    state->saw_shard = true;
    bool ok = cmg_embedded_scene(file, state->path, state->choice, error) &&
              (state->choice->text || cmg_walk_input(state->input, file, try_group, state, error));
    cmg_h5_close(file);
    return ok;
}

bool cmg_choose_scene(const cmg_input *input, const cmg_strings *paths, cmg_scene_choice *choice,
                      cmg_error *error) {
    if (input->scene || input->scene_text)
        return choose_given(input, paths->items[0], choice, error);
    search state = {.input = input, .choice = choice};
    const char *first = NULL;
    for (size_t i = 0; i < paths->count && !choice->text; i++) {
        state.path = paths->items[i];
        if (!try_shard(&state, error))
            return false;
        first = first || !state.saw_shard ? first : state.path;
    }
    if (choice->text)
        return true;
    /* Any scene will do for the scan to find that there are only label files. */
    if (!first)
        return choose_step(choice, CMG_SCENE_GIVEN, error);
    if (state.has_fault) {
        *error = state.fault;
        return false;
    }
    choice->absent = true;
    return cmg_fail(error,
                    "%s holds no scene, and no poses of the built-in scene step%s; give one with "
                    "--scene FILE (JSON or MJCF), or start one with: cmg-batch inspect INPUT "
                    "--write-scene scene.json",
                    first, state.left_out ? " in a group that --episodes matches" : "");
}
