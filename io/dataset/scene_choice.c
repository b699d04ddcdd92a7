#include "io/dataset/scene_choice.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/episode_filter.h"
#include "io/dataset/shards.h"
#include "io/files.h"
#include "io/recorders/no_scene.h"
#include "io/recorders/recognise.h"
#include "io/scene/load.h"
#include "io/store/walk.h"

static bool choose_given(const cmg_input *input, const char *first_shard, cmg_scene_text *scene,
                         cmg_error *error) {
    const char *path = input->scene;
    bool is_built_in = !input->scene_text && cmg_built_in_scene(path);
    scene->text = input->scene_text ? cmg_format(error, "%s", input->scene_text)
                                    : cmg_read_scene_text(path, error);
    if (!scene->text)
        return false;
    scene->origin = cmg_format(error, "%s%s", is_built_in ? "the built-in scene " : "",
                               path ? path : "the stored scene");
    scene->directory = cmg_path_directory(path ? path : first_shard, error);
    scene->path = is_built_in || input->scene_text ? NULL : cmg_format(error, "%s", path);
    return scene->origin && scene->directory;
}

/* The attribute is read first, and must not hide a dataset that says otherwise. */
static bool check_root_scene(cmg_place root, const cmg_scene_text *scene, cmg_error *error) {
    if (!strpbrk(scene->text, "{<") && !cmg_built_in_scene(scene->text))
        return cmg_fail(error, "%s is \"%.80s\", not the text of a scene; give one with --scene",
                        scene->origin, scene->text);
    cmg_error not_text;
    char *other = NULL;
    bool differs = cmg_store_has_attribute(root, "scene") &&
                   cmg_store_find(root, "scene").kind == CMG_OBJECT_DATASET &&
                   cmg_store_text(root, "/scene", "", &other, &not_text) && other &&
                   strcmp(other, scene->text) != 0;
    free(other);
    return !differs || cmg_fail(error,
                                "%s has both an attribute and a dataset scene, which differ; "
                                "remove one, or give --scene",
                                root.store->path);
}

/* It leaves the text NULL if the group has none. Below the root, `scene` may mean anything. */
static bool read_stored(cmg_place group, cmg_scene_text *scene, cmg_error *error) {
    if (!cmg_store_has(group, "scene"))
        return true;
    const char *file = group.store->path;
    const char *kind = cmg_store_has_attribute(group, "scene") ? "attribute" : "dataset";
    scene->origin = group.path[1]
                        ? cmg_format(error, "the scene of group %s in %s", group.path, file)
                        : cmg_format(error, "the %s scene of %s", kind, file);
    if (!scene->origin || !cmg_store_text(group, "scene", scene->origin, &scene->text, error))
        return scene->origin && group.path[1];
    if (scene->text && !group.path[1] && !check_root_scene(group, scene, error))
        return false;
    const char *built_in = scene->text ? cmg_built_in_scene(scene->text) : NULL;
    if (built_in) {
        free(scene->text);
        scene->text = cmg_format(error, "%s", built_in);
    }
    scene->directory = cmg_path_directory(file, error);
    return scene->directory && (!built_in || scene->text);
}

bool cmg_check_stored_scene(const cmg_scene_choice *choice, cmg_place group, bool *has_scene,
                            cmg_error *error) {
    cmg_scene_text own = {0};
    bool ok = choice->kind == CMG_SCENE_GIVEN || read_stored(group, &own, error);
    *has_scene = own.text != NULL;
    if (ok && own.text && strcmp(own.text, choice->scene.text) != 0) {
        json_t *theirs = json_loads(own.text, JSON_DECODE_INT_AS_REAL, NULL);
        json_t *chosen = json_loads(choice->scene.text, JSON_DECODE_INT_AS_REAL, NULL);
        bool is_scene = !group.path[1] || cmg_is_mjcf(own.text) ||
                        json_object_get(theirs, "bodies") || json_object_get(theirs, "robots");
        ok = !is_scene || json_equal(theirs, chosen) ||
             cmg_fail(error,
                      "%s differs from %s; label those rows apart, or give one scene for all with "
                      "--scene",
                      own.origin, choice->scene.origin);
        json_decref(theirs);
        json_decref(chosen);
    }
    cmg_scene_text_free(&own);
    return ok;
}

typedef struct {
    const cmg_input *input;
    cmg_scene_choice *choice;
    cmg_recording_stack recordings;
    bool has_fault;
    cmg_error fault; /* the first broken link, which may be why no scene is found */
    cmg_no_scene why;
    const char *explained; /* the shard that `why` is about */
} search;

static bool try_group(void *context, const cmg_group *group, cmg_walk_step *step,
                      cmg_error *error) {
    search *state = context;
    const cmg_recording *recording = cmg_enter_group(&state->recordings, group);
    const cmg_recorder *recorder = recording->recorder;
    for (size_t i = 0; i < group->members.count && !state->has_fault; i++)
        if (group->members.items[i].object.kind == CMG_OBJECT_BROKEN)
            state->has_fault =
                !cmg_fail_link(group->place, group->members.items[i].name, &state->fault);
    cmg_explain_no_scene(recording, group->place, &state->why);
    if (group->on_the_way || !recorder->has_scene ||
        (recorder->has_one_scene && !cmg_is_selected(state->input, group->place.path)) ||
        !recorder->has_scene(recording, group->place))
        return true;
    *step = CMG_WALK_STOP;
    cmg_scene_text *scene = &state->choice->scene;
    state->choice->kind = recorder->has_one_scene ? CMG_SCENE_RECOGNISED : CMG_SCENE_OWN;
    scene->directory = cmg_format(error, ".");
    if (recorder->has_one_scene)
        return scene->directory &&
               recorder->read_scene(&(cmg_recorded_episode){group->place, {0}, recording}, scene,
                                    error);
    scene->text = cmg_allocate(1, 1, error);
    scene->origin = cmg_format(error, "the episodes' own scenes");
    return scene->directory && scene->text && scene->origin;
}

/* Only where there is no scene does every broken link matter. */
static bool try_groups(search *state, cmg_store *store, const char *only, cmg_error *error) {
    bool had_fault = state->has_fault;
    if (!cmg_walk_hastily(store, only, try_group, state, error))
        return false;
    if (state->choice->scene.text || had_fault)
        return true;
    state->has_fault = false;
    return cmg_walk(store, only, try_group, state, error);
}

static bool try_shard(search *state, cmg_store *store, cmg_error *error) {
    cmg_episode_filter selection;
    state->choice->kind = CMG_SCENE_STORED;
    bool ok = cmg_episode_filter_start(&selection, state->input, store, error) &&
              read_stored((cmg_place){store, "/"}, &state->choice->scene, error) &&
              (state->choice->scene.text || try_groups(state, store, selection.only_group, error));
    cmg_leave_groups(&state->recordings);
    cmg_episode_filter_free(&selection);
    return ok;
}

bool cmg_choose_scene(const cmg_input *input, const cmg_strings *paths, cmg_scene_choice *choice,
                      cmg_error *error) {
    *choice = (cmg_scene_choice){.kind = CMG_SCENE_GIVEN};
    if (input->scene || input->scene_text)
        return choose_given(input, paths->items[0], &choice->scene, error);
    search state = {.input = input, .choice = choice};
    const char *first = NULL;
    for (size_t i = 0; i < paths->count && !choice->scene.text; i++) {
        cmg_store *store;
        bool ok = cmg_shard_open(paths->items[i], &store, error) &&
                  (!store || try_shard(&state, store, error));
        first = first || !store ? first : paths->items[i];
        if (!state.explained && *state.why.cause)
            state.explained = paths->items[i];
        cmg_store_close(store);
        if (!ok)
            return false;
    }
    if (choice->scene.text)
        return true;
    if (!first)
        return cmg_fail_label_files(paths, error);
    if (state.has_fault) {
        *error = state.fault;
        return false;
    }
    choice->absent = true;
    return cmg_fail_no_scene(state.explained ? state.explained : first, &state.why, error);
}
