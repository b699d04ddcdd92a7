#include "io/dataset/remarks.h"

#include <stdlib.h>
#include <string.h>

#include "core/pair_glob.h"
#include "io/scene/load.h"

bool cmg_remark(cmg_remarks *remarks, cmg_notice_kind kind, char *text) {
    bool ok = text != NULL;
    if (remarks->notice_counts[kind]++ == 0)
        remarks->notices[kind] = text;
    else
        free(text);
    return ok;
}

bool cmg_remark_on_rows(cmg_remarks *remarks, const cmg_dataset *dataset, int64_t episode,
                        cmg_error *error) {
    const cmg_found_episode *found = dataset->state->episodes[episode];
    const cmg_shard *shard = &dataset->shards[dataset->episodes[episode].shard];
    remarks->any_timed |= found->time != CMG_TIME_NONE;
    if (found->time == CMG_TIME_NONE && !remarks->untimed) {
        remarks->untimed =
            cmg_format(error, "episode %s of %s", dataset->episodes[episode].name, shard->path);
        remarks->untimed_rate = found->rate;
        if (!remarks->untimed)
            return false;
    }
    return cmg_digest_map_add(&remarks->with_rows, cmg_text_digest(shard->real_path),
                              shard - dataset->shards, error);
}

static cmg_digest key_of(int32_t kind, const char *text) {
    cmg_digest key = cmg_text_digest(text);
    cmg_digest_add(&key, &kind, sizeof kind);
    return key;
}

bool cmg_take_remark(cmg_remarks *remarks, cmg_dataset *dataset, const cmg_found *finding,
                     cmg_error *error) {
    const char *text = cmg_finding_text(finding), *data = cmg_finding_data(finding);
    cmg_digest key = key_of(finding->kind, text);
    if (cmg_digest_map_find(&remarks->texts, key) >= 0)
        return true;
    if (!cmg_digest_map_add(&remarks->texts, key, 0, error))
        return false;
    switch (finding->kind) {
    case CMG_FOUND_NOTICE:
        return cmg_remark(remarks, *(const cmg_notice_kind *)data, cmg_format(error, "%s", text));
    case CMG_FOUND_ORDER:
        dataset->order_is_chosen |= *(const bool *)data;
        return cmg_bytes_print(&remarks->orders, error, "%s%s", remarks->orders.size ? "; " : "",
                               text);
    case CMG_FOUND_MISSING:
        return cmg_survey_add_missing(&remarks->lacks, *(const cmg_missing_kind *)data, text,
                                      data + sizeof(cmg_missing_kind), error);
    case CMG_FOUND_GLOB:
        return true;
    case CMG_FOUND_FOLDER:
        return cmg_strings_copy(&dataset->folders, text, error);
    case CMG_FOUND_LINKED:
        return cmg_strings_copy(&remarks->links, dataset->state->paths.items[finding->shard],
                                error) &&
               cmg_strings_copy(&remarks->links, text, error) &&
               cmg_strings_copy(&dataset->files, text, error);
    default:
        return cmg_strings_copy(&dataset->files, text, error);
    }
}

static bool check_links(const cmg_remarks *remarks, const cmg_dataset *dataset, cmg_error *error) {
    for (size_t i = 0; i < remarks->links.count; i += 2) {
        const char *from = remarks->links.items[i];
        int64_t shard =
            cmg_digest_map_find(&remarks->with_rows, cmg_text_digest(remarks->links.items[i + 1]));
        if (shard >= 0 && strcmp(dataset->shards[shard].path, from) != 0)
            return cmg_fail(error,
                            "%s takes its rows from %s, which is an input too, so they would be "
                            "doubled; give only one of the two",
                            from, dataset->shards[shard].path);
    }
    return true;
}

bool cmg_check_remarks(const cmg_remarks *remarks, cmg_dataset *dataset, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    if (!check_links(remarks, dataset, error))
        return false;
    cmg_option_names names = cmg_flag_names(state->input);
    if (!state->input->skip_missing && !cmg_check_whole(&remarks->lacks, &names, error))
        return cmg_fail_at(error, "%s",
                           state->input->scene ? state->choice.scene.origin
                                               : state->input->inputs[0]);
    for (size_t i = 0; i < remarks->lacks.missing_count; i++)
        if (!cmg_strings_copy(&dataset->skipped, remarks->lacks.missing[i].line, error))
            return false;
    return true;
}

static bool note_sources(const cmg_remarks *remarks, const cmg_pose_plan *plan,
                         cmg_dataset *dataset, cmg_error *error) {
    for (const cmg_pose_source *source = plan->sources; source < plan->sources + plan->source_count;
         source++)
        if (source->place && source->place->order && source->quaternion_slot < 0)
            return cmg_strings_add(&dataset->notices, error,
                                   "body \"%s\" never turns, as its source has \"quaternion\" but "
                                   "no \"orientation\" to name their dataset",
                                   source->name);
    return dataset->state->input->quaternion != CMG_ORDER_XYZW || remarks->orders.size > 0 ||
           cmg_strings_add(&dataset->notices, error, "--quaternion has no effect, as %s",
                           cmg_open_joints(plan) ? "MuJoCo's joints are always wxyz"
                                                 : "no quaternion is read");
}

static bool matches_two_bodies(const cmg_pair_glob *glob, const cmg_scene *scene) {
    int counts[2] = {0}, last[2] = {0};
    for (int body = 0; body < scene->body_count; body++)
        for (int side = 0; side < 2; side++)
            if (cmg_glob_matches(glob->sides[side], scene->bodies[body].name)) {
                counts[side]++;
                last[side] = body;
            }
    return counts[0] > 0 && counts[1] > 0 && (counts[0] + counts[1] > 2 || last[0] != last[1]);
}

/* It is no error, as one command may serve datasets with different bodies. */
static bool note_idle_globs(cmg_dataset *dataset, cmg_error *error) {
    const cmg_options *options = &dataset->state->input->catalog;
    bool ok = true;
    for (int i = 0; ok && i < options->no_pair_glob_count; i++) {
        cmg_pair_glob glob;
        ok = cmg_pair_glob_parse(options->no_pair_globs[i], &glob, error) &&
             (matches_two_bodies(&glob, dataset->catalog->scene) ||
              cmg_strings_add(&dataset->notices, error,
                              "--no-pair %s matches no two bodies%s, so it takes nothing out%s",
                              options->no_pair_globs[i],
                              dataset->state->other_outline >= 0 ? " of the first episode" : "",
                              dataset->state->other_outline >= 0 ? " there" : ""));
        cmg_pair_glob_free(&glob);
    }
    return ok;
}

static bool note_idle_episodes(const cmg_remarks *remarks, cmg_dataset *dataset, cmg_error *error) {
    const cmg_input *input = dataset->state->input;
    bool ok = true;
    for (int i = 0; ok && i < input->episode_glob_count; i++)
        ok =
            cmg_digest_map_find(&remarks->texts, key_of(CMG_FOUND_GLOB, input->episodes[i])) >= 0 ||
            cmg_strings_add(&dataset->notices, error, "--episodes %s matches no episode",
                            input->episodes[i]);
    return ok;
}

static void settle_rate(const cmg_remarks *remarks, cmg_dataset *dataset) {
    const cmg_input *input = dataset->state->input;
    if (dataset->has_time)
        return;
    dataset->rate = cmg_episode_rate(input, &(cmg_found_episode){.rate = remarks->untimed_rate});
    dataset->rate_reason = remarks->untimed_rate > 0 ? "as the recorder says" : "by default";
    if (input->rate > 0)
        dataset->rate_reason = "as --rate says";
}

bool cmg_write_remarks(cmg_remarks *remarks, const cmg_pose_plan *plan, cmg_dataset *dataset,
                       cmg_error *error) {
    cmg_strings *notices = &dataset->notices;
    settle_rate(remarks, dataset);
    bool ok = note_sources(remarks, plan, dataset, error) && note_idle_globs(dataset, error) &&
              note_idle_episodes(remarks, dataset, error);
    if (ok && !dataset->has_time && remarks->any_timed && remarks->untimed &&
        !remarks->notices[CMG_NOTICE_TIME])
        ok =
            cmg_strings_add(notices, error, "times are left out, as %s has none", remarks->untimed);
    for (int kind = 0; ok && kind < CMG_NOTICE_COUNT; kind++) {
        int64_t more = remarks->notice_counts[kind] - 1;
        if (more == 0)
            ok = cmg_strings_copy(notices, remarks->notices[kind], error);
        if (more > 0)
            ok = cmg_strings_add(notices, error, "%s (and %s more like it)", remarks->notices[kind],
                                 cmg_count_text(more).text);
    }
    dataset->order_reason = remarks->orders.data;
    remarks->orders = (cmg_bytes){0};
    return ok;
}

void cmg_remarks_free(cmg_remarks *remarks) {
    cmg_digest_map_free(&remarks->texts);
    cmg_digest_map_free(&remarks->with_rows);
    cmg_strings_free(&remarks->links);
    cmg_scene_survey_free(&remarks->lacks);
    cmg_bytes_free(&remarks->orders);
    free(remarks->untimed);
    for (int kind = 0; kind < CMG_NOTICE_COUNT; kind++)
        free(remarks->notices[kind]);
}
