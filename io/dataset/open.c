#include "io/dataset/dataset.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/gather.h"
#include "io/dataset/scan.h"
#include "io/dataset/scenes.h"
#include "io/dataset/shards.h"
#include "io/dataset/widths.h"

static bool share(const cmg_exchange *exchange, bool ok, const cmg_bytes *mine, cmg_bytes *all,
                  cmg_error *error) {
    if (exchange)
        return exchange->share(exchange->context, ok, mine, all, error);
    return ok && cmg_bytes_add(all, mine->data, mine->size, error);
}

static bool pack_text(cmg_bytes *bytes, const char *text, cmg_error *error) {
    return cmg_bytes_add(bytes, text, strlen(text) + 1, error);
}

/* Each list ends with an empty text. */
static bool pack_list(cmg_bytes *bytes, const cmg_strings *list, cmg_error *error) {
    for (size_t i = 0; i < list->count; i++)
        if (!pack_text(bytes, list->items[i], error))
            return false;
    return pack_text(bytes, "", error);
}

static const char *unpack_text(const char **at) {
    const char *text = *at;
    *at += strlen(text) + 1;
    return text;
}

static bool unpack_list(const char **at, cmg_strings *list, cmg_error *error) {
    for (const char *text = unpack_text(at); *text; text = unpack_text(at))
        if (!cmg_strings_copy(list, text, error))
            return false;
    return true;
}

/* A mistyped one would only show as missing meshes. Those that a label file recalls may be gone. */
static bool check_mesh_dirs(const cmg_input *input, cmg_error *error) {
    for (int i = 0; !input->only_episode && i < input->mesh_dir_count; i++)
        if (!cmg_is_directory(input->mesh_dirs[i]))
            return cmg_fail(error, "--mesh-dir %s is not a directory; check the path",
                            input->mesh_dirs[i]);
    return true;
}

/* One rank lists the inputs and reads the scene, so that all see the same, even from a pipe. */
static bool pack_start(const cmg_input *input, cmg_bytes *bytes, cmg_error *error) {
    cmg_listing listing = {0};
    cmg_scene_choice choice = {0};
    const cmg_scene_text *scene = &choice.scene;
    bool ok = check_mesh_dirs(input, error) && cmg_list_shards(input, &listing, error) &&
              cmg_choose_scene(input, &listing.paths, &choice, error) &&
              (!scene->path || cmg_strings_copy(&listing.lists, scene->path, error)) &&
              cmg_bytes_add(bytes, &choice.kind, sizeof choice.kind, error) &&
              pack_text(bytes, scene->text, error) && pack_text(bytes, scene->origin, error) &&
              pack_text(bytes, scene->directory, error) &&
              pack_list(bytes, &listing.paths, error) && pack_list(bytes, &listing.lists, error) &&
              pack_list(bytes, &listing.notices, error);
    cmg_scene_text_free(&choice.scene);
    cmg_listing_free(&listing);
    return ok;
}

static bool unpack_start(const cmg_bytes *bytes, cmg_dataset *dataset, cmg_error *error) {
    cmg_dataset_state *state = dataset->state;
    cmg_scene_text *scene = &state->choice.scene;
    memcpy(&state->choice.kind, bytes->data, sizeof state->choice.kind);
    const char *at = bytes->data + sizeof state->choice.kind;
    scene->text = cmg_format(error, "%s", unpack_text(&at));
    scene->origin = cmg_format(error, "%s", unpack_text(&at));
    scene->directory = cmg_format(error, "%s", unpack_text(&at));
    return scene->text && scene->origin && scene->directory &&
           unpack_list(&at, &state->paths, error) && unpack_list(&at, &dataset->files, error) &&
           unpack_list(&at, &dataset->notices, error) &&
           cmg_find_needs(state->input, state->choice.kind == CMG_SCENE_OWN ? NULL : scene,
                          &state->needs, error);
}

/* Scans if `ok`, and pools the findings. Every rank gets the same answer. */
static bool scan(cmg_dataset *dataset, const cmg_exchange *exchange, bool ok, cmg_scan_scope scope,
                 cmg_error *error) {
    cmg_findings findings = {0};
    ok = ok && cmg_scan(dataset->state, scope, exchange ? exchange->rank : 0,
                        exchange ? exchange->size : 1, &findings, error);
    ok = share(exchange, ok, &findings.bytes, &dataset->state->pooled, error);
    cmg_findings_free(&findings);
    return ok;
}

/* Every part has the files of the first scene in its fingerprint, and the others in its assets. */
static bool index_scenes(cmg_dataset *dataset, cmg_error *error) {
    cmg_dataset_state *state = dataset->state;
    state->scene_episode = cmg_allocate((size_t)dataset->scene_count, sizeof(int64_t), error);
    for (int32_t scene = 0; state->scene_episode && scene < dataset->scene_count; scene++)
        state->scene_episode[scene] = -1;
    for (int64_t i = dataset->episode_count - 1; state->scene_episode && i >= 0; i--) {
        const cmg_found_episode *found = state->episodes[i];
        if (found && cmg_scene_counts(state, found))
            state->scene_episode[dataset->episodes[i].scene] = i;
        if (i >= dataset->first_episode && i < dataset->end_episode && found &&
            dataset->episode_offset[i] >= dataset->first_row)
            dataset->assets += found->assets;
    }
    const int64_t reading[] = {(int64_t)state->episodes[state->lead]->assets,
                               state->input->quaternion, state->input->skip_missing};
    cmg_digest_add(&dataset->fingerprint, reading, sizeof reading);
    cmg_digest_add(&dataset->fingerprint, &state->input->rate, sizeof(double));
    cmg_digest_add_text(&dataset->fingerprint, state->input->dataset);
    return state->scene_episode != NULL;
}

static bool explain_storage(cmg_dataset *dataset, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    if (state->input->sparse || state->input->dense)
        dataset->storage_reason =
            cmg_format(error, "as --%s says", dataset->sparse ? "sparse" : "dense");
    else if (state->other_outline >= 0)
        dataset->storage_reason = cmg_format(error, "as the episodes' bodies differ");
    else if (dataset->sparse)
        dataset->storage_reason = cmg_format(error, "as the scene has over %s templates",
                                             cmg_count_text(CMG_AUTO_DENSE_TEMPLATES).text);
    else
        return true;
    return dataset->storage_reason != NULL;
}

/* The first scene is never released, as its catalog is the dataset's. A dense run also tries the
 * first that may not go with it. */
static bool load_first_scene(cmg_dataset *dataset, cmg_error *error) {
    cmg_dataset_state *state = dataset->state;
    cmg_open_shard shard = {0};
    const cmg_ready_scene *first = state->first_scene =
        cmg_acquire_scene(dataset, &shard, state->lead, error);
    const cmg_ready_scene *other = NULL;
    bool ok = first != NULL;
    if (ok) {
        dataset->catalog = first->catalog;
        dataset->sparse = first->catalog->sparse;
        dataset->has_model = first->loaded->survey.has_model;
        dataset->is_task = state->episodes[state->lead]->is_task;
        dataset->scene_origin = first->origin;
        dataset->layout = (char *)state->episodes[state->lead]->recorder;
    }
    if (ok && !dataset->sparse && state->other_outline >= 0) {
        other = cmg_acquire_scene(dataset, &shard, state->other_outline, error);
        ok = other != NULL;
    }
    cmg_release_scene(dataset, other);
    cmg_leave_shard(&shard);
    return ok && explain_storage(dataset, error);
}

static bool survey(cmg_dataset *dataset, const cmg_exchange *exchange, bool ok, cmg_error *error) {
    bool is_part = dataset->state->input->part_count > 1;
    cmg_remarks remarks = {0};
    cmg_digest_map wanted = {0};
    cmg_bytes nothing = {0}, all = {0};
    bool agreed = scan(dataset, exchange, ok, (cmg_scan_scope){is_part, NULL}, error);
    ok = agreed && cmg_gather(dataset, &remarks, error);
    if (agreed && is_part) {
        agreed = scan(dataset, exchange, ok && cmg_list_wanted(dataset, &wanted, error),
                      (cmg_scan_scope){false, &wanted}, error);
        ok = agreed && cmg_gather_wanted(dataset, &wanted, &remarks, error);
    }
    ok = ok && cmg_check_remarks(&remarks, dataset, error) && index_scenes(dataset, error) &&
         load_first_scene(dataset, error) && cmg_check_widths(dataset, exchange, &remarks, error) &&
         cmg_write_remarks(&remarks, &dataset->state->first_scene->plan, dataset, error);
    ok = agreed && share(exchange, ok, &nothing, &all, error);
    cmg_bytes_free(&all);
    cmg_digest_map_free(&wanted);
    cmg_remarks_free(&remarks);
    return ok;
}

static cmg_dataset *new_dataset(const cmg_input *input, cmg_error *error) {
    cmg_dataset *dataset = cmg_allocate(1, sizeof *dataset, error);
    cmg_dataset_state *state = cmg_allocate(1, sizeof *state, error);
    if (!dataset || !state) {
        free(dataset);
        free(state);
        return NULL;
    }
    state->input = input;
    cmg_start_scenes(state);
    dataset->state = state;
    return dataset;
}

cmg_dataset *cmg_dataset_open(const cmg_input *input, const cmg_exchange *exchange,
                              cmg_error *error) {
    cmg_bytes mine = {0}, start = {0};
    cmg_dataset *dataset = new_dataset(input, error);
    bool ok = dataset && ((exchange && exchange->rank != 0) || pack_start(input, &mine, error));
    ok = share(exchange, ok, &mine, &start, error) && ok &&
         survey(dataset, exchange, unpack_start(&start, dataset, error), error);
    cmg_bytes_free(&start);
    cmg_bytes_free(&mine);
    if (ok)
        return dataset;
    cmg_dataset_free(dataset);
    return NULL;
}

void cmg_dataset_free(cmg_dataset *dataset) {
    if (!dataset)
        return;
    cmg_dataset_state *state = dataset->state;
    cmg_release_scene(dataset, state->first_scene);
    cmg_shared_clear(&state->scenes);
    cmg_leave_shard(&state->text_shard);
    free(state->scene_episode);
    free(state->stamps);
    free((void *)state->episodes);
    cmg_bytes_free(&state->pooled);
    cmg_scene_needs_free(&state->needs);
    cmg_scene_text_free(&state->choice.scene);
    cmg_strings_free(&state->paths);
    free(state);
    /* The other texts lie in what the state held. */
    for (int64_t shard = 0; shard < dataset->shard_count; shard++)
        free(dataset->shards[shard].real_path);
    free(dataset->order_reason);
    free(dataset->storage_reason);
    cmg_strings_free(&dataset->notices);
    cmg_strings_free(&dataset->folders);
    cmg_strings_free(&dataset->skipped);
    cmg_strings_free(&dataset->files);
    free(dataset->episode_offset);
    free(dataset->episodes);
    free(dataset->shards);
    free(dataset);
}

char *cmg_dataset_scene_text(cmg_dataset *dataset, int32_t scene, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    if (state->choice.kind != CMG_SCENE_OWN || state->scene_episode[scene] < 0)
        return cmg_format(error, "%s", state->choice.scene.text);
    cmg_open_shard *shard = &dataset->state->text_shard;
    char *text = cmg_episode_scene_text(dataset, shard, state->scene_episode[scene], error);
    if (!text || scene + 1 == dataset->scene_count)
        cmg_leave_shard(shard);
    return text;
}

int64_t cmg_episode_of_row(const int64_t *offsets, int64_t count, int64_t row) {
    int64_t low = 0, high = count;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        if (offsets[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}
