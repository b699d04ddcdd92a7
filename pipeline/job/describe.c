#include "pipeline/job/describe.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/files.h"
#include "io/scene/step.h"
#include "io/versions.h"

/* ---- The name ---- */

static char *stem_of(const char *input, cmg_error *error) {
    char *stem = cmg_format(error, "%s", input);
    if (!stem)
        return NULL;
    struct stat status;
    if (stat(input, &status) != 0 || !S_ISDIR(status.st_mode)) {
        char *ending = strrchr(stem, '.');
        if (ending && (strcasecmp(ending, ".h5") == 0 || strcasecmp(ending, ".hdf5") == 0 ||
                       strcasecmp(ending, ".npz") == 0))
            *ending = '\0';
        return stem;
    }
    size_t length = strlen(stem);
    while (length > 1 && stem[length - 1] == '/')
        stem[--length] = '\0';
    if (stem[length - 1] != '.')
        return stem;
    /* "." and ".." have their names further up. */
    char *absolute = cmg_path_absolute(stem, error);
    free(stem);
    return absolute;
}

/* The one input, not counting label files that a wildcard swept up; or NULL. */
static const char *sole_input(const cmg_input *input, const cmg_dataset *dataset) {
    if (input->input_count == 1)
        return input->inputs[0][0] == '@' ? NULL : input->inputs[0];
    for (int i = 0; dataset->shard_count == 1 && i < input->input_count; i++)
        if (cmg_same_file(input->inputs[i], dataset->shards[0].path))
            return input->inputs[i];
    return NULL;
}

char *cmg_output_name(const cmg_arguments *arguments, const cmg_dataset *dataset,
                      cmg_error *error) {
    if (arguments->output)
        return cmg_format(error, "%s", arguments->output);
    const char *input = sole_input(&arguments->input, dataset);
    char *stem = input ? stem_of(input, error) : cmg_format(error, "labels");
    char *name = NULL;
    if (stem && arguments->part_count > 0)
        name = cmg_format(error, "%s.part-%lld-of-%lld.cmg.h5", stem, (long long)arguments->part,
                          (long long)arguments->part_count);
    else if (stem)
        name = cmg_format(error, "%s.cmg.h5", stem);
    free(stem);
    return name;
}

char *cmg_output_directory(const char *output, cmg_error *error) {
    char *absolute = cmg_path_absolute(output, error);
    char *directory = absolute ? cmg_path_directory(absolute, error) : NULL;
    free(absolute);
    return directory;
}

/* ---- The catalog ---- */

static bool add_templates(const cmg_catalog *catalog, int pair, cmg_label_header *header,
                          cmg_error *error) {
    const cmg_catalog_pair *entry = &catalog->pairs[pair];
    header->pair_body[2 * (size_t)pair] = entry->a;
    header->pair_body[2 * (size_t)pair + 1] = entry->b;
    bool ok = cmg_strings_copy(&header->pair, cmg_pair_name(catalog, pair), error);
    for (int id = entry->first_template; ok && id < entry->first_template + entry->template_count;
         id++) {
        header->template_pair[id] = pair;
        ok = cmg_strings_copy(&header->template_name, cmg_template_name(catalog, id), error);
        for (int side = 0; ok && side < 2; side++)
            ok = cmg_strings_copy(&header->template_feature,
                                  cmg_template_feature(catalog, pair, id, side), error);
    }
    return ok;
}

static bool add_catalog(const cmg_catalog *catalog, cmg_label_header *header, cmg_error *error) {
    const cmg_scene *scene = catalog->scene;
    header->template_pair = cmg_allocate((size_t)catalog->template_count, sizeof(int32_t), error);
    header->pair_body = cmg_allocate((size_t)catalog->pair_count, sizeof(int32_t[2]), error);
    header->shape_body = cmg_allocate((size_t)scene->shape_count, sizeof(int32_t), error);
    bool ok = header->template_pair && header->pair_body && header->shape_body;
    for (int pair = 0; ok && pair < catalog->pair_count; pair++)
        ok = add_templates(catalog, pair, header, error);
    for (int i = 0; ok && i < scene->body_count; i++) {
        const cmg_body *body = &scene->bodies[i];
        ok = cmg_strings_copy(&header->body, body->name, error) &&
             cmg_strings_copy(&header->body_hand, body->hand ? body->hand : "", error) &&
             cmg_strings_copy(&header->body_object, body->object ? body->object : "", error);
    }
    for (int i = 0; ok && cmg_has_lists(header) && i < scene->shape_count; i++) {
        header->shape_body[i] = catalog->shapes[i].body;
        ok = cmg_strings_add(&header->shape, error, "%s:%s",
                             scene->bodies[header->shape_body[i]].name, scene->shapes[i].name);
    }
    return ok;
}

/* A row's work if the scene's two largest hulls lie deep in one another. */
static int64_t effort_of_hulls(const cmg_scene *scene) {
    int64_t most = 0, second = 0;
    for (int i = 0; i < scene->shape_count; i++) {
        int64_t count = scene->shapes[i].type == CMG_CONVEX ? scene->shapes[i].vertex_count : 0;
        second = count > most ? most : count > second ? count : second;
        most = count > most ? count : most;
    }
    return 8 * second;
}

/* A block is the unit of work, of checksums and of resuming. Big ones write fastest, but a block
 * has to fit in memory and take well under a second, and a small dataset still needs enough of them
 * to go round. Nothing here may depend on the ranks or threads, which change between runs. */
static int64_t choose_block_rows(const cmg_catalog *catalog, int64_t total_rows) {
    enum { MOST = 16384, SMALL = 64, FEWEST = 16, BYTES = 5 << 19, EFFORT = 1 << 23, SLOW = 64 };
    int64_t row_bytes = 5 * (int64_t)catalog->template_count + 4 * (int64_t)catalog->pair_count;
    /* Without listed pairs, each shape is taken to be near a few others. */
    int64_t effort = catalog->sparse ? 16 * (int64_t)catalog->scene->shape_count : 0;
    for (int i = 0; i < catalog->shape_pair_count; i++) {
        const cmg_shape *shapes = catalog->scene->shapes;
        cmg_shape_pair pair = catalog->shape_pairs[i];
        effort +=
            shapes[pair.a].type >= CMG_CAPSULE || shapes[pair.b].type >= CMG_CAPSULE ? SLOW : 1;
    }
    int64_t hulls = effort_of_hulls(catalog->scene);
    effort = hulls > effort ? hulls : effort;
    int64_t rows = MOST;
    while (rows > SMALL && rows * 16 > total_rows)
        rows /= 2;
    while (rows > FEWEST && (rows * row_bytes > BYTES || rows * effort > EFFORT))
        rows /= 2;
    return rows;
}

/* ---- Rows and episodes ---- */

static char *stored_path(const char *directory, const char *path, cmg_error *error) {
    char *absolute = cmg_path_absolute(path, error);
    char *stored = absolute ? cmg_path_between(directory, absolute, error) : NULL;
    free(absolute);
    return stored;
}

static bool add_episodes(const cmg_dataset *dataset, const char *directory,
                         cmg_label_header *header, cmg_error *error) {
    const int64_t *offset = dataset->episode_offset;
    int64_t start = dataset->first_row, stop = dataset->end_row;
    int64_t first = dataset->first_episode, end = dataset->end_episode;
    size_t count = (size_t)(end - first);
    header->episode_count = count;
    header->first_episode = first;
    header->first_episode_row = start - offset[first];
    header->episode_offset = cmg_allocate(count + 1, sizeof(int64_t), error);
    header->episode_scene = cmg_allocate(count, sizeof(int32_t), error);
    header->episode_stamp = cmg_allocate(count, sizeof(cmg_stamp), error);
    bool ok = header->episode_offset && header->episode_scene && header->episode_stamp;
    char *file = NULL;
    for (size_t i = 0; ok && i < count; i++) {
        const cmg_episode *episode = &dataset->episodes[first + (int64_t)i];
        int64_t edge = offset[first + (int64_t)i + 1];
        header->episode_offset[i + 1] = (edge < stop ? edge : stop) - start;
        header->episode_scene[i] = episode->scene;
        header->episode_stamp[i] = dataset->shards[episode->shard].stamp;
        if (i == 0 || episode->shard != episode[-1].shard) {
            free(file);
            file = stored_path(directory, dataset->shards[episode->shard].path, error);
        }
        ok = file && cmg_strings_copy(&header->episode_file, file, error) &&
             cmg_strings_copy(&header->episode_name, episode->name, error);
    }
    free(file);
    return ok;
}

/* ---- Settings ---- */

static bool copy_text(const char *text, char **copy, cmg_error *error) {
    *copy = text ? cmg_format(error, "%s", text) : NULL;
    return !text || *copy;
}

static bool add_options(const cmg_input *input, const char *directory, cmg_label_header *header,
                        cmg_error *error) {
    header->quaternion_option = input->quaternion;
    header->rate_option = input->rate;
    header->batch_option = input->batch;
    header->no_batch_option = input->no_batch;
    header->skip_missing_option = input->skip_missing;
    header->robot_option = input->robot ? stored_path(directory, input->robot, error) : NULL;
    bool ok = (!input->robot || header->robot_option) &&
              copy_text(input->dataset, &header->dataset_option, error);
    if (input->scene && !cmg_built_in_scene(input->scene)) {
        char *path = stored_path(directory, input->scene, error);
        /* The prefix tells a file named step from the built-in scene. */
        header->scene_option =
            path ? cmg_format(error, "%s%s", cmg_built_in_scene(path) ? "./" : "", path) : NULL;
        free(path);
        ok = ok && header->scene_option;
    } else {
        ok = ok && copy_text(input->scene, &header->scene_option, error);
    }
    for (int i = 0; ok && i < input->mesh_dir_count; i++) {
        char *path = stored_path(directory, input->mesh_dirs[i], error);
        ok = path && cmg_strings_copy(&header->mesh_dirs, path, error);
        free(path);
    }
    for (int i = 0; ok && i < input->catalog.pair_glob_count; i++)
        ok = cmg_strings_copy(&header->pair_globs, input->catalog.pair_globs[i], error);
    for (int i = 0; ok && i < input->catalog.no_pair_glob_count; i++)
        ok = cmg_strings_copy(&header->no_pair_globs, input->catalog.no_pair_globs[i], error);
    return ok;
}

static bool is_mesh_dir(const cmg_input *input, const char *folder) {
    for (int i = 0; i < input->mesh_dir_count; i++)
        if (strcmp(input->mesh_dirs[i], folder) == 0)
            return true;
    return false;
}

/* Later commands may run without the environment that named these. They belong to the machine, and
 * stay where they are when a dataset moves. */
static bool add_found_dirs(const cmg_input *input, const cmg_strings *folders,
                           cmg_label_header *header, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < folders->count; i++) {
        if (is_mesh_dir(input, folders->items[i]))
            continue;
        char *path = realpath(folders->items[i], NULL);
        ok = !path || cmg_strings_copy(&header->found_dirs, path, error);
        free(path);
    }
    return ok;
}

/* An HDF5 attribute has room for about 4,000 strings. */
bool cmg_list_skipped(cmg_label_header *header, const char *line, cmg_error *error) {
    enum { MOST = 3000 };
    cmg_strings *skipped = &header->skipped;
    return skipped->count > MOST || cmg_strings_find(skipped, line) >= 0 ||
           cmg_strings_copy(skipped, skipped->count < MOST ? line : "and more", error);
}

static void digest_list(cmg_digest *digest, const cmg_strings *list) {
    for (size_t i = 0; i < list->count; i++)
        cmg_digest_add_text(digest, list->items[i]);
    cmg_digest_add_text(digest, NULL);
}

static cmg_digest fingerprint_of(const cmg_arguments *arguments, const cmg_dataset *dataset,
                                 const cmg_label_header *header) {
    cmg_digest digest = dataset->fingerprint;
    const double numbers[] = {header->epsilon_on, header->epsilon_pen, header->max_gap,
                              header->min_contact_length, header->slip};
    cmg_digest_add(&digest, numbers, sizeof numbers);
    cmg_digest_add(&digest, header->has, sizeof header->has);
    cmg_digest_add(&digest, &arguments->input.strict, sizeof(bool));
    cmg_digest_add(&digest, &header->build, sizeof header->build);
    digest_list(&digest, &header->template_name);
    if (header->sparse) {
        digest_list(&digest, &header->pair_globs);
        digest_list(&digest, &header->no_pair_globs);
    }
    return digest;
}

bool cmg_stores_touches(const cmg_arguments *arguments, const cmg_dataset *dataset) {
    return arguments->touches || (dataset->has_model && !arguments->no_touches);
}

static void choose_tensors(const cmg_arguments *arguments, const cmg_dataset *dataset, bool *has) {
    bool touches = cmg_stores_touches(arguments, dataset);
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++) {
        cmg_list list = cmg_list_of(tensor);
        has[tensor] =
            !(CMG_TENSORS[tensor].needs & (dataset->sparse ? CMG_IF_DENSE : CMG_IF_SPARSE)) &&
            (list != CMG_LIST_CANDIDATES || arguments->candidates) &&
            (touches || (list != CMG_LIST_TOUCHES && list != CMG_LIST_HEIGHTS));
    }
    has[CMG_TIME] = dataset->has_time;
    has[dataset->sparse ? CMG_NEAR_GAP : CMG_GAP] = !arguments->no_gap;
    has[dataset->sparse ? CMG_NEAR_CONTACT : CMG_CONTACT] = arguments->contacts;
}

bool cmg_describe_labels(const cmg_arguments *arguments, const cmg_dataset *dataset,
                         const char *output, cmg_label_header *header, cmg_error *error) {
    const cmg_catalog *catalog = dataset->catalog;
    *header = (cmg_label_header){
        .epsilon_on = catalog->epsilon_on,
        .epsilon_pen = catalog->epsilon_pen,
        .max_gap =
            dataset->sparse ? catalog->max_gap : cmg_round_up(arguments->input.catalog.max_gap),
        .min_contact_length = catalog->min_contact_length,
        .slip = arguments->slip,
        .rate = dataset->rate,
        .format_version = CMG_FORMAT_VERSION,
        .sparse = dataset->sparse,
        .has_model = dataset->has_model,
        .row_count = dataset->end_row - dataset->first_row,
        .block_rows = choose_block_rows(catalog, dataset->row_count),
        .scene_count = dataset->scene_count,
        .assets = dataset->assets,
        .build = cmg_build_identity().words[0],
        .part = arguments->part,
        .part_count = arguments->part_count,
        .first_row = dataset->first_row,
        .total_rows = dataset->row_count,
    };
    choose_tensors(arguments, dataset, header->has);
    char *directory = cmg_output_directory(output, error);
    bool ok = directory && copy_text(arguments->command_line, &header->command, error) &&
              copy_text(CMG_VERSION, &header->version, error) &&
              (dataset->sparse || add_catalog(catalog, header, error)) &&
              add_episodes(dataset, directory, header, error) && cmg_plan_blocks(header, error) &&
              add_options(&arguments->input, directory, header, error) &&
              add_found_dirs(&arguments->input, &dataset->folders, header, error);
    for (size_t i = 0; ok && i < dataset->skipped.count; i++)
        ok = cmg_list_skipped(header, dataset->skipped.items[i], error);
    free(directory);
    header->fingerprint = fingerprint_of(arguments, dataset, header);
    return ok;
}
