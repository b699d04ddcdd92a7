#include "io/dataset/dataset.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/dataset/models.h"
#include "io/dataset/shards.h"
#include "io/dataset/windows.h"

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
        if (!cmg_strings_add(list, error, "%s", text))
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
    cmg_strings paths = {0}, read = {0};
    cmg_scene_choice choice = {0};
    bool reads_scene = input->scene && !input->scene_text && strcmp(input->scene, "step") != 0;
    cmg_h5_lock();
    bool ok = check_mesh_dirs(input, error) &&
              cmg_list_shards(input->inputs, input->input_count, &paths, &read, error) &&
              cmg_choose_scene(input, &paths, &choice, error) &&
              (!reads_scene || cmg_strings_add(&read, error, "%s", input->scene)) &&
              cmg_bytes_add(bytes, &choice.kind, sizeof choice.kind, error) &&
              pack_text(bytes, choice.text, error) && pack_text(bytes, choice.origin, error) &&
              pack_text(bytes, choice.directory, error) && pack_list(bytes, &paths, error) &&
              pack_list(bytes, &read, error);
    cmg_h5_unlock();
    cmg_scene_choice_free(&choice);
    cmg_strings_free(&read);
    cmg_strings_free(&paths);
    return ok;
}

static bool unpack_start(const cmg_bytes *bytes, cmg_dataset *dataset, cmg_error *error) {
    cmg_scene_choice *choice = &dataset->state->choice;
    memcpy(&choice->kind, bytes->data, sizeof choice->kind);
    const char *at = bytes->data + sizeof choice->kind;
    choice->text = cmg_format(error, "%s", unpack_text(&at));
    choice->origin = cmg_format(error, "%s", unpack_text(&at));
    choice->directory = cmg_format(error, "%s", unpack_text(&at));
    return choice->text && choice->origin && choice->directory &&
           unpack_list(&at, &dataset->state->paths, error) &&
           unpack_list(&at, &dataset->files, error);
}

static bool make_plan(cmg_dataset *dataset, cmg_error *error) {
    cmg_dataset_state *state = dataset->state;
    if (!cmg_plan_make(state->input, &state->choice, &state->plan, error))
        return false;
    if (state->plan.form == CMG_FORM_MODEL)
        return true;
    dataset->catalog = state->catalog =
        cmg_catalog_new(state->plan.file.scene, &state->input->catalog, error);
    return state->catalog || cmg_fail_at(error, "%s", state->choice.origin);
}

static bool scan(const cmg_dataset *dataset, const cmg_exchange *exchange, cmg_findings *findings,
                 cmg_error *error) {
    cmg_h5_lock();
    bool ok = cmg_scan(dataset->state, exchange ? exchange->rank : 0, exchange ? exchange->size : 1,
                       findings, error);
    cmg_h5_unlock();
    return ok;
}

static bool check_skipped(const cmg_dataset *dataset, cmg_error *error) {
    const cmg_strings *skipped = &dataset->skipped;
    if (!dataset->state->input->strict || skipped->count == 0)
        return true;
    return cmg_fail(error,
                    "%s: %s collision %s left out, which --strict forbids; the first is %s; give "
                    "missing meshes with --mesh-dir DIR, or leave out --strict",
                    dataset->shards[0].path, cmg_count_text((int64_t)skipped->count).text,
                    skipped->count == 1 ? "shape is" : "shapes are", skipped->items[0]);
}

/* The first model is never released, as its catalog is the dataset's. */
static bool compile_first_model(cmg_dataset *dataset, cmg_error *error) {
    cmg_dataset_state *state = dataset->state;
    state->models = cmg_models_new(error);
    const cmg_compiled *first =
        state->models ? cmg_models_acquire(dataset, state->scene_episode[0], error) : NULL;
    if (!first)
        return false;
    dataset->catalog = first->catalog;
    for (int64_t episode = 0; episode < dataset->episode_count; episode++)
        if (dataset->episodes[episode].scene == 0 && state->episodes[episode]->rows > 0 &&
            cmg_episode_qpos_column(dataset, episode, first->model, error) < 0)
            return false;
    return true;
}

static bool finish(cmg_dataset *dataset, cmg_error *error) {
    cmg_dataset_state *state = dataset->state;
    state->windows = cmg_windows_new(state->plan.slot_count, error);
    return state->windows && cmg_gather(dataset, error) && check_skipped(dataset, error) &&
           (state->plan.form != CMG_FORM_MODEL || compile_first_model(dataset, error));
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
    dataset->state = state;
    return dataset;
}

cmg_dataset *cmg_dataset_open(const cmg_input *input, const cmg_exchange *exchange,
                              cmg_error *error) {
    cmg_bytes mine = {0}, start = {0}, nothing = {0};
    cmg_findings findings = {0};
    cmg_dataset *dataset = new_dataset(input, error);
    bool ok = dataset && ((exchange && exchange->rank != 0) || pack_start(input, &mine, error));
    ok = share(exchange, ok, &mine, &start, error) && ok;
    if (ok) {
        ok = unpack_start(&start, dataset, error) && make_plan(dataset, error) &&
             scan(dataset, exchange, &findings, error);
        ok = share(exchange, ok, &findings.bytes, &dataset->state->pooled, error);
    }
    cmg_bytes_free(&findings.bytes);
    if (ok)
        ok = share(exchange, finish(dataset, error), &nothing, &start, error);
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
    cmg_windows_free(state->windows);
    cmg_models_free(state->models);
    cmg_catalog_free(state->catalog);
    free(state->scene_episode);
    free((void *)state->episodes);
    free((void *)state->shards);
    cmg_bytes_free(&state->pooled);
    cmg_plan_free(&state->plan);
    cmg_scene_choice_free(&state->choice);
    cmg_strings_free(&state->paths);
    free(state);
    /* The other texts lie in what the state held. */
    free(dataset->order_reason);
    cmg_strings_free(&dataset->notices);
    cmg_strings_free(&dataset->skipped);
    cmg_strings_free(&dataset->files);
    free(dataset->episode_offset);
    free(dataset->episodes);
    free(dataset->shards);
    free(dataset);
}

char *cmg_dataset_scene_text(cmg_dataset *dataset, int32_t scene, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    if (state->choice.kind != CMG_SCENE_MODELS)
        return cmg_format(error, "%s", state->choice.text);
    cmg_model_text model;
    char *text = NULL;
    if (cmg_episode_model_text(dataset, state->scene_episode[scene], &model, error)) {
        text = model.text;
        model.text = NULL;
    }
    cmg_model_text_free(&model);
    return text;
}

static bool check_stamp(const cmg_dataset *dataset, int32_t shard, cmg_stamp stamp,
                        cmg_error *error) {
    cmg_stamp scanned = dataset->state->shards[shard]->present;
    return (stamp.size == scanned.size && stamp.time == scanned.time) ||
           cmg_fail(error,
                    "%s changed during the run; run it again once nothing writes to the file",
                    dataset->shards[shard].path);
}

hid_t cmg_reopen_shard(const cmg_dataset *dataset, int32_t shard, cmg_error *error) {
    const char *path = dataset->shards[shard].path;
    cmg_stamp stamp;
    cmg_h5_lock();
    hid_t file = cmg_h5_open(path, error);
    if (file >= 0 && cmg_file_stamp(path, &stamp, error) &&
        check_stamp(dataset, shard, stamp, error)) {
        cmg_limit_metadata_cache(file);
    } else {
        cmg_h5_close(file);
        file = H5I_INVALID_HID;
    }
    cmg_h5_unlock();
    return file;
}

int cmg_reopen_shard_bytes(const cmg_dataset *dataset, int32_t shard, cmg_error *error) {
    const char *path = dataset->shards[shard].path;
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        cmg_fail(error, "%s can no longer be read: %s; run it again", path, strerror(errno));
    } else if (check_stamp(dataset, shard, cmg_stamp_of(&status), error)) {
        /* The lock that HDF5 takes, so that no writer starts. Not every file system has locks. */
        (void)flock(descriptor, LOCK_SH | LOCK_NB);
        return descriptor;
    }
    if (descriptor >= 0)
        (void)close(descriptor);
    return -1;
}
