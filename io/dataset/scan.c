/* Which groups of a rank's shards hold episodes. */
#include "io/dataset/scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/episode_filter.h"
#include "io/dataset/shards.h"
#include "io/recorders/recognise.h"
#include "io/scene/load.h"

/* With fewer shards than ranks, up to this many ranks walk one shard and share out its groups. */
enum { MAX_RANKS_A_SHARD = 16 };
enum { NO_EPISODE = -1 };

typedef struct {
    cmg_scanner *scanner;
    const cmg_input *input;
    const char *path;
    cmg_episode_filter selection;
    cmg_recording_stack recordings;
    int member, team;
    int64_t holder_count, rows;
    bool has_scene, has_data, left_out;
    int usual_at[CMG_MAX_GROUP_DEPTH + 1]; /* of the innermost episode at each depth of the walk */
    /* Whether the group at each depth was checked for a scene, and has one. */
    struct {
        bool is_checked, has_scene;
    } stored_at[CMG_MAX_GROUP_DEPTH + 1];
    cmg_digest_map stems; /* of the episodes' paths */
    cmg_strings bare;     /* numbered groups with data, but none of the datasets */
} shard_scan;

/* What a group has of the scene's datasets. */
typedef struct {
    int usual;                   /* the first of the usual names that it holds */
    const char *held, *lacked;   /* an example of each */
    const char *broken, *second; /* a broken link; another name that would do as well */
    bool only_scene;             /* it has a scene of its own, and none of that scene's datasets */
} holding;

static bool holds(const cmg_group *group, const char *name, holding *has) {
    cmg_object_kind kind = cmg_group_find(group, name).kind;
    has->broken = kind == CMG_OBJECT_BROKEN ? name : has->broken;
    return kind == CMG_OBJECT_DATASET || kind == CMG_OBJECT_BROKEN;
}

static holding look_in(const cmg_pose_plan *plan, const cmg_group *group) {
    holding has = {0};
    for (int slot = 0; slot < (int)plan->slots.count; slot++) {
        int names = slot == plan->open_slot ? (int)plan->usual.count : 1, usual = 0;
        while (usual < names && !holds(group, cmg_slot_name(plan, slot, usual), &has))
            usual++;
        const char **example = usual < names ? &has.held : &has.lacked;
        usual = usual < names ? usual : 0;
        *example = *example ? *example : cmg_slot_name(plan, slot, usual);
        has.usual = slot == plan->open_slot ? usual : has.usual;
    }
    if (has.held && plan->usual.count > 1 && strcmp(has.held, "pose") == 0 &&
        cmg_group_find(group, "poses").kind == CMG_OBJECT_DATASET)
        has.second = "poses";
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

static bool check_scenes(shard_scan *scan, const cmg_holder_of_rows *holder, cmg_error *error) {
    const cmg_scene_choice *choice = &scan->scanner->state->choice;
    const cmg_recorder *recorder = holder->recording->recorder;
    bool is_stored = scan->has_scene;
    for (const cmg_group *group = holder->group; group->depth > 0; group = group->parent) {
        bool *has_scene = &scan->stored_at[group->depth].has_scene;
        if (!scan->stored_at[group->depth].is_checked &&
            !cmg_check_stored_scene(choice, group->place, has_scene, error))
            return false;
        scan->stored_at[group->depth].is_checked = true;
        is_stored |= *has_scene;
    }
    return choice->kind != CMG_SCENE_RECOGNISED || is_stored || scan->holder_count > 1 ||
           (recorder->has_one_scene &&
            recorder->has_scene(holder->recording, holder->group->place)) ||
           cmg_fail(error,
                    "%s: episode %s is not of the built-in scene step, as the first episode is; "
                    "give --scene",
                    scan->path, holder->group->place.path);
}

static bool report_bare(const shard_scan *scan, const char *group, cmg_error *error) {
    cmg_missing missing = {
        CMG_MISSING_POSE,
        cmg_format(error, "%s%s%s " CMG_HOLDS_NO_DATASETS, scan->path, group ? ":" : "",
                   group ? group : ""),
        group ? "leave such episodes out with --episodes, and label them with their own scene"
              : "leave such files out of the inputs, and label them with their own scene"};
    bool ok = missing.line && cmg_findings_missing(scan->scanner->findings, &missing, error);
    free(missing.line);
    return ok;
}

static bool take_holder(shard_scan *scan, cmg_holder_of_rows *holder, const holding *has,
                        cmg_error *error) {
    cmg_place place = holder->group->place;
    if (has->broken)
        return cmg_fail_link(place, has->broken, error);
    if (has->second)
        return cmg_fail(error, "%s: group %s holds both %s and %s; choose one with --dataset",
                        scan->path, place.path, has->held, has->second);
    cmg_digest stem;
    if (stem_of(place.path, &stem) && !cmg_digest_map_add(&scan->stems, stem, 0, error))
        return false;
    scan->usual_at[holder->group->depth] = holder->usual = has->usual;
    holder->is_first = scan->member == 0 && scan->rows == 0;
    if (scan->holder_count++ % scan->team != scan->member)
        return true;
    if (has->only_scene)
        return report_bare(scan, place.path, error);
    return check_scenes(scan, holder, error) &&
           cmg_scan_group(scan->scanner, holder, &scan->selection, &scan->rows, error);
}

/* Within an episode, a group with only some of the datasets, or with qpos where the episode has
 * states, is a part of that episode: its observations, say. */
static bool judge_group(shard_scan *scan, cmg_holder_of_rows *holder, int outer, cmg_error *error) {
    const cmg_group *group = holder->group;
    const char *path = group->place.path;
    bool has_own = scan->scanner->state->choice.kind == CMG_SCENE_OWN;
    bool selected = cmg_selects_group(&scan->selection, path);
    holding has = look_in(&holder->needs->plan, group);
    has.only_scene = !has.held && has_own && holder->scene;
    has.held = has.only_scene ? "model_file" : has.held;
    cmg_digest stem;
    if (!has.held)
        return !selected || !stem_of(path, &stem) || outer != NO_EPISODE ||
               group->members.count == 0 || cmg_strings_copy(&scan->bare, path, error);
    /* A group that --episodes names is not a part of one that it leaves out. */
    scan->left_out |= !selected;
    if (!selected)
        return true;
    if (outer != NO_EPISODE && (has_own ? !holder->scene : has.lacked || has.usual != outer))
        return has_own ||
               cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_NESTED, error,
                                   "%s: group %s holds %s, but is taken for a part of the "
                                   "episode around it, and not labelled",
                                   scan->path, path, has.held);
    if (has.lacked && !has.broken && !(has.only_scene && scan->input->skip_missing))
        return cmg_fail(error,
                        "%s: group %s holds %s but no dataset %s; %s, or leave the group out with "
                        "--episodes%s",
                        scan->path, path, has.held, has.lacked,
                        has_own ? "give a --scene whose sources name its poses"
                                : "correct the scene's sources",
                        has.only_scene ? " or --skip-missing" : "");
    return take_holder(scan, holder, &has, error);
}

/* Only the rank that will scan a group needs its scene. To the others it is just an episode. */
static bool judge_own_scene(shard_scan *scan, cmg_holder_of_rows *holder, int outer,
                            cmg_error *error) {
    cmg_scanner *scanner = scan->scanner;
    cmg_place place = holder->group->place;
    if (!cmg_selects_group(&scan->selection, place.path)) {
        scan->left_out = true;
        return true;
    }
    if (scan->holder_count % scan->team != scan->member)
        return take_holder(scan, holder, &(holding){0}, error);
    cmg_scene_text scene;
    cmg_holder_of_rows with_scene = *holder;
    with_scene.scene = &scene;
    with_scene.needs = &scanner->own;
    bool ok =
        cmg_read_own_scene(&(cmg_recorded_episode){place, {0}, holder->recording}, &scene, error) &&
        cmg_find_needs(scan->input, &scene, &scanner->own, error) &&
        judge_group(scan, &with_scene, outer, error);
    cmg_scene_text_free(&scene);
    return ok;
}

/* A broken link outside any episode may have led to one. */
static bool judge_broken_link(shard_scan *scan, const cmg_group *group, const char *name,
                              cmg_error *error) {
    char *path = cmg_member_path(group->place.path, name, error);
    if (!path)
        return false;
    bool selected = cmg_selects_group(&scan->selection, path);
    free(path);
    if (scan->input->only_episode)
        return true;
    cmg_fail_link(group->place, name, error);
    if (selected && scan->usual_at[group->depth] == NO_EPISODE)
        return cmg_fail(error, "%s, or name the other episodes with --episodes", error->message);
    return cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_BROKEN_LINK, error,
                               "passed over: %s", error->message);
}

static bool visit(void *context, const cmg_group *group, cmg_walk_step *step, cmg_error *error) {
    shard_scan *scan = context;
    const cmg_dataset_state *state = scan->scanner->state;
    scan->scanner->findings->visit++;
    const cmg_recording *recording = cmg_enter_group(&scan->recordings, group);
    const cmg_recorder *recorder = recording->recorder;
    int outer = group->depth > 0 ? scan->usual_at[group->depth - 1] : NO_EPISODE;
    scan->usual_at[group->depth] = outer;
    scan->stored_at[group->depth].is_checked = false;
    if (cmg_passes_over(recording, group->place.path))
        *step = CMG_WALK_PAST;
    if (group->on_the_way || *step == CMG_WALK_PAST)
        return true;
    bool has_own = state->choice.kind == CMG_SCENE_OWN;
    cmg_holder_of_rows holder = {group,         recording, has_own ? NULL : &state->choice.scene,
                                 &state->needs, 0,         false};
    bool ok = has_own && recorder->has_scene && !recorder->has_one_scene &&
                      recorder->has_scene(recording, group->place)
                  ? judge_own_scene(scan, &holder, outer, error)
                  : judge_group(scan, &holder, outer, error);
    for (size_t i = 0; ok && i < group->members.count; i++) {
        const cmg_member *member = &group->members.items[i];
        if (member->object.kind == CMG_OBJECT_BROKEN)
            ok = judge_broken_link(scan, group, member->name, error);
        scan->has_data |=
            member->object.kind == CMG_OBJECT_DATASET && strcmp(member->name, "scene") != 0;
    }
    return ok;
}

static bool report_shard(shard_scan *scan, const cmg_store *store, cmg_error *error) {
    const cmg_scene_choice *choice = &scan->scanner->state->choice;
    cmg_findings *findings = scan->scanner->findings;
    const char *mask = scan->selection.missing_mask;
    if (mask && scan->holder_count == 0)
        return cmg_fail(error, "%s has no %s; give a mask that it has, or leave the file out",
                        scan->path, mask);
    bool ok = true;
    for (size_t i = 0; ok && i < scan->bare.count; i++) {
        cmg_digest stem;
        stem_of(scan->bare.items[i], &stem);
        ok = cmg_digest_map_find(&scan->stems, stem) < 0 ||
             report_bare(scan, scan->bare.items[i], error);
    }
    if (ok && scan->holder_count == 0 && scan->has_data && !scan->left_out)
        ok = report_bare(scan, NULL, error);
    if (ok && scan->holder_count > 0 && choice->kind == CMG_SCENE_STORED && !scan->has_scene)
        ok = cmg_findings_notice(findings, CMG_NOTICE_NO_SCENE, error,
                                 "%s holds no scene, and is labelled with %s", scan->path,
                                 choice->scene.origin);
    cmg_found_shard found = {store->stamp, store->first_stamp, store->is_writable,
                             scan->left_out ||
                                 (scan->holder_count > 0 && scan->input->episode_glob_count > 0)};
    char *real = ok ? cmg_real_path(scan->path, error) : NULL;
    findings->visit = -1;
    ok = real && cmg_findings_add(findings, CMG_FOUND_SHARD, &found, sizeof found, real, error);
    free(real);
    for (size_t i = 0; ok && i < store->files.count; i++)
        ok = cmg_findings_add(findings, CMG_FOUND_FILE, NULL, 0, store->files.items[i], error);
    return ok;
}

static bool scan_shard(cmg_scanner *scanner, int32_t shard, int member, int team,
                       cmg_error *error) {
    const cmg_dataset_state *state = scanner->state;
    shard_scan scan = {.scanner = scanner,
                       .input = state->input,
                       .path = state->paths.items[shard],
                       .member = member,
                       .team = team};
    scanner->findings->shard = shard;
    scanner->findings->visit = 0;
    cmg_store *store;
    if (!cmg_shard_open(scan.path, &store, error))
        return false;
    if (!store)
        return true;
    bool ok =
        cmg_episode_filter_start(&scan.selection, scan.input, store, error) &&
        cmg_check_stored_scene(&state->choice, (cmg_place){store, "/"}, &scan.has_scene, error) &&
        cmg_walk(store, scan.selection.only_group, visit, &scan, error) &&
        (member != 0 || report_shard(&scan, store, error));
    for (int i = 0; ok && i < scan.input->episode_glob_count; i++)
        ok =
            !scan.selection.matched[i] || cmg_findings_once(scanner->findings, CMG_FOUND_GLOB, NULL,
                                                            0, scan.input->episodes[i], error);
    cmg_leave_groups(&scan.recordings);
    cmg_episode_filter_free(&scan.selection);
    cmg_strings_free(&scan.bare);
    cmg_digest_map_free(&scan.stems);
    cmg_store_close(store);
    return ok;
}

bool cmg_scan(const cmg_dataset_state *state, cmg_scan_scope scope, int rank, int size,
              cmg_findings *findings, cmg_error *error) {
    int32_t *shards = cmg_allocate(state->paths.count, sizeof *shards, error);
    size_t count = 0;
    for (int32_t i = 0; shards && i < (int32_t)state->paths.count; i++)
        if (!scope.wanted || cmg_digest_map_find(scope.wanted, cmg_episode_key(i, "")) >= 0)
            shards[count++] = i;
    size_t team = count > 0 && (size_t)size > count ? (size_t)size / count : 1;
    team = team < MAX_RANKS_A_SHARD ? team : MAX_RANKS_A_SHARD;
    /* Runs of shards, so that the lowest rank that fails has the first faulty shard. */
    size_t teams = (size_t)size / team, own = (size_t)rank / team;
    cmg_scanner scanner = {.state = state, .scope = scope, .findings = findings};
    bool ok = shards != NULL;
    for (size_t i = own * count / teams; ok && own < teams && i < (own + 1) * count / teams; i++)
        ok = scan_shard(&scanner, shards[i], rank % (int)team, (int)team, error);
    cmg_scene_needs_free(&scanner.own);
    cmg_forget_model(&scanner.last_model);
    cmg_digest_map_free(&scanner.stamps);
    cmg_digest_map_free(&scanner.survey_numbers);
    free(scanner.surveys);
    free(shards);
    return ok;
}
