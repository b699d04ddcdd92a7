#include "io/dataset/gather.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    cmg_dataset *dataset;
    cmg_dataset_state *state;
    cmg_remarks *remarks;
    const cmg_found **findings;
    size_t count;
    cmg_digest_map scenes, groups;
    cmg_digest_map unlinked; /* the arrays of episodes that no link leads to */
    cmg_digest outline;      /* the first that is known */
    const char *left_out;    /* a shard with an episode that is not selected */
} gathering;

/* Addresses of objects mean something only within one shard. */
static cmg_digest within_shard(const cmg_found *finding, cmg_digest identity) {
    const cmg_found_episode *found = cmg_finding_data(finding);
    cmg_digest_add(&identity, &finding->shard, sizeof finding->shard);
    cmg_digest_add(&identity, &found->scene, sizeof found->scene);
    return identity;
}

static bool make_tables(gathering *gather, cmg_error *error) {
    size_t shards = 0, episodes = 0;
    for (size_t i = 0; i < gather->count; i++) {
        const cmg_found *finding = gather->findings[i];
        shards += finding->kind == CMG_FOUND_SHARD;
        if (finding->kind != CMG_FOUND_EPISODE)
            continue;
        episodes++;
        const cmg_found_episode *found = cmg_finding_data(finding);
        gather->state->has_rows |= found->rows > 0;
        if (!found->linked &&
            !cmg_digest_map_add(&gather->unlinked, within_shard(finding, found->arrays), 0, error))
            return false;
    }
    cmg_dataset *dataset = gather->dataset;
    cmg_dataset_state *state = gather->state;
    dataset->shards = cmg_allocate(shards, sizeof(cmg_shard), error);
    dataset->episodes = cmg_allocate(episodes, sizeof(cmg_episode), error);
    dataset->episode_offset = cmg_allocate(episodes + 1, sizeof(int64_t), error);
    state->stamps = cmg_allocate(shards, sizeof(cmg_stamp), error);
    state->episodes = (const cmg_found_episode **)cmg_allocate(episodes, sizeof(void *), error);
    return dataset->shards && dataset->episodes && dataset->episode_offset && state->stamps &&
           state->episodes;
}

static bool take_shard(gathering *gather, const cmg_found *finding, cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    const cmg_found_shard *found = cmg_finding_data(finding);
    gather->state->stamps[dataset->shard_count] = found->present;
    cmg_shard *shard = &dataset->shards[dataset->shard_count++];
    *shard = (cmg_shard){gather->state->paths.items[finding->shard],
                         cmg_format(error, "%s", cmg_finding_text(finding)), found->first,
                         found->is_writable, false};
    if (found->left_out && !gather->left_out)
        gather->left_out = shard->path;
    cmg_digest_add(&dataset->fingerprint, &shard->stamp, sizeof shard->stamp);
    return shard->real_path != NULL;
}

static bool number_scene(gathering *gather, const cmg_found_episode *found, int32_t *scene,
                         cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    cmg_dataset_state *state = gather->state;
    if (!cmg_scene_counts(state, found))
        return true;
    if (dataset->scene_count == 0)
        state->lead = dataset->episode_count;
    bool is_surveyed = !cmg_digests_equal(found->outline, (cmg_digest){0});
    if (cmg_digests_equal(gather->outline, (cmg_digest){0}))
        gather->outline = found->outline;
    if (is_surveyed && state->other_outline < 0 &&
        !cmg_digests_equal(gather->outline, found->outline))
        state->other_outline = dataset->episode_count;
    cmg_digest key = found->scene;
    cmg_digest_add(&key, &found->directory, sizeof found->directory);
    *scene = (int32_t)cmg_digest_map_find(&gather->scenes, key);
    if (*scene >= 0)
        return true;
    *scene = dataset->scene_count++;
    return cmg_digest_map_add(&gather->scenes, key, *scene, error);
}

static bool add_episode(gathering *gather, const cmg_found *finding, cmg_error *error) {
    cmg_dataset *dataset = gather->dataset;
    cmg_dataset_state *state = gather->state;
    const cmg_found_episode *found = cmg_finding_data(finding);
    cmg_episode *episode = &dataset->episodes[dataset->episode_count];
    *episode =
        (cmg_episode){(char *)cmg_finding_text(finding), (int32_t)dataset->shard_count - 1, 0};
    if (!number_scene(gather, found, &episode->scene, error))
        return false;
    state->episodes[dataset->episode_count++] = found;
    dataset->row_count += found->rows;
    dataset->episode_offset[dataset->episode_count] = dataset->row_count;
    dataset->shards[episode->shard].takes_labels &= found->slice.kind == CMG_SLICE_WHOLE;
    dataset->shards[episode->shard].numbers_only |= found->numbers_only;
    cmg_digest_add_text(&dataset->fingerprint, episode->name);
    cmg_digest_add(&dataset->fingerprint, &found->rows, sizeof found->rows);
    cmg_digest_add(&dataset->fingerprint, &found->scene, sizeof found->scene);
    cmg_digest_add(&dataset->fingerprint, &found->rate, sizeof found->rate);
    if (found->rows == 0)
        return true;
    state->all_timed &= found->time != CMG_TIME_NONE;
    state->all_may_be_timed &= found->time != CMG_TIME_NONE || found->may_hold_time;
    return cmg_remark_on_rows(gather->remarks, dataset, dataset->episode_count - 1, error);
}

/* An episode with several names counts once, under the name without links if it has one. */
static bool take_episode(gathering *gather, const cmg_found *finding, cmg_error *error) {
    const cmg_found_episode *found = cmg_finding_data(finding);
    cmg_digest group = within_shard(finding, found->group);
    if (cmg_digest_map_find(&gather->groups, group) >= 0 ||
        (found->linked &&
         cmg_digest_map_find(&gather->unlinked, within_shard(finding, found->arrays)) >= 0))
        return cmg_remark(
            gather->remarks, CMG_NOTICE_ALIAS,
            cmg_format(error, "%s: %s links to another episode, which is labelled once",
                       gather->state->paths.items[finding->shard], cmg_finding_text(finding)));
    return cmg_digest_map_add(&gather->groups, group, 0, error) &&
           add_episode(gather, finding, error);
}

static void find_part(cmg_dataset *dataset) {
    const cmg_input *input = dataset->state->input;
    const int64_t *offset = dataset->episode_offset;
    int64_t parts = input->part_count ? input->part_count : 1, first = 0;
    int64_t start = dataset->first_row = cmg_share_start(dataset->row_count, input->part, parts);
    dataset->end_row = cmg_share_start(dataset->row_count, input->part + 1, parts);
    while (first < dataset->episode_count && offset[first] < start && offset[first + 1] <= start)
        first++;
    int64_t end = input->part + 1 >= parts ? dataset->episode_count : first;
    while (end < dataset->episode_count && offset[end] < dataset->end_row)
        end++;
    dataset->first_episode = first;
    dataset->end_episode = end;
}

bool cmg_gather(cmg_dataset *dataset, cmg_remarks *remarks, cmg_error *error) {
    cmg_dataset_state *state = dataset->state;
    gathering gather = {.dataset = dataset, .state = state, .remarks = remarks};
    state->other_outline = -1;
    state->all_timed = state->all_may_be_timed = true;
    gather.findings = cmg_sort_findings(&state->pooled, &gather.count, error);
    bool ok = gather.findings && make_tables(&gather, error);
    for (size_t i = 0; ok && i < gather.count; i++) {
        const cmg_found *finding = gather.findings[i];
        if (finding->kind == CMG_FOUND_SHARD)
            ok = take_shard(&gather, finding, error);
        else if (finding->kind == CMG_FOUND_EPISODE)
            ok = take_episode(&gather, finding, error);
        else
            ok = cmg_take_remark(remarks, dataset, finding, error);
    }
    ok = ok && (dataset->scene_count > 0 || cmg_fail_no_episodes(dataset, gather.left_out, error));
    if (ok)
        find_part(dataset);
    cmg_digest_map_free(&gather.unlinked);
    cmg_digest_map_free(&gather.groups);
    cmg_digest_map_free(&gather.scenes);
    free((void *)gather.findings);
    return ok;
}

static bool is_in_part(const cmg_dataset *dataset, int64_t episode) {
    return episode == dataset->state->lead ||
           (episode >= dataset->first_episode && episode < dataset->end_episode);
}

/* A group that holds several episodes, and a shard, get a number that is no episode's. */
static bool want(const cmg_dataset *dataset, int64_t episode, cmg_digest_map *wanted,
                 cmg_error *error) {
    const cmg_found_episode *found = dataset->state->episodes[episode];
    const cmg_found *finding = (const cmg_found *)found - 1;
    const char *name = dataset->episodes[episode].name;
    char *group = cmg_format(error, "%.*s", found->group_length, name);
    bool ok =
        group &&
        cmg_digest_map_add(wanted, cmg_episode_key(finding->shard, name), episode, error) &&
        cmg_digest_map_add(wanted, cmg_episode_key(finding->shard, group), INT64_MAX, error) &&
        cmg_digest_map_add(wanted, cmg_episode_key(finding->shard, ""), INT64_MAX, error);
    free(group);
    return ok;
}

bool cmg_list_wanted(cmg_dataset *dataset, cmg_digest_map *wanted, cmg_error *error) {
    bool ok = true;
    for (int64_t episode = 0; ok && episode < dataset->episode_count; episode++) {
        ok = !is_in_part(dataset, episode) || want(dataset, episode, wanted, error);
        dataset->episodes[episode].name = NULL;
        dataset->state->episodes[episode] = NULL;
    }
    cmg_bytes_free(&dataset->state->pooled);
    return ok;
}

bool cmg_gather_wanted(cmg_dataset *dataset, const cmg_digest_map *wanted, cmg_remarks *remarks,
                       cmg_error *error) {
    size_t count;
    const cmg_found **findings = cmg_sort_findings(&dataset->state->pooled, &count, error);
    bool ok = findings != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        const char *name = cmg_finding_text(findings[i]);
        if (findings[i]->kind != CMG_FOUND_EPISODE) {
            ok = findings[i]->kind == CMG_FOUND_SHARD ||
                 cmg_take_remark(remarks, dataset, findings[i], error);
            continue;
        }
        const cmg_found_episode *found = cmg_finding_data(findings[i]);
        int64_t episode = cmg_digest_map_find(wanted, cmg_episode_key(findings[i]->shard, name));
        if (episode < dataset->episode_count &&
            found->rows ==
                dataset->episode_offset[episode + 1] - dataset->episode_offset[episode]) {
            dataset->episodes[episode].name = (char *)name;
            dataset->state->episodes[episode] = found;
        }
    }
    free((void *)findings);
    for (int64_t episode = 0; ok && episode < dataset->episode_count; episode++)
        if (is_in_part(dataset, episode) && !dataset->state->episodes[episode])
            ok =
                cmg_fail(error, "%s changed during the run; run it again once nothing writes to it",
                         dataset->shards[dataset->episodes[episode].shard].path);
    return ok;
}
