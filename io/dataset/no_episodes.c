/* The message for inputs without an episode. */
#include <stdlib.h>

#include "io/dataset/state.h"

enum { DATASETS_SHOWN = 6 };

typedef struct {
    cmg_bytes text;
    int count;
} sample;

static bool add_datasets(void *context, const cmg_group *group, cmg_walk_step *step,
                         cmg_error *error) {
    sample *shown = context;
    for (size_t i = 0; i < group->member_count; i++) {
        if (group->members[i].object.kind != CMG_OBJECT_DATASET)
            continue;
        if (shown->count == DATASETS_SHOWN) {
            *step = CMG_WALK_STOP;
            return cmg_bytes_print(&shown->text, error, " and more");
        }
        if (!cmg_bytes_print(&shown->text, error, "%s%s/%s", shown->count++ ? ", " : "",
                             group->depth ? group->path : "", group->members[i].name))
            return false;
    }
    return true;
}

static bool fail_datasets(const cmg_dataset *dataset, cmg_error *error) {
    const cmg_plan *plan = &dataset->state->plan;
    bool has_sources = plan->form == CMG_FORM_SOURCES;
    cmg_bytes wanted = {0};
    sample shown = {0};
    cmg_h5_lock();
    hid_t file = cmg_reopen_shard(dataset, 0, error);
    bool ok = file >= 0 && cmg_walk(file, add_datasets, &shown, error);
    cmg_h5_close(file);
    cmg_h5_unlock();
    for (size_t i = 0; ok && i < (has_sources ? 1 : plan->names.count); i++)
        ok = cmg_bytes_print(&wanted, error, "%s%s", i ? " or " : "", plan->names.items[i]);
    if (ok)
        cmg_fail(error, "%s%s: no group holds a dataset %s, so there is no episode; it has %s; %s",
                 dataset->shards[0].path, dataset->shard_count > 1 ? ", like the other inputs" : "",
                 wanted.data, shown.count ? shown.text.data : "no datasets",
                 has_sources ? "correct the scene's sources, which start from an episode's group"
                             : "name the poses with --dataset, or with the scene's `source` keys");
    cmg_bytes_free(&shown.text);
    cmg_bytes_free(&wanted);
    return false;
}

bool cmg_fail_no_episodes(const cmg_dataset *dataset, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    if (dataset->shard_count == 0)
        return cmg_fail(error, "%s is a label file%s; give the dataset that it was made from",
                        state->paths.items[0],
                        state->paths.count > 1 ? ", like the other inputs" : "");
    if (state->input->only_episode)
        return cmg_fail(error, "%s has no episode %s; label it again", dataset->shards[0].path,
                        state->input->only_episode);
    for (int64_t shard = 0; shard < dataset->shard_count; shard++)
        if (state->shards[shard]->left_out)
            return cmg_fail(error,
                            "--episodes %s matches no episode of %s; give a glob for an episode's "
                            "full name or its last part, which cmg-batch inspect shows",
                            state->input->episodes[0], dataset->shards[shard].path);
    return fail_datasets(dataset, error);
}
