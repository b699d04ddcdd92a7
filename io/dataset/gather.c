/* From the pooled findings to the dataset's tables. Every rank does the same. */
#include <stdlib.h>
#include <string.h>

#include "io/dataset/seen.h"
#include "io/dataset/state.h"

typedef struct {
    cmg_dataset *dataset;
    cmg_dataset_state *state;
    const cmg_finding **findings;
    size_t count;
    cmg_seen texts, scenes, groups;
    cmg_seen unlinked;  /* the arrays of episodes that no link leads to */
    cmg_seen with_rows; /* the real paths of shards that give rows */
    cmg_bytes orders;
    const cmg_finding *timed, *untimed; /* an episode of each kind */
    char *notices[CMG_NOTICE_COUNT];
    int64_t notice_counts[CMG_NOTICE_COUNT];
} gathering;

static const char *path_of(const gathering *gather, const cmg_finding *finding) {
    return gather->state->paths.items[finding->shard];
}

/* Addresses of objects mean something only within one shard. */
static cmg_digest within_shard(const cmg_finding *finding, cmg_digest identity) {
    const cmg_found_episode *found = cmg_finding_data(finding);
    cmg_digest_add(&identity, &finding->shard, sizeof finding->shard);
    cmg_digest_add(&identity, &found->model, sizeof found->model);
    return identity;
}

/* Takes `text`, which is NULL if it could not be made. */
static bool note(gathering *gather, cmg_notice_kind kind, char *text) {
    bool ok = text != NULL;
    if (gather->notice_counts[kind]++ == 0)
        gather->notices[kind] = text;
    else
        free(text);
    return ok;
}

static bool make_tables(gathering *gather, cmg_error *error) {
    size_t shards = 0, episodes = 0;
    for (size_t i = 0; i < gather->count; i++) {
        const cmg_finding *finding = gather->findings[i];
        shards += finding->kind == CMG_FOUND_SHARD;
        if (finding->kind != CMG_FOUND_EPISODE)
            continue;
        episodes++;
        const cmg_found_episode *found = cmg_finding_data(finding);
        if (!found->linked &&
            !cmg_seen_add(&gather->unlinked, within_shard(finding, found->arrays), 0, error))
            return false;
    }
    cmg_dataset *dataset = gather->dataset;
    cmg_dataset_state *state = gather->state;
    dataset->shards = cmg_allocate(shards, sizeof(cmg_shard), error);
    dataset->episodes = cmg_allocate(episodes, sizeof(cmg_episode), error);
    dataset->episode_offset = cmg_allocate(episodes + 1, sizeof(int64_t), error);
    state->shards = (const cmg_found_shard **)cmg_allocate(shards, sizeof(void *), error);
    state->episodes = (const cmg_found_episode **)cmg_allocate(episodes, sizeof(void *), error);
    state->scene_episode = cmg_allocate(episodes, sizeof(int64_t), error);
    return dataset->shards && dataset->episodes && dataset->episode_offset && state->shards &&
           state->episodes && state->scene_episode;
}

static void add_to_fingerprint(cmg_dataset *dataset, const char *text, const void *data,
                               size_t size) {
    cmg_digest_add_text(&dataset->fingerprint, text);
    cmg_digest_add(&dataset->fingerprint, data, size);
}

static bool take_shard(gathering *gather, const cmg_finding *finding, cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    const cmg_found_shard *found = cmg_finding_data(finding);
    gather->state->shards[dataset->shard_count] = found;
    cmg_shard *shard = &dataset->shards[dataset->shard_count++];
    *shard = (cmg_shard){gather->state->paths.items[finding->shard],
                         (char *)cmg_finding_text(finding), found->first, true};
    add_to_fingerprint(dataset, shard->real_path, &shard->stamp, sizeof shard->stamp);
    return cmg_strings_add(&dataset->files, error, "%s", shard->path);
}

static bool number_scene(gathering *gather, const cmg_found_episode *found, int32_t *scene,
                         cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    *scene = 0;
    if (gather->state->choice.kind == CMG_SCENE_MODELS && !found->has_model)
        return true;
    *scene = (int32_t)cmg_seen_find(&gather->scenes, found->model);
    if (*scene >= 0)
        return true;
    *scene = dataset->scene_count++;
    gather->state->scene_episode[*scene] = dataset->episode_count;
    return cmg_seen_add(&gather->scenes, found->model, *scene, error);
}

static bool add_episode(gathering *gather, const cmg_finding *finding, cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    const cmg_found_episode *found = cmg_finding_data(finding);
    cmg_episode *episode = &dataset->episodes[dataset->episode_count];
    *episode =
        (cmg_episode){(char *)cmg_finding_text(finding), (int32_t)dataset->shard_count - 1, 0};
    if (!number_scene(gather, found, &episode->scene, error))
        return false;
    gather->state->episodes[dataset->episode_count++] = found;
    dataset->row_count += found->rows;
    dataset->episode_offset[dataset->episode_count] = dataset->row_count;
    add_to_fingerprint(dataset, episode->name, &found->rows, sizeof found->rows);
    cmg_digest_add(&dataset->fingerprint, &found->model, sizeof found->model);
    /* A file that only passes a link on is not stamped, but shows in where the link ends. */
    if (found->linked)
        cmg_digest_add(&dataset->fingerprint, &found->arrays, sizeof found->arrays);
    if (found->rows == 0)
        return true;
    if (found->time_slot >= 0)
        gather->timed = finding;
    else if (!gather->untimed)
        gather->untimed = finding;
    return cmg_seen_add(&gather->with_rows,
                        cmg_text_digest(dataset->shards[episode->shard].real_path), finding->shard,
                        error);
}

/* An episode with several names counts once, under the name without links if it has one. */
static bool take_episode(gathering *gather, const cmg_finding *finding, cmg_error *error) {
    const cmg_found_episode *found = cmg_finding_data(finding);
    cmg_digest group = within_shard(finding, found->group);
    if (cmg_seen_find(&gather->groups, group) >= 0 ||
        (found->linked &&
         cmg_seen_find(&gather->unlinked, within_shard(finding, found->arrays)) >= 0))
        return note(gather, CMG_NOTICE_ALIAS,
                    cmg_format(error, "%s: %s links to another episode, which is labelled once",
                               path_of(gather, finding), cmg_finding_text(finding)));
    return cmg_seen_add(&gather->groups, group, 0, error) && add_episode(gather, finding, error);
}

static bool take_text(gathering *gather, const cmg_finding *finding, cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    const char *text = cmg_finding_text(finding);
    cmg_digest key = cmg_text_digest(text);
    if (cmg_seen_find(&gather->texts, key) >= 0)
        return true;
    if (!cmg_seen_add(&gather->texts, key, 0, error))
        return false;
    if (finding->kind == CMG_FOUND_ORDER) {
        cmg_digest_add_text(&dataset->fingerprint, text);
        return cmg_bytes_print(&gather->orders, error, "%s%s", gather->orders.size ? "; " : "",
                               text);
    }
    if (finding->kind == CMG_FOUND_SKIPPED)
        return cmg_strings_add(&dataset->skipped, error, "%s", text);
    add_to_fingerprint(dataset, text, cmg_finding_data(finding), finding->data_size);
    return cmg_strings_add(&dataset->files, error, "%s", text);
}

static bool take(gathering *gather, const cmg_finding *finding, cmg_error *error) {
    switch (finding->kind) {
    case CMG_FOUND_SHARD:
        return take_shard(gather, finding, error);
    case CMG_FOUND_EPISODE:
        return take_episode(gather, finding, error);
    case CMG_FOUND_NOTICE:
        return note(gather, *(const cmg_notice_kind *)cmg_finding_data(finding),
                    cmg_format(error, "%s", cmg_finding_text(finding)));
    default:
        return take_text(gather, finding, error);
    }
}

static bool check_linked_shards(const gathering *gather, cmg_error *error) {
    for (size_t i = 0; i < gather->count; i++) {
        const cmg_finding *finding = gather->findings[i];
        if (finding->kind != CMG_FOUND_LINKED)
            continue;
        int64_t shard =
            cmg_seen_find(&gather->with_rows, cmg_text_digest(cmg_finding_text(finding)));
        if (shard >= 0 && shard != finding->shard)
            return cmg_fail(error,
                            "%s takes its rows from %s, which is an input too, so they would be "
                            "doubled; give only one of the two",
                            path_of(gather, finding), gather->state->paths.items[shard]);
    }
    return true;
}

static bool note_forgotten_orientation(const cmg_plan *plan, cmg_strings *notices,
                                       cmg_error *error) {
    for (int body = 0; plan->form == CMG_FORM_SOURCES && body < plan->file.scene->body_count;
         body++)
        if (plan->file.sources[body].order != CMG_ORDER_UNSET &&
            cmg_quaternion_slot(plan, body) < 0)
            return cmg_strings_add(notices, error,
                                   "body \"%s\" never turns, as its source has \"quaternion\" but "
                                   "no \"orientation\" to name their dataset",
                                   plan->file.scene->bodies[body].name);
    return true;
}

static bool write_notices(gathering *gather, cmg_error *error) {
    cmg_strings *notices = &gather->dataset->notices;
    const cmg_dataset_state *state = gather->state;
    bool ok = note_forgotten_orientation(&state->plan, notices, error);
    if (ok && state->choice.kind == CMG_SCENE_ASSUMED)
        ok = cmg_strings_add(notices, error,
                             "the input holds no scene, so the built-in scene step is used, whose "
                             "poses it has; --scene gives another");
    if (ok && state->input->quaternion == CMG_ORDER_XYZW && gather->orders.size == 0)
        ok = cmg_strings_add(notices, error, "--quaternion has no effect, as %s",
                             state->plan.form == CMG_FORM_MODEL ? "MuJoCo's joints are always wxyz"
                                                                : "no quaternion is read");
    if (ok && gather->timed && gather->untimed && !gather->notices[CMG_NOTICE_TIME])
        ok = cmg_strings_add(notices, error, "times are left out, as episode %s of %s has none",
                             cmg_finding_text(gather->untimed), path_of(gather, gather->untimed));
    for (int kind = 0; ok && kind < CMG_NOTICE_COUNT; kind++) {
        int64_t more = gather->notice_counts[kind] - 1;
        if (more == 0)
            ok = cmg_strings_add(notices, error, "%s", gather->notices[kind]);
        if (more > 0)
            ok = cmg_strings_add(notices, error, "%s (and %s more like it)", gather->notices[kind],
                                 cmg_count_text(more).text);
    }
    return ok;
}

static bool describe(gathering *gather, cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    const cmg_dataset_state *state = gather->state;
    dataset->has_time = gather->timed && !gather->untimed;
    dataset->has_model = state->plan.form == CMG_FORM_MODEL;
    if (!dataset->has_time) {
        dataset->rate = state->input->rate > 0 ? state->input->rate : 20;
        dataset->rate_reason = state->input->rate > 0 ? "as --rate says" : "by default";
    }
    dataset->order_is_chosen = gather->orders.size > 0 && !state->input->quaternion &&
                               !strstr(gather->orders.data, "scene says");
    dataset->order_reason = gather->orders.data;
    dataset->scene_origin = state->choice.origin;
    dataset->layout = (char *)cmg_layout_name(state->shards[dataset->episodes[0].shard]->layout);
    cmg_digest_add_text(&dataset->fingerprint, state->choice.text);
    cmg_digest_add_text(&dataset->fingerprint, state->input->dataset);
    for (size_t i = 0; i < dataset->skipped.count; i++)
        cmg_digest_add_text(&dataset->fingerprint, dataset->skipped.items[i]);
    bool ok = write_notices(gather, error);
    gather->orders = (cmg_bytes){0};
    return ok;
}

bool cmg_gather(cmg_dataset *dataset, cmg_error *error) {
    gathering gather = {.dataset = dataset, .state = dataset->state};
    gather.findings = cmg_sort_findings(&gather.state->pooled, &gather.count, error);
    bool ok = gather.findings && make_tables(&gather, error);
    for (size_t i = 0; ok && i < gather.count; i++)
        ok = take(&gather, gather.findings[i], error);
    ok = ok && (dataset->scene_count > 0 || cmg_fail_no_episodes(dataset, error)) &&
         check_linked_shards(&gather, error) && describe(&gather, error);
    for (int kind = 0; kind < CMG_NOTICE_COUNT; kind++)
        free(gather.notices[kind]);
    cmg_bytes_free(&gather.orders);
    cmg_seen_free(&gather.with_rows);
    cmg_seen_free(&gather.unlinked);
    cmg_seen_free(&gather.groups);
    cmg_seen_free(&gather.scenes);
    cmg_seen_free(&gather.texts);
    free((void *)gather.findings);
    return ok;
}
