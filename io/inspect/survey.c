#include "io/inspect/survey.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/episode_filter.h"
#include "io/dataset/shards.h"
#include "io/digest_map.h"
#include "io/recorders/recognise.h"
#include "io/store/walk.h"

/* Judging a dataset reads some of it, so a file of endless distinct names is not judged whole. */
enum { MOST_JUDGED = 2 * CMG_MAX_BODIES };

typedef struct {
    cmg_survey *survey;
    const cmg_input *input;
    bool quick;
    const char *file;
    cmg_recording recording; /* of the file at hand */
    cmg_digest_map judged;   /* paths within an episode; 1 if they look like poses */
    int judged_count;
    cmg_digest_map counted; /* episodes of the file at hand */
} surveyor;

static bool matches_any(const char *name, const char *const *globs) {
    while (*globs && fnmatch(*globs, name, FNM_CASEFOLD) != 0)
        globs++;
    return *globs != NULL;
}

/* Only a scene can say for certain which group is the episode, so this goes by common names. */
static const cmg_group *episode_of(const cmg_group *group, const cmg_array *array) {
    static const char *const episodes[] = {"demo*",       "traj*",    "ep[_0-9-]*", "episode*",
                                           "run[_0-9-]*", "rollout*", "trial*",     "seq*",
                                           "[0-9]*",      NULL};
    static const char *const contents[] = {"env_states", "states", "obs", "next_obs", NULL};
    const cmg_group *named = NULL, *holder = NULL, *above = group;
    for (; above->parent; above = above->parent) {
        if (!named && matches_any(cmg_last_part(above->place.path), episodes))
            named = above;
        if (matches_any(cmg_last_part(above->place.path), contents))
            holder = above->parent;
    }
    if (holder || named)
        return holder ? holder : named;
    /* A dataset of all the bodies' poses lies in its episode's own group. */
    bool has_all_bodies = (array->rank == 3 && array->shape[2] == 7) || array->width == 5 ||
                          (array->width > 7 && array->width % 7 == 0);
    return has_all_bodies ? group : above;
}

static cmg_order_choice order_at(const surveyor *work, const cmg_array *array, const char *path) {
    cmg_recording within = cmg_recording_at((cmg_place){array->store, path}, &work->recording);
    cmg_order_choice order = cmg_usual_order(&within, path);
    cmg_recording_free(&within);
    return order;
}

static bool add_finding(surveyor *work, const cmg_array *array, const char *path,
                        const char *inner_path, cmg_error *error) {
    cmg_survey *survey = work->survey;
    cmg_finding finding = {.shape = cmg_shape_of(array), .width = array->width};
    cmg_error unreadable;
    /* A dataset that cannot be read is a fault only once a scene asks for it. */
    if (!cmg_judge_pose_data(array, cmg_last_part(path), &finding.data, &unreadable))
        finding.data.kind = CMG_DATA_OTHER;
    bool is_poses = finding.data.kind != CMG_DATA_OTHER;
    work->judged_count++;
    if (!cmg_digest_map_add(&work->judged, cmg_text_digest(inner_path), is_poses, error))
        return false;
    if (!is_poses)
        return cmg_strings_add(&survey->others, error, "%s %s", inner_path, finding.shape.text);
    if (survey->finding_count == 0)
        survey->order = order_at(work, array, path);
    if (!cmg_reserve(&survey->findings, &survey->finding_capacity, survey->finding_count + 1,
                     sizeof finding, error))
        return false;
    finding.path = cmg_format(error, "%s", inner_path);
    survey->findings[survey->finding_count++] = finding;
    return finding.path != NULL;
}

static bool note_first_episode(surveyor *work, const char *name, cmg_error *error) {
    if (work->survey->first_episode)
        return true;
    work->survey->first_file = work->file;
    work->survey->first_episode = cmg_format(error, "%s", name);
    return work->survey->first_episode != NULL;
}

static bool count_episode(surveyor *work, const char *name, int64_t rows, cmg_error *error) {
    cmg_survey *survey = work->survey;
    cmg_digest key = cmg_text_digest(name);
    if (cmg_digest_map_find(&work->counted, key) >= 0)
        return true;
    survey->episode_count++;
    survey->row_count += rows;
    return note_first_episode(work, name, error) &&
           cmg_digest_map_add(&work->counted, key, 0, error);
}

static bool survey_array(surveyor *work, const cmg_group *group, const char *name,
                         const cmg_array *array, cmg_error *error) {
    const cmg_group *episode = episode_of(group, array);
    if (!cmg_is_selected(work->input, episode->place.path))
        return true;
    char *path = cmg_member_path(group->place.path, name, error);
    if (!path)
        return false;
    const char *inner_path = path + (episode->parent ? strlen(episode->place.path) : 0) + 1;
    cmg_digest key = cmg_text_digest(inner_path);
    bool ok = true;
    if (cmg_digest_map_find(&work->judged, key) < 0 && array->rows > 0 &&
        work->judged_count < MOST_JUDGED)
        ok = add_finding(work, array, path, inner_path, error);
    if (ok && cmg_digest_map_find(&work->judged, key) == 1)
        ok = count_episode(work, episode->place.path, array->rows, error);
    free(path);
    return ok;
}

static bool lies_within(const cmg_group *group, const char *path) {
    while (group && strcmp(group->place.path, path) != 0)
        group = group->parent;
    return group != NULL;
}

static bool look_for_scene(surveyor *work, const cmg_group *group, cmg_error *error) {
    const cmg_recorder *recorder = work->recording.recorder;
    if (work->survey->has_scene && work->survey->first_episode)
        return true;
    for (size_t i = 0; i < group->members.count; i++)
        work->survey->has_scene |= group->members.items[i].object.kind == CMG_OBJECT_BROKEN;
    cmg_explain_no_scene(&work->recording, group->place, &work->survey->no_scene);
    if (!recorder->has_scene || !recorder->has_scene(&work->recording, group->place))
        return true;
    work->survey->has_scene = true;
    return !cmg_is_selected(work->input, group->place.path) ||
           note_first_episode(work, group->place.path, error);
}

static bool visit(void *context, const cmg_group *group, cmg_walk_step *step, cmg_error *error) {
    surveyor *work = context;
    cmg_survey *survey = work->survey;
    if (work->quick && survey->first_episode && !lies_within(group, survey->first_episode))
        *step = CMG_WALK_STOP;
    else if (cmg_passes_over(&work->recording, group->place.path))
        *step = CMG_WALK_PAST;
    bool ok = *step != CMG_WALK_ON || look_for_scene(work, group, error);
    for (size_t i = 0; ok && *step == CMG_WALK_ON && i < group->members.count; i++) {
        const cmg_member *member = &group->members.items[i];
        cmg_array array;
        cmg_error not_numbers;
        if (member->object.kind != CMG_OBJECT_DATASET ||
            !cmg_array_peek(group->place, member->name, &array, &not_numbers))
            continue;
        ok = survey_array(work, group, member->name, &array, error);
        cmg_array_close(&array);
    }
    return ok;
}

static bool survey_file(surveyor *work, const char *path, cmg_error *error) {
    cmg_survey *survey = work->survey;
    cmg_store *store;
    if (!cmg_shard_open(path, &store, error))
        return false;
    if (!store)
        return true;
    cmg_place root = {store, "/"};
    work->file = path;
    work->recording = cmg_recognise(root, NULL);
    if (survey->file_count++ == 0) {
        survey->recorder = work->recording.recorder;
        survey->first_file = path;
    }
    survey->has_scene |= cmg_store_has(root, "scene");
    bool ok = cmg_walk(store, NULL, visit, work, error);
    cmg_digest_map_free(&work->counted);
    cmg_recording_free(&work->recording);
    cmg_store_close(store);
    return ok;
}

bool cmg_survey_files(const cmg_input *input, bool quick, cmg_survey *survey, cmg_error *error) {
    surveyor work = {.survey = survey, .input = input, .quick = quick};
    const cmg_strings *files = &survey->listing.paths;
    bool ok = cmg_list_shards(input, &survey->listing, error);
    for (size_t i = 0; ok && i < files->count && !(quick && survey->first_episode); i++)
        ok = survey_file(&work, files->items[i], error);
    cmg_digest_map_free(&work.judged);
    return ok;
}

void cmg_survey_free(cmg_survey *survey) {
    for (size_t i = 0; i < survey->finding_count; i++)
        free(survey->findings[i].path);
    free(survey->findings);
    cmg_listing_free(&survey->listing);
    cmg_strings_free(&survey->others);
    free(survey->first_episode);
    *survey = (cmg_survey){0};
}
