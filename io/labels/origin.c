#include "io/labels/origin.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/episode_scene.h"
#include "io/files.h"
#include "io/scene/load.h"

static bool locate_all(const cmg_label_file *file, const cmg_strings *stored, cmg_strings *paths,
                       cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < stored->count; i++) {
        char *path = cmg_label_file_locate(file, stored->items[i], error);
        /* Whether a directory that is gone matters shows when a mesh is looked for. */
        ok = path && (!cmg_path_exists(path) || cmg_strings_copy(paths, path, error));
        free(path);
    }
    return ok;
}

/* Format 1 chose a model's pairs by another rule, skipped what was missing, and took some rows for
 * the step scene's without being told. */
static bool recall_format_1(const cmg_label_header *header, cmg_origin *origin, cmg_error *error) {
    cmg_input *input = &origin->input;
    input->skip_missing = input->no_batch = true;
    if (!header->scene_option && !header->has_model)
        input->scene_text = origin->scene_text;
    for (size_t i = 0; header->has_model && i < 2 * header->pair.count; i++)
        if (!cmg_strings_copy(&origin->pairs, header->body.items[header->pair_body[i]], error))
            return false;
    input->catalog.exact_pairs = (const char *const *)origin->pairs.items;
    input->catalog.exact_pair_count = (int)origin->pairs.count / 2;
    return true;
}

static cmg_options catalog_options(const cmg_label_header *header) {
    return (cmg_options){header->epsilon_on,
                         header->epsilon_pen,
                         header->max_gap,
                         header->min_contact_length,
                         (const char *const *)header->pair_globs.items,
                         (int)header->pair_globs.count,
                         .no_pair_globs = (const char *const *)header->no_pair_globs.items,
                         .no_pair_glob_count = (int)header->no_pair_globs.count};
}

/* Everything but the dataset itself. */
static bool recall(const cmg_label_file *file, int64_t episode, cmg_origin *origin,
                   cmg_error *error) {
    const cmg_label_header *header = &file->header;
    *origin = (cmg_origin){
        .path = cmg_label_file_locate(file, header->episode_file.items[episode], error),
        .scene_text = cmg_label_file_scene_text(file, header->episode_scene[episode], error)};
    bool from_file = header->scene_option && !cmg_built_in_scene(header->scene_option);
    if (from_file)
        origin->scene_path = cmg_label_file_locate(file, header->scene_option, error);
    if (header->robot_option)
        origin->robot = cmg_label_file_locate(file, header->robot_option, error);
    if (!origin->path || !origin->scene_text || (from_file && !origin->scene_path) ||
        (header->robot_option && !origin->robot) ||
        !locate_all(file, &header->mesh_dirs, &origin->mesh_dirs, error))
        return false;
    origin->input = (cmg_input){
        .inputs = (const char *const *)&origin->path,
        .input_count = 1,
        .scene = from_file ? origin->scene_path : header->scene_option,
        .scene_text = from_file ? origin->scene_text : NULL,
        .dataset = header->dataset_option,
        .only_episode = header->episode_name.items[episode],
        .batch = header->batch_option,
        .no_batch = header->no_batch_option,
        .quaternion = (cmg_quaternion_order)header->quaternion_option,
        .mesh_dirs = (const char *const *)origin->mesh_dirs.items,
        .mesh_dir_count = (int)origin->mesh_dirs.count,
        .found_dirs = &header->found_dirs,
        .robot = origin->robot,
        .rate = header->rate_option,
        .skip_missing = header->skip_missing_option,
        .dense = !header->sparse,
        .sparse = header->sparse,
        .catalog = catalog_options(header),
    };
    return header->format_version > 1 || recall_format_1(header, origin, error);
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
    free(origin->robot);
    cmg_strings_free(&origin->pairs);
    cmg_strings_free(&origin->mesh_dirs);
    *origin = (cmg_origin){0};
}

cmg_scene *cmg_origin_scene(const cmg_label_file *file, int64_t episode, cmg_error *error) {
    cmg_origin origin;
    char *directory =
        recall(file, episode, &origin, error)
            ? cmg_path_directory(origin.scene_path ? origin.scene_path : origin.path, error)
            : NULL;
    cmg_scene_request request = {origin.scene_text,
                                 file->path,
                                 directory,
                                 origin.input.mesh_dirs,
                                 origin.input.mesh_dir_count,
                                 origin.input.found_dirs,
                                 origin.robot,
                                 .option_names = cmg_flag_names(&origin.input),
                                 .skip_missing = true,
                                 .breadth_first = true,
                                 .has_mocap = true};
    cmg_loaded_scene *loaded = directory ? cmg_load_scene(&request, error) : NULL;
    cmg_scene *scene = loaded ? cmg_scene_copy(loaded->scene, error) : NULL;
    cmg_loaded_scene_free(loaded);
    free(directory);
    cmg_origin_close(&origin);
    return scene;
}
