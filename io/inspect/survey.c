#include "io/inspect/survey.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/choice.h"
#include "io/dataset/seen.h"
#include "io/dataset/shards.h"
#include "io/dataset/walk.h"

/* Judging a dataset reads some of it, so a file of endless distinct names is not judged whole. */
enum { MOST_JUDGED = 2 * CMG_MAX_BODIES };

typedef struct {
    cmg_survey *survey;
    const cmg_input *input;
    bool quick;
    cmg_layout layout; /* of the file at hand */
    cmg_seen judged;   /* paths within an episode; 1 if they look like poses */
    int judged_count;
    cmg_seen counted; /* episodes of the file at hand */
} surveyor;

static bool matches_any(const char *name, const char *const *globs) {
    while (*globs && fnmatch(*globs, name, FNM_CASEFOLD) != 0)
        globs++;
    return *globs != NULL;
}

static const char *last_part(const char *path) {
    return strrchr(path, '/') + 1;
}

/* Only a scene can say for certain which group is the episode, so this goes by common names. */
static const cmg_group *episode_of(const cmg_group *group, const cmg_array *array) {
    static const char *const episodes[] = {"demo*",       "traj*",    "ep[_0-9-]*", "episode*",
                                           "run[_0-9-]*", "rollout*", "trial*",     "seq*",
                                           "[0-9]*",      NULL};
    static const char *const contents[] = {"env_states", "states", "obs", "next_obs", NULL};
    const cmg_group *named = NULL, *holder = NULL, *above = group;
    for (; above->parent; above = above->parent) {
        if (!named && matches_any(last_part(above->path), episodes))
            named = above;
        if (matches_any(last_part(above->path), contents))
            holder = above->parent;
    }
    if (holder || named)
        return holder ? holder : named;
    /* A dataset of all the bodies' poses lies in its episode's own group. */
    bool has_all_bodies = (array->rank == 3 && array->shape[2] == 7) || array->width == 5 ||
                          (array->width > 7 && array->width % 7 == 0);
    return has_all_bodies ? group : above;
}

static bool add_finding(surveyor *work, const cmg_array *array, const char *path,
                        const char *inner_path, cmg_error *error) {
    cmg_survey *survey = work->survey;
    cmg_finding finding = {.shape = cmg_shape_of(array), .width = array->width};
    cmg_error unreadable;
    /* A dataset that cannot be read is a fault only once a scene asks for it. */
    if (!cmg_judge_pose_data(array, last_part(path), &finding.data, &unreadable))
        finding.data.kind = CMG_DATA_OTHER;
    bool is_poses = finding.data.kind != CMG_DATA_OTHER;
    work->judged_count++;
    if (!cmg_seen_add(&work->judged, cmg_text_digest(inner_path), is_poses, error))
        return false;
    if (!is_poses)
        return cmg_strings_add(&survey->others, error, "%s %s", inner_path, finding.shape.text);
    if (survey->finding_count == 0)
        survey->order = cmg_layout_order(&work->layout, path);
    if (!cmg_reserve(&survey->findings, &survey->finding_capacity, survey->finding_count + 1,
                     sizeof finding, error))
        return false;
    finding.path = cmg_format(error, "%s", inner_path);
    survey->findings[survey->finding_count++] = finding;
    return finding.path != NULL;
}

static bool count_episode(surveyor *work, const char *name, int64_t rows, cmg_error *error) {
    cmg_survey *survey = work->survey;
    cmg_digest key = cmg_text_digest(name);
    if (cmg_seen_find(&work->counted, key) >= 0)
        return true;
    survey->episode_count++;
    survey->row_count += rows;
    if (!survey->first_episode)
        survey->first_episode = cmg_format(error, "%s", name);
    return survey->first_episode && cmg_seen_add(&work->counted, key, 0, error);
}

static bool survey_array(surveyor *work, const cmg_group *group, const char *name,
                         const cmg_array *array, cmg_error *error) {
    const cmg_group *episode = episode_of(group, array);
    if (!cmg_is_selected(work->input, episode->path))
        return true;
    char *path = cmg_member_path(group->path, name, error);
    if (!path)
        return false;
    const char *inner_path = path + (episode->parent ? strlen(episode->path) : 0) + 1;
    cmg_digest key = cmg_text_digest(inner_path);
    bool ok = true;
    if (cmg_seen_find(&work->judged, key) < 0 && array->rows > 0 &&
        work->judged_count < MOST_JUDGED)
        ok = add_finding(work, array, path, inner_path, error);
    if (ok && cmg_seen_find(&work->judged, key) == 1)
        ok = count_episode(work, episode->path, array->rows, error);
    free(path);
    return ok;
}

static bool lies_within(const cmg_group *group, const char *path) {
    while (group && strcmp(group->path, path) != 0)
        group = group->parent;
    return group != NULL;
}

static bool visit(void *context, const cmg_group *group, cmg_walk_step *step, cmg_error *error) {
    surveyor *work = context;
    cmg_survey *survey = work->survey;
    if (work->quick && survey->first_episode && !lies_within(group, survey->first_episode))
        *step = CMG_WALK_STOP;
    else if (cmg_layout_passes_over(&work->layout, group->path))
        *step = CMG_WALK_PAST;
    bool ok = true;
    for (size_t i = 0; ok && *step == CMG_WALK_ON && i < group->member_count; i++) {
        const cmg_member *member = &group->members[i];
        cmg_array array;
        cmg_error not_numbers;
        if (member->object.kind != CMG_OBJECT_DATASET ||
            !cmg_array_peek(group->id, member->name, &array, &not_numbers))
            continue;
        ok = survey_array(work, group, member->name, &array, error);
        cmg_array_close(&array);
    }
    return ok;
}

static bool survey_file(surveyor *work, const char *path, cmg_error *error) {
    cmg_survey *survey = work->survey;
    hid_t file;
    if (!cmg_shard_open(path, &file, error))
        return false;
    if (file < 0)
        return true;
    work->layout = cmg_recognise_layout(file);
    if (survey->file_count++ == 0)
        survey->layout = work->layout.kind;
    bool ok = cmg_walk(file, visit, work, error);
    cmg_seen_free(&work->counted);
    cmg_h5_close(file);
    return ok;
}

bool cmg_survey_files(const cmg_input *input, bool quick, cmg_survey *survey, cmg_error *error) {
    surveyor work = {.survey = survey, .input = input, .quick = quick};
    cmg_h5_lock();
    bool ok =
        cmg_list_shards(input->inputs, input->input_count, &survey->files, &survey->lists, error);
    for (size_t i = 0; ok && i < survey->files.count && !(quick && survey->first_episode); i++)
        ok = survey_file(&work, survey->files.items[i], error);
    cmg_h5_unlock();
    cmg_seen_free(&work.judged);
    return ok;
}

bool cmg_lacks_scene(const cmg_input *input, const cmg_survey *survey) {
    if (input->scene)
        return false;
    cmg_scene_choice choice = {0};
    cmg_error ignored;
    cmg_h5_lock();
    bool lacks = !cmg_choose_scene(input, &survey->files, &choice, &ignored) && choice.absent;
    cmg_h5_unlock();
    cmg_scene_choice_free(&choice);
    return lacks;
}

void cmg_survey_free(cmg_survey *survey) {
    for (size_t i = 0; i < survey->finding_count; i++)
        free(survey->findings[i].path);
    free(survey->findings);
    cmg_strings_free(&survey->files);
    cmg_strings_free(&survey->lists);
    cmg_strings_free(&survey->others);
    free(survey->first_episode);
    *survey = (cmg_survey){0};
}
