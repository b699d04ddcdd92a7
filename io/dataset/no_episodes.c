/* The message for inputs without an episode. */
#include <stdlib.h>

#include "io/dataset/gather.h"
#include "io/dataset/shards.h"
#include "io/store/open.h"
#include "io/store/walk.h"

enum { DATASETS_SHOWN = 6 };

typedef struct {
    cmg_bytes text;
    int count;
} sample;

static bool add_datasets(void *context, const cmg_group *group, cmg_walk_step *step,
                         cmg_error *error) {
    sample *shown = context;
    for (size_t i = 0; i < group->members.count; i++) {
        if (group->members.items[i].object.kind != CMG_OBJECT_DATASET)
            continue;
        if (shown->count == DATASETS_SHOWN) {
            *step = CMG_WALK_STOP;
            return cmg_bytes_print(&shown->text, error, " and more");
        }
        if (!cmg_bytes_print(&shown->text, error, "%s%s/%s", shown->count++ ? ", " : "",
                             group->depth ? group->place.path : "", group->members.items[i].name))
            return false;
    }
    return true;
}

static bool fail_datasets(const cmg_dataset *dataset, cmg_error *error) {
    const cmg_pose_plan *plan = &dataset->state->needs.plan;
    bool has_sources = plan->open_slot != 0;
    cmg_bytes wanted = {0};
    sample shown = {0};
    cmg_store *store = cmg_store_open(dataset->shards[0].path, error);
    bool ok = store && cmg_walk(store, NULL, add_datasets, &shown, error);
    cmg_store_close(store);
    for (int i = 0; ok && i < (has_sources ? 1 : (int)plan->usual.count); i++)
        ok = cmg_bytes_print(&wanted, error, "%s%s", i ? " or " : "", cmg_slot_name(plan, 0, i));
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

bool cmg_fail_no_episodes(const cmg_dataset *dataset, const char *left_out, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    if (dataset->shard_count == 0)
        return cmg_fail_label_files(&state->paths, error);
    if (state->input->only_episode)
        return cmg_fail(error, "%s has no episode %s; label it again", dataset->shards[0].path,
                        state->input->only_episode);
    if (left_out)
        return cmg_fail(error,
                        "--episodes %s matches no episode of %s; give a glob for an episode's full "
                        "name or its last part, which cmg-batch inspect shows",
                        state->input->episodes[0], left_out);
    return fail_datasets(dataset, error);
}
