#include "io/dataset/models.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/seen.h"
#include "io/dataset/shelf.h"

/* Models that no reader is using are kept up to this number, for episodes that repeat them. */
enum { IDLE_MODELS = 32 };

typedef struct {
    cmg_shelf_item item;
    cmg_compiled compiled;
} entry;

struct cmg_models {
    cmg_shelf shelf;
};

static void free_entry(cmg_shelf_item *item) {
    entry *model = (entry *)item;
    cmg_catalog_free(model->compiled.catalog);
    if (model->compiled.model)
        cmg_model_free(model->compiled.model);
    free(model);
}

cmg_models *cmg_models_new(cmg_error *error) {
    cmg_models *models = cmg_allocate(1, sizeof *models, error);
    if (models)
        cmg_shelf_start(&models->shelf, IDLE_MODELS, SIZE_MAX, free_entry);
    return models;
}

void cmg_models_free(cmg_models *models) {
    if (models)
        cmg_shelf_end(&models->shelf);
    free(models);
}

static bool fail_episode(const cmg_dataset *dataset, int64_t index, cmg_error *error) {
    const cmg_episode *episode = &dataset->episodes[index];
    return cmg_fail_at(error, "%s: episode %s", dataset->shards[episode->shard].path,
                       episode->name);
}

bool cmg_episode_model_text(const cmg_dataset *dataset, int64_t episode, cmg_model_text *model,
                            cmg_error *error) {
    const char *name = dataset->episodes[episode].name;
    int32_t shard = dataset->episodes[episode].shard;
    *model = (cmg_model_text){0};
    cmg_h5_lock();
    hid_t file = cmg_reopen_shard(dataset, shard, error);
    hid_t group = file >= 0 ? H5Gopen2(file, name, H5P_DEFAULT) : H5I_INVALID_HID;
    bool ok = file >= 0 && (group >= 0 || cmg_fail_link(file, name + 1, error)) &&
              cmg_read_model_text(group, dataset->shards[shard].path, name, model, error);
    cmg_h5_close(group);
    cmg_h5_close(file);
    cmg_h5_unlock();
    if (ok && !cmg_digests_equal(cmg_text_digest(model->text),
                                 dataset->state->episodes[episode]->model_text))
        return cmg_fail(error, "%s changed during the run; run it again", model->place);
    return ok;
}

static cmg_model *load(const cmg_dataset *dataset, int64_t episode, cmg_error *error) {
    const cmg_scene_choice *choice = &dataset->state->choice;
    cmg_model_text own = {0}, given = {choice->text, choice->origin, choice->directory, NULL};
    bool has_own = choice->kind == CMG_SCENE_MODELS;
    cmg_model *model = NULL;
    if (!has_own || cmg_episode_model_text(dataset, episode, &own, error)) {
        cmg_mjcf mjcf = cmg_mjcf_of(has_own ? &own : &given, dataset->state->input);
        model = cmg_model_load(&mjcf, error);
    }
    cmg_model_text_free(&own);
    return model;
}

static bool compile(const cmg_dataset *dataset, int64_t episode, cmg_compiled *compiled,
                    cmg_error *error) {
    compiled->model = load(dataset, episode, error);
    if (!compiled->model)
        return false;
    compiled->catalog =
        cmg_catalog_new(cmg_model_scene(compiled->model), &dataset->state->input->catalog, error);
    if (!compiled->catalog)
        return fail_episode(dataset, episode, error);
    if (!dataset->catalog || cmg_catalogs_match(dataset->catalog, compiled->catalog, error))
        return true;
    cmg_fail(error,
             "its model cannot share a label file with the first episode's: %s; label each kind of "
             "episode apart, with --episodes",
             error->message);
    return fail_episode(dataset, episode, error);
}

const cmg_compiled *cmg_models_acquire(const cmg_dataset *dataset, int64_t episode,
                                       cmg_error *error) {
    cmg_shelf *shelf = &dataset->state->models->shelf;
    entry *blank = cmg_allocate(1, sizeof *blank, error);
    if (!blank)
        return NULL;
    blank->item = (cmg_shelf_item){.key = {dataset->episodes[episode].scene}, .task_count = 1};
    entry *model = (entry *)cmg_shelf_acquire(shelf, &blank->item);
    if (cmg_shelf_next_task(shelf, &model->item) >= 0)
        cmg_shelf_task_done(shelf, &model->item, compile(dataset, episode, &model->compiled, error),
                            error);
    return cmg_shelf_wait(shelf, &model->item, error) ? &model->compiled : NULL;
}

void cmg_models_release(cmg_models *models, const cmg_compiled *compiled) {
    if (compiled)
        cmg_shelf_release(&models->shelf,
                          (cmg_shelf_item *)((const char *)compiled - offsetof(entry, compiled)));
}

int cmg_episode_qpos_column(const cmg_dataset *dataset, int64_t episode, const cmg_model *model,
                            cmg_error *error) {
    const cmg_found_episode *found = dataset->state->episodes[episode];
    const char *name = cmg_slot_name(&dataset->state->plan, found, 0);
    int64_t width = found->stored[0].width;
    int column = cmg_model_qpos_column(model, cmg_is_states(name), width, error);
    /* Under another name than the usual two, the width tells which it is. */
    cmg_error ignored;
    if (column < 0 && !cmg_is_states(name) && strcmp(name, "qpos") != 0)
        column = cmg_model_qpos_column(model, true, width, &ignored);
    if (column < 0)
        fail_episode(dataset, episode, error);
    return column;
}
