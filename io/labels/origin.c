#include "io/labels/origin.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/scene/mjcf/mjcf.h"

static bool locate_all(const cmg_label_file *file, const cmg_strings *stored, cmg_strings *paths,
                       cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < stored->count; i++) {
        char *path = cmg_label_file_locate(file, stored->items[i], error);
        /* Whether a directory that is gone matters shows when a mesh is looked for. */
        ok = path && (!cmg_path_exists(path) || cmg_strings_add(paths, error, "%s", path));
        free(path);
    }
    return ok;
}

/* Everything but the dataset itself. */
static bool recall(const cmg_label_file *file, int64_t episode, cmg_origin *origin,
                   cmg_error *error) {
    const cmg_label_header *header = &file->header;
    *origin = (cmg_origin){
        .path = cmg_label_file_locate(file, header->episode_file.items[episode], error),
        .scene_text = cmg_label_file_scene_text(file, header->episode_scene[episode], error)};
    bool from_file = header->scene_option && strcmp(header->scene_option, "step") != 0;
    if (from_file)
        origin->scene_path = cmg_label_file_locate(file, header->scene_option, error);
    if (!origin->path || !origin->scene_text || (from_file && !origin->scene_path) ||
        !locate_all(file, &header->mesh_dirs, &origin->mesh_dirs, error))
        return false;
    origin->input = (cmg_input){
        .inputs = (const char *const *)&origin->path,
        .input_count = 1,
        .scene = from_file ? origin->scene_path : header->scene_option,
        .scene_text = from_file ? origin->scene_text : NULL,
        .dataset = header->dataset_option,
        .only_episode = header->episode_name.items[episode],
        .quaternion = (cmg_quaternion_order)header->quaternion_option,
        .mesh_dirs = (const char *const *)origin->mesh_dirs.items,
        .mesh_dir_count = (int)origin->mesh_dirs.count,
        .catalog = {header->epsilon_on, header->epsilon_pen, header->max_gap,
                    header->min_contact_length, (const char *const *)header->pair_globs.items,
                    (int)header->pair_globs.count, .isa = CMG_ISA_BEST},
    };
    return true;
}

bool cmg_origin_open(const cmg_label_file *file, int64_t episode, cmg_origin *origin,
                     cmg_error *error) {
    if (recall(file, episode, origin, error))
        origin->dataset = cmg_dataset_open(&origin->input, NULL, error);
    if (!origin->dataset) {
        cmg_origin_close(origin);
        return false;
    }
    cmg_stamp then = file->header.episode_stamp[episode], now = origin->dataset->shards[0].stamp;
    origin->changed = then.size != now.size || then.time != now.time;
    return true;
}

void cmg_origin_close(cmg_origin *origin) {
    if (origin->dataset)
        cmg_dataset_free(origin->dataset);
    free(origin->path);
    free(origin->scene_path);
    free(origin->scene_text);
    cmg_strings_free(&origin->mesh_dirs);
    *origin = (cmg_origin){0};
}

static cmg_scene *scene_of_model(const cmg_origin *origin, const char *place, cmg_error *error) {
    char *directory =
        cmg_path_directory(origin->scene_path ? origin->scene_path : origin->path, error);
    cmg_mjcf mjcf = {origin->scene_text, place, directory, origin->input.mesh_dirs,
                     origin->input.mesh_dir_count};
    cmg_model *model = directory ? cmg_model_load(&mjcf, error) : NULL;
    cmg_scene *scene = model ? cmg_scene_copy(cmg_model_scene(model), error) : NULL;
    if (model)
        cmg_model_free(model);
    free(directory);
    return scene;
}

static cmg_scene *scene_of_json(const char *text, const char *place, cmg_error *error) {
    cmg_scene_file parsed;
    if (!cmg_scene_file_parse(text, place, &parsed, error))
        return NULL;
    cmg_scene *scene = cmg_scene_copy(parsed.scene, error);
    cmg_scene_file_free(&parsed);
    return scene;
}

cmg_scene *cmg_origin_scene(const cmg_label_file *file, int64_t episode, cmg_error *error) {
    cmg_origin origin;
    cmg_scene *scene = NULL;
    if (recall(file, episode, &origin, error))
        scene = cmg_is_mjcf(origin.scene_text)
                    ? scene_of_model(&origin, file->path, error)
                    : scene_of_json(origin.scene_text, file->path, error);
    cmg_origin_close(&origin);
    return scene;
}
