/* Finding the episodes of a rank's shards. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/episode.h"
#include "io/dataset/same_scene.h"
#include "io/dataset/shards.h"

/* With fewer shards than ranks, up to this many ranks walk one shard and share out its episodes. */
enum { MAX_RANKS_A_SHARD = 16 };
enum { NO_EPISODE = -1 };

typedef struct {
    cmg_scanner *scanner;
    const cmg_input *input;
    const cmg_plan *plan;
    bool has_models;
    int member, team; /* member 0 reports what the whole team sees */
    int64_t episode_count;
    cmg_found_shard found;
    int name_at[CMG_MAX_GROUP_DEPTH + 1]; /* of the innermost episode at each depth of the walk */
    cmg_layout layout_at[CMG_MAX_GROUP_DEPTH + 1];
    cmg_seen stems;   /* of the episodes' paths */
    cmg_strings bare; /* numbered groups with none of the datasets */
} shard_scan;

/* What a group has of the scene's datasets. */
typedef struct {
    int name;                    /* the first of the plan's that it holds, or NO_EPISODE */
    const char *held, *lacked;   /* an example of each */
    const char *broken, *second; /* a broken link; another name that would do as well */
} holding;

static holding look_in(const shard_scan *scan, const cmg_group *group) {
    const cmg_plan *plan = scan->plan;
    holding has = {.name = NO_EPISODE};
    for (size_t i = 0; i < plan->names.count; i++) {
        const char *name = plan->names.items[i];
        cmg_object_kind kind = cmg_group_find(group, name).kind;
        if (kind == CMG_OBJECT_BROKEN && (plan->form == CMG_FORM_SOURCES || !has.held))
            has.broken = name;
        if (kind != CMG_OBJECT_DATASET && kind != CMG_OBJECT_BROKEN) {
            has.lacked = has.lacked ? has.lacked : name;
        } else if (!has.held) {
            has.name = (int)i;
            has.held = name;
        } else if (plan->form == CMG_FORM_POSES && strcmp(name, "poses") == 0) {
            has.second = name;
        }
    }
    if (plan->form != CMG_FORM_SOURCES && has.held)
        has.lacked = NULL;
    if (scan->has_models && !has.held && cmg_has_model(group))
        has.held = "model_file";
    return has;
}

/* "/data/demo_" for "/data/demo_12". False if the path does not end in a number. */
static bool stem_of(const char *path, cmg_digest *stem) {
    size_t length = strlen(path);
    while (length > 0 && isdigit((unsigned char)path[length - 1]))
        length--;
    *stem = (cmg_digest){0};
    cmg_digest_add(stem, path, length);
    return path[length] != '\0';
}

static bool take_episode(shard_scan *scan, const cmg_group *group, const holding *has,
                         cmg_error *error) {
    if (has->broken)
        return cmg_fail_link(group->id, has->broken, error);
    if (has->second)
        return cmg_fail(error, "%s: group %s holds both %s and %s; choose one with --dataset",
                        scan->scanner->path, group->path, has->held, has->second);
    cmg_digest stem;
    if (stem_of(group->path, &stem) && cmg_seen_find(&scan->stems, stem) < 0 &&
        !cmg_seen_add(&scan->stems, stem, 0, error))
        return false;
    int64_t index = scan->episode_count++;
    if (index == 0)
        scan->found.layout = scan->scanner->layout.kind;
    return index % scan->team != scan->member ||
           cmg_scan_episode(scan->scanner, group, has->name, index == 0, error);
}

/* Within an episode, a group with only some of the datasets, or with qpos where the episode has
 * states, is a part of that episode: its observations, say. */
static bool is_part_of_episode(const shard_scan *scan, const cmg_group *group, const holding *has,
                               int outer) {
    if (outer == NO_EPISODE)
        return false;
    if (scan->has_models)
        return !cmg_has_model(group);
    return has->lacked || has->name != outer;
}

static bool judge_group(shard_scan *scan, const cmg_group *group, int outer, cmg_error *error) {
    const char *file = scan->scanner->path;
    bool selected = cmg_is_selected(scan->input, group->path);
    holding has = look_in(scan, group);
    cmg_digest stem;
    if (!has.held)
        return !selected || !stem_of(group->path, &stem) || outer != NO_EPISODE ||
               cmg_strings_add(&scan->bare, error, "%s", group->path);
    /* A group that --episodes names is not a part of one that it leaves out. */
    if (!selected) {
        scan->found.left_out = true;
        return true;
    }
    if (is_part_of_episode(scan, group, &has, outer))
        return scan->member != 0 || scan->has_models ||
               cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_NESTED, error,
                                   "%s: group %s holds %s, but is taken for a part of the episode "
                                   "around it, and not labelled",
                                   file, group->path, has.held);
    if (has.lacked && !has.broken)
        return cmg_fail(error,
                        "%s: group %s holds %s but no dataset %s; %s, or leave the group out with "
                        "--episodes",
                        file, group->path, has.held, has.lacked,
                        scan->has_models ? "give a --scene whose sources name its poses"
                                         : "correct the scene's sources");
    scan->name_at[group->depth] = has.name;
    return take_episode(scan, group, &has, error);
}

/* A broken link outside any episode may have led to one. */
static bool judge_broken_link(shard_scan *scan, const cmg_group *group, const char *name,
                              cmg_error *error) {
    char *path = cmg_member_path(group->path, name, error);
    if (!path)
        return false;
    bool in_episode = scan->name_at[group->depth] != NO_EPISODE;
    bool selected = cmg_is_selected(scan->input, path);
    free(path);
    if (scan->input->only_episode)
        return true;
    cmg_fail_link(group->id, name, error);
    if (selected && !in_episode)
        return cmg_fail(error, "%s, or name the other episodes with --episodes", error->message);
    return scan->member != 0 || cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_BROKEN_LINK,
                                                    error, "passed over: %s", error->message);
}

static bool visit(void *context, const cmg_group *group, cmg_walk_step *step, cmg_error *error) {
    shard_scan *scan = context;
    scan->scanner->findings->visit++;
    cmg_layout *layout = &scan->layout_at[group->depth];
    if (group->depth > 0)
        *layout = cmg_layout_within(group->id, layout - 1);
    scan->scanner->layout = *layout;
    if (cmg_layout_passes_over(layout, group->path)) {
        *step = CMG_WALK_PAST;
        return true;
    }
    int outer = group->depth > 0 ? scan->name_at[group->depth - 1] : NO_EPISODE;
    scan->name_at[group->depth] = outer;
    bool ok = judge_group(scan, group, outer, error);
    for (size_t i = 0; ok && i < group->member_count; i++) {
        const cmg_member *member = &group->members[i];
        if (member->object.kind == CMG_OBJECT_BROKEN)
            ok = judge_broken_link(scan, group, member->name, error);
        if (member->object.kind == CMG_OBJECT_DATASET && strcmp(member->name, "scene") != 0)
            scan->found.has_datasets = true;
    }
    return ok;
}

static bool report_bare_groups(const shard_scan *scan, cmg_error *error) {
    for (size_t i = 0; i < scan->bare.count; i++) {
        cmg_digest stem;
        stem_of(scan->bare.items[i], &stem);
        if (cmg_seen_find(&scan->stems, stem) >= 0 &&
            !cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_BARE_GROUP, error,
                                 "%s: group %s is named like the episodes, but holds none of the "
                                 "scene's datasets, and is not labelled",
                                 scan->scanner->path, scan->bare.items[i]))
            return false;
    }
    return true;
}

static bool report_shard(shard_scan *scan, hid_t file, bool has_scene, cmg_error *error) {
    const cmg_scene_choice *choice = &scan->scanner->state->choice;
    const char *path = scan->scanner->path;
    cmg_findings *findings = scan->scanner->findings;
    scan->found.first = cmg_first_stamp(file, scan->found.present);
    char *real = cmg_real_path(path, error);
    bool ok = real && report_bare_groups(scan, error);
    findings->visit = -1;
    ok = ok &&
         cmg_findings_add(findings, CMG_FOUND_SHARD, &scan->found, sizeof scan->found, real, error);
    free(real);
    if (ok && scan->episode_count == 0 && scan->found.has_datasets && !scan->found.left_out)
        return cmg_findings_notice(findings, CMG_NOTICE_BARE_SHARD, error,
                                   "%s holds none of the scene's datasets, and gives no rows",
                                   path);
    if (ok && scan->episode_count > 0 && choice->kind == CMG_SCENE_EMBEDDED && !has_scene)
        return cmg_findings_notice(findings, CMG_NOTICE_NO_SCENE, error,
                                   "%s holds no scene, and is labelled with %s", path,
                                   choice->origin);
    return ok;
}

static bool scan_shard(cmg_scanner *scanner, size_t shard, int member, int team, cmg_error *error) {
    const cmg_dataset_state *state = scanner->state;
    shard_scan scan = {.scanner = scanner,
                       .input = state->input,
                       .plan = &state->plan,
                       .has_models = state->choice.kind == CMG_SCENE_MODELS,
                       .member = member,
                       .team = team};
    scanner->path = state->paths.items[shard];
    scanner->findings->shard = (int32_t)shard;
    scanner->findings->visit = 0;
    hid_t file;
    if (!cmg_file_stamp(scanner->path, &scan.found.present, error) ||
        !cmg_shard_open(scanner->path, &file, error))
        return false;
    if (file < 0)
        return true;
    const char *only = state->input->only_episode;
    scan.layout_at[0] = only ? cmg_layout_at(file, only) : cmg_recognise_layout(file);
    scan.found.layout = scan.layout_at[0].kind;
    bool has_scene;
    bool ok = cmg_check_root_scene(state, file, scanner->path, &has_scene, error) &&
              cmg_walk_input(state->input, file, visit, &scan, error) &&
              (member != 0 || report_shard(&scan, file, has_scene, error));
    cmg_strings_free(&scan.bare);
    cmg_seen_free(&scan.stems);
    cmg_h5_close(file);
    return ok;
}

static bool scan_only_model(cmg_scanner *scanner, cmg_error *error) {
    const cmg_scene_choice *choice = &scanner->state->choice;
    if (scanner->state->plan.form != CMG_FORM_MODEL || choice->kind == CMG_SCENE_MODELS)
        return true;
    cmg_digest identity;
    cmg_model_text model = {choice->text, choice->origin, choice->directory, NULL};
    scanner->findings->shard = -1;
    return cmg_scan_model(scanner, &model, &identity, error);
}

bool cmg_scan(const cmg_dataset_state *state, int rank, int size, cmg_findings *findings,
              cmg_error *error) {
    cmg_scanner scanner = {.state = state, .findings = findings};
    size_t count = state->paths.count;
    size_t team = (size_t)size > count ? (size_t)size / count : 1;
    team = team < MAX_RANKS_A_SHARD ? team : MAX_RANKS_A_SHARD;
    /* Runs of shards, so that the lowest rank that fails has the first faulty shard. */
    size_t teams = (size_t)size / team, own = (size_t)rank / team;
    bool ok = rank != 0 || scan_only_model(&scanner, error);
    for (size_t shard = own * count / teams; ok && own < teams && shard < (own + 1) * count / teams;
         shard++)
        ok = scan_shard(&scanner, shard, rank % (int)team, (int)team, error);
    cmg_scanner_free(&scanner);
    return ok;
}
