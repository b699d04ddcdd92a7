#include "io/dataset/same_scene.h"

#include <stdlib.h>
#include <string.h>

#include "io/scene/mjcf/mjcf.h"

static bool fail_differs(const cmg_dataset_state *state, const char *origin, cmg_error *error) {
    return cmg_fail(error,
                    "%s differs from %s; label those rows apart, or give one scene for all with "
                    "--scene",
                    origin, state->choice.origin);
}

/* It fails if the text is not a scene. */
static bool compare(const cmg_dataset_state *state, const char *text, const char *origin,
                    bool *same, cmg_error *error) {
    *same = strcmp(text, state->choice.text) == 0;
    if (*same || cmg_is_mjcf(text))
        return true;
    cmg_scene_file other;
    if (!cmg_scene_file_parse(text, origin, &other, error))
        return false;
    *same = state->plan.form != CMG_FORM_MODEL && cmg_scene_files_equal(&state->plan.file, &other);
    cmg_scene_file_free(&other);
    return true;
}

bool cmg_check_root_scene(const cmg_dataset_state *state, hid_t file, const char *path,
                          bool *has_scene, cmg_error *error) {
    cmg_scene_choice own = {0};
    bool same = true;
    bool ok = state->choice.kind == CMG_SCENE_GIVEN ||
              (cmg_embedded_scene(file, path, &own, error) &&
               (!own.text || compare(state, own.text, own.origin, &same, error)) &&
               (same || fail_differs(state, own.origin, error)));
    *has_scene = own.text != NULL;
    cmg_scene_choice_free(&own);
    return ok;
}

static bool check_group(const cmg_dataset_state *state, const cmg_group *group, const char *path,
                        cmg_error *error) {
    cmg_error ignored;
    char *text = NULL;
    bool same = true;
    bool is_scene = cmg_h5_text(group->id, "scene", path, &text, &ignored) && text &&
                    compare(state, text, path, &same, &ignored);
    free(text);
    if (!is_scene || same)
        return true;
    char *origin = cmg_format(error, "the scene of group %s in %s", group->path, path);
    if (origin)
        fail_differs(state, origin, error);
    free(origin);
    return false;
}

bool cmg_check_group_scenes(const cmg_dataset_state *state, const cmg_group *episode,
                            const char *path, cmg_error *error) {
    if (state->choice.kind == CMG_SCENE_GIVEN || state->choice.kind == CMG_SCENE_MODELS)
        return true;
    for (const cmg_group *group = episode; group->parent; group = group->parent)
        if (!check_group(state, group, path, error))
            return false;
    return true;
}

bool cmg_check_linked_scene(const cmg_dataset_state *state, const char *path, cmg_error *error) {
    if (state->choice.kind != CMG_SCENE_ASSUMED)
        return true;
    cmg_error raw_values;
    hid_t file = cmg_h5_open(path, &raw_values);
    bool has_scene;
    bool ok = file < 0 || cmg_check_root_scene(state, file, path, &has_scene, error);
    cmg_h5_close(file);
    return ok;
}
