#include "io/dataset/scenes.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/recorders/recognise.h"
#include "io/scene/load.h"
#include "io/store/open.h"

void cmg_leave_shard(cmg_open_shard *shard) {
    cmg_recording_free(&shard->root);
    cmg_forget_model(&shard->last_model);
    cmg_store_close(shard->store);
    shard->store = NULL;
}

bool cmg_enter_shard(cmg_open_shard *shard, const cmg_dataset *dataset, int32_t index,
                     cmg_error *error) {
    if (shard->store && shard->index == index)
        return true;
    cmg_leave_shard(shard);
    shard->index = index;
    shard->store = cmg_store_attach(dataset->shards[index].path, error);
    if (!shard->store)
        return false;
    cmg_stamp scanned = dataset->state->stamps[index];
    if (shard->store->stamp.size == scanned.size && shard->store->stamp.time == scanned.time)
        return true;
    cmg_leave_shard(shard);
    return cmg_fail(error, "%s changed during the run; run it again once nothing writes to it",
                    dataset->shards[index].path);
}

cmg_path_text cmg_episode_group(const cmg_dataset *dataset, int64_t episode) {
    cmg_path_text group;
    snprintf(group.text, sizeof group.text, "%.*s", dataset->state->episodes[episode]->group_length,
             dataset->episodes[episode].name);
    return group;
}

/* An episode as its recorder sees it, with its scene's text. It points into itself. */
typedef struct {
    cmg_path_text group;
    cmg_recording recording;
    cmg_recorded_episode episode;
    cmg_scene_text own;
    const cmg_scene_text *scene;
} visit;

static bool start_visit(const cmg_dataset *dataset, cmg_open_shard *shard, int64_t episode,
                        visit *at, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    *at = (visit){.group = cmg_episode_group(dataset, episode), .scene = &state->choice.scene};
    if (!cmg_enter_shard(shard, dataset, dataset->episodes[episode].shard, error) ||
        !cmg_store_load(shard->store, error))
        return false;
    if (!shard->root.recorder)
        shard->root = cmg_recognise((cmg_place){shard->store, "/"}, NULL);
    cmg_place place = {shard->store, at->group.text};
    at->recording = cmg_recording_at(place, &shard->root);
    at->episode = (cmg_recorded_episode){place, state->episodes[episode]->slice, &at->recording};
    if (state->choice.kind != CMG_SCENE_OWN)
        return true;
    at->scene = &at->own;
    return cmg_read_own_scene(&at->episode, &at->own, error);
}

static void end_visit(visit *at) {
    cmg_scene_text_free(&at->own);
    cmg_recording_free(&at->recording);
}

char *cmg_episode_scene_text(const cmg_dataset *dataset, cmg_open_shard *shard, int64_t episode,
                             cmg_error *error) {
    visit at;
    char *text = start_visit(dataset, shard, episode, &at, error)
                     ? cmg_format(error, "%s", at.scene->text)
                     : NULL;
    end_visit(&at);
    return text;
}

/* The first scene settles the storage for the others. */
static cmg_storage storage_of(const cmg_dataset *dataset) {
    const cmg_input *input = dataset->state->input;
    if (dataset->catalog)
        return dataset->sparse ? CMG_SPARSE : CMG_DENSE;
    if (input->dense)
        return CMG_DENSE;
    return input->sparse || dataset->state->other_outline >= 0 ? CMG_SPARSE : CMG_STORAGE_AUTO;
}

/* A part that is told its storage does not look at the other parts' bodies. */
static bool bodies_may_differ(const cmg_dataset *dataset) {
    const cmg_input *input = dataset->state->input;
    return dataset->state->other_outline >= 0 || input->only_episode ||
           (input->sparse && input->part_count > 1 && dataset->scene_count > 1);
}

static bool make_catalog(const cmg_dataset *dataset, cmg_ready_scene *ready, cmg_error *error) {
    cmg_options options = dataset->state->input->catalog;
    options.storage = storage_of(dataset);
    options.among_others = bodies_may_differ(dataset);
    ready->catalog = cmg_catalog_new(ready->loaded->scene, &options, error);
    return ready->catalog &&
           (!dataset->catalog || dataset->sparse ||
            cmg_catalogs_match(dataset->catalog, ready->catalog, error) ||
            cmg_fail(
                error,
                "dense labels need the same templates in every episode, but %s; give --sparse, "
                "or label each kind of episode apart",
                error->message));
}

static bool load(const cmg_dataset *dataset, cmg_open_shard *shard, int64_t episode,
                 cmg_ready_scene *ready, cmg_error *error) {
    const cmg_input *input = dataset->state->input;
    visit at;
    cmg_episode_request asked;
    bool ok = start_visit(dataset, shard, episode, &at, error) &&
              cmg_request_scene(input, at.scene, &at.episode, &asked, error);
    asked.request.last_model = &shard->last_model;
    ready->origin = ok ? cmg_format(error, "%s", at.scene->origin) : NULL;
    ready->loaded = ready->origin ? cmg_load_scene(&asked.request, error) : NULL;
    ok = ready->loaded && ((cmg_plan_poses(ready->loaded, input->dataset, &ready->plan, error) &&
                            make_catalog(dataset, ready, error)) ||
                           cmg_fail_at(error, "%s", asked.request.place));
    end_visit(&at);
    return ok;
}

static void free_scene(cmg_shared_item *item) {
    cmg_ready_scene *ready = (cmg_ready_scene *)item;
    cmg_catalog_free(ready->catalog);
    cmg_pose_plan_free(&ready->plan);
    cmg_loaded_scene_free(ready->loaded);
    free(ready->origin);
    free(ready);
}

void cmg_start_scenes(cmg_dataset_state *state) {
    enum { IDLE_SCENES = 2 };
    state->scenes = (cmg_shared_cache)CMG_SHARED_CACHE(IDLE_SCENES, 0, free_scene);
}

const cmg_ready_scene *cmg_acquire_scene(const cmg_dataset *dataset, cmg_open_shard *shard,
                                         int64_t episode, cmg_error *error) {
    cmg_shared_cache *cache = &dataset->state->scenes;
    cmg_ready_scene *blank = cmg_allocate(1, sizeof *blank, error);
    if (!blank)
        return NULL;
    blank->item =
        (cmg_shared_item){.key = {{(uint64_t)dataset->episodes[episode].scene}}, .task_count = 1};
    cmg_ready_scene *ready = (cmg_ready_scene *)cmg_shared_acquire(cache, &blank->item);
    if (cmg_shared_next_task(cache, &ready->item) >= 0)
        cmg_shared_task_done(cache, &ready->item, load(dataset, shard, episode, ready, error),
                             error);
    return cmg_shared_wait(cache, &ready->item, error) ? ready : NULL;
}

void cmg_release_scene(const cmg_dataset *dataset, const cmg_ready_scene *scene) {
    if (scene)
        cmg_shared_release(&dataset->state->scenes, (cmg_shared_item *)&scene->item);
}

const cmg_stored *cmg_stored_slot(const cmg_found_episode *found, const cmg_pose_plan *plan,
                                  int slot) {
    uint64_t key = cmg_slot_key(plan->slots.items[slot]);
    for (int i = 0; i < found->stored_count; i++) {
        const cmg_stored *stored = &found->stored[(slot + i) % found->stored_count];
        if (stored->slot == key)
            return stored;
    }
    return NULL;
}

int cmg_episode_qpos_column(const cmg_dataset *dataset, int64_t episode, const cmg_pose_plan *plan,
                            cmg_error *error) {
    const cmg_found_episode *found = dataset->state->episodes[episode];
    const cmg_pose_source *joints = cmg_open_joints(plan);
    const cmg_stored *stored = joints ? cmg_stored_slot(found, plan, joints->slot) : NULL;
    if (!stored)
        return 0;
    const char *name = cmg_slot_name(plan, joints->slot, found->usual);
    int column = cmg_find_qpos(joints->binding, name, stored->width, found->clock, error);
    if (column < 0)
        cmg_fail(error, "%s: episode %s: %s %s",
                 dataset->shards[dataset->episodes[episode].shard].path,
                 dataset->episodes[episode].name, name, error->message);
    return column;
}
