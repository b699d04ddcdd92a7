#include "io/dataset/episode_scene.h"

#include <stdlib.h>
#include <string.h>

#include "io/digest_map.h"
#include "io/files.h"
#include "io/scene/load.h"

/* One episode is opened alone only for a command that reads a label file. */
cmg_option_names cmg_flag_names(const cmg_input *input) {
    return (cmg_option_names){input->only_episode ? "CMG_MESH_PATH" : "--mesh-dir", "--robot",
                              "--skip-missing", .none = input->only_episode != NULL};
}

bool cmg_read_own_scene(const cmg_recorded_episode *episode, cmg_scene_text *scene,
                        cmg_error *error) {
    const cmg_recorder *recorder = episode->recording->recorder;
    cmg_place group = episode->group;
    *scene = (cmg_scene_text){0};
    if (!recorder->has_scene || !recorder->has_scene(episode->recording, group))
        return cmg_fail(
            error,
            "%s: episode %s has no model_file or known task, though others do; leave it "
            "out with --episodes, or give one scene for all with --scene",
            group.store->path, group.path);
    if (!recorder->read_scene(episode, scene, error))
        return false;
    if (!scene->directory)
        scene->directory = cmg_path_directory(group.store->path, error);
    return scene->directory != NULL;
}

/* The dataset holds just the values, or has them for each episode or each row. */
static bool read_dataset(const cmg_recorded_episode *episode, const char *name, double *values,
                         int count, cmg_error *error) {
    cmg_array array;
    if (!cmg_array_open(episode->group, cmg_relative_name(name), &array, NULL, error))
        return false;
    cmg_slice slice = episode->slice;
    if (slice.kind == CMG_SLICE_ENTRY && array.rank == 1 && count == 1)
        slice = (cmg_slice){CMG_SLICE_ROWS, slice.first, 1, slice.among};
    bool is_own = array.rows * array.width == count || cmg_array_select(&array, slice);
    bool is_all = array.rows * array.width == count;
    bool ok =
        is_all || (is_own && array.width == count && array.rows > 0) ||
        cmg_fail(error, "has the shape %s, but the scene needs %d %s of it%s; correct the scene",
                 cmg_shape_of(&array).text, count, count == 1 ? "number" : "numbers",
                 is_own ? "" : ", for all episodes or along the first axis of their poses") ||
        cmg_fail_array(&array, error);
    ok = ok && cmg_array_read(&array, 0, is_all ? array.rows : 1, values, error);
    cmg_array_close(&array);
    return ok;
}

static bool read_values(void *context, const char *dataset, const char *attribute, double *values,
                        int count, cmg_error *error) {
    const cmg_recorded_episode *episode = context;
    const cmg_recorder *recorder = episode->recording->recorder;
    if (dataset)
        return read_dataset(episode, dataset, values, count, error);
    bool found = cmg_store_numbers(episode->group, attribute, values, count);
    if (!found && recorder->read_values && !cmg_store_has_attribute(episode->group, attribute) &&
        !recorder->read_values(episode, attribute, values, count, &found, error))
        return false;
    return found || cmg_fail(error,
                             "%s: episode %s has no attribute %s of %d %s; store it, or correct "
                             "the scene",
                             episode->group.store->path, episode->group.path, attribute, count,
                             count == 1 ? "number" : "numbers");
}

static cmg_scene_request request_text(const cmg_input *input, const cmg_scene_text *scene) {
    return (cmg_scene_request){.text = scene->text,
                               .place = scene->place ? scene->place : scene->origin,
                               .directory = scene->directory,
                               .mesh_dirs = input->mesh_dirs,
                               .mesh_dir_count = input->mesh_dir_count,
                               .found_dirs = input->found_dirs,
                               .robot = input->robot,
                               .skip_missing = input->skip_missing,
                               .option_names = cmg_flag_names(input)};
}

bool cmg_request_scene(const cmg_input *input, const cmg_scene_text *scene,
                       const cmg_recorded_episode *episode, cmg_episode_request *asked,
                       cmg_error *error) {
    const cmg_recorder *recorder = episode->recording->recorder;
    *asked = (cmg_episode_request){.request = request_text(input, scene)};
    cmg_scene_request *request = &asked->request;
    request->breadth_first = recorder->breadth_first;
    request->episode_values = read_values;
    request->episode = (void *)episode;
    request->has_mocap = strchr(scene->text, '<') || strstr(scene->text, "\"robots\"")
                             ? cmg_store_has(episode->group, "mocap_pos") &&
                                   cmg_store_has(episode->group, "mocap_quat")
                             : false;
    if (!recorder->place_body || !cmg_is_mjcf(scene->text))
        return true;
    request->placements = &asked->placement;
    bool ok = recorder->place_body(episode, &asked->placement, error);
    request->placement_count = asked->placement.body != NULL;
    return ok;
}

/* Notes what is wanted, and gives a size of 1 or a pose at the origin. */
static bool make_up_values(void *context, const char *dataset, const char *attribute,
                           double *values, int count, cmg_error *error) {
    cmg_scene_needs *needs = context;
    for (int i = 0; i < count; i++)
        values[i] = count < 4 || i == count - 4;
    char *name = cmg_format(error, "%s", dataset ? dataset : attribute);
    if (!name || !cmg_reserve(&needs->values, &needs->value_capacity, needs->value_count + 1,
                              sizeof *needs->values, error)) {
        free(name);
        return false;
    }
    needs->values[needs->value_count++] =
        (cmg_wanted_value){dataset ? name : NULL, dataset ? NULL : name, count};
    return true;
}

bool cmg_find_needs(const cmg_input *input, const cmg_scene_text *scene, cmg_scene_needs *needs,
                    cmg_error *error) {
    cmg_digest text = cmg_text_digest(scene ? scene->text : NULL);
    if (cmg_digests_equal(text, needs->text))
        return true;
    cmg_scene_needs_free(needs);
    if (scene && !cmg_is_mjcf(scene->text)) {
        cmg_scene_request request = request_text(input, scene);
        /* The episodes will show whether these hold. */
        request.skip_missing = request.breadth_first = true;
        request.episode_values = make_up_values;
        request.episode = needs;
        needs->loaded = cmg_load_scene(&request, error);
        if (!needs->loaded)
            return false;
    }
    if (!cmg_plan_poses(needs->loaded, input->dataset, &needs->plan, error))
        return scene && cmg_fail_at(error, "%s", scene->origin);
    needs->text = text;
    return true;
}

void cmg_scene_needs_free(cmg_scene_needs *needs) {
    for (size_t i = 0; i < needs->value_count; i++) {
        free(needs->values[i].dataset);
        free(needs->values[i].attribute);
    }
    free(needs->values);
    cmg_pose_plan_free(&needs->plan);
    if (needs->loaded)
        cmg_loaded_scene_free(needs->loaded);
    *needs = (cmg_scene_needs){0};
}

cmg_digest cmg_digest_request(const cmg_scene_needs *needs, const cmg_scene_request *request) {
    cmg_digest digest = needs->text;
    bool has_robot = needs->loaded && needs->loaded->survey.has_model;
    const bool flags[] = {request->has_mocap, has_robot && request->breadth_first};
    cmg_digest_add(&digest, flags, sizeof flags);
    for (int i = 0; i < request->placement_count; i++) {
        cmg_digest_add_text(&digest, request->placements[i].body);
        cmg_digest_add_text(&digest, request->placements[i].source.dataset);
    }
    return digest;
}

bool cmg_add_episode_values(const cmg_scene_needs *needs, const cmg_scene_request *request,
                            cmg_digest *digest, cmg_error *error) {
    for (int i = 0; i < request->placement_count; i++)
        cmg_digest_add(digest, &request->placements[i].pose, sizeof(cmg_pose));
    bool ok = true;
    for (size_t i = 0; ok && i < needs->value_count; i++) {
        const cmg_wanted_value *wanted = &needs->values[i];
        double *values = cmg_allocate((size_t)wanted->count, sizeof *values, error);
        ok = values && request->episode_values(request->episode, wanted->dataset, wanted->attribute,
                                               values, wanted->count, error);
        if (ok)
            cmg_digest_add(digest, values, (size_t)wanted->count * sizeof *values);
        free(values);
    }
    return ok;
}
