/* What the scan learns of an episode's scene, without compiling it. */
#include <stdlib.h>

#include "io/dataset/scan.h"
#include "io/recorders/checks/check.h"
#include "io/recorders/checks/resting.h"
#include "io/scene/load.h"

bool cmg_scan_file(cmg_scanner *scanner, cmg_finding_kind kind, const char *path, uint64_t *assets,
                   cmg_error *error) {
    cmg_digest key = cmg_text_digest(path);
    int64_t checksum = cmg_digest_map_find(&scanner->stamps, key);
    if (checksum < 0) {
        cmg_stamp stamp;
        if (!cmg_file_stamp(path, &stamp, error))
            return false;
        checksum = (int64_t)(cmg_checksum(&stamp, sizeof stamp) >> 1);
        if (!cmg_digest_map_add(&scanner->stamps, key, checksum, error))
            return false;
    }
    const uint64_t both[] = {*assets, (uint64_t)checksum};
    *assets = cmg_checksum(both, sizeof both);
    return cmg_findings_once(scanner->findings, kind, NULL, 0, path, error);
}

static bool report_survey(cmg_scanner *scanner, const cmg_scene_survey *survey, uint64_t *assets,
                          cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < survey->files.count; i++)
        ok = cmg_scan_file(scanner, CMG_FOUND_FILE, survey->files.items[i], assets, error);
    for (size_t i = 0; ok && i < survey->folders.count; i++)
        ok = cmg_findings_once(scanner->findings, CMG_FOUND_FOLDER, NULL, 0,
                               survey->folders.items[i], error);
    for (size_t i = 0; ok && i < survey->missing_count; i++)
        ok = cmg_findings_missing(scanner->findings, &survey->missing[i], error);
    return ok;
}

static bool survey(cmg_scanner *scanner, const cmg_scene_request *request, cmg_digest key,
                   cmg_surveyed *result, cmg_error *error) {
    int64_t known = cmg_digest_map_find(&scanner->survey_numbers, key);
    if (known >= 0) {
        *result = scanner->surveys[known];
        return true;
    }
    cmg_scene_survey found = {0};
    bool ok =
        cmg_survey_scene(request, &found, error) &&
        (scanner->scope.counts_only || report_survey(scanner, &found, &result->assets, error)) &&
        cmg_reserve(&scanner->surveys, &scanner->survey_capacity, scanner->survey_count + 1,
                    sizeof *result, error);
    result->outline = found.outline;
    cmg_scene_survey_free(&found);
    if (!ok)
        return false;
    scanner->surveys[scanner->survey_count] = *result;
    scanner->outlines_differ |= !cmg_digests_equal(result->outline, scanner->surveys[0].outline);
    return cmg_digest_map_add(&scanner->survey_numbers, key, (int64_t)scanner->survey_count++,
                              error);
}

/* Other parts' scenes matter only while they may decide the storage. */
static bool needs_survey(const cmg_scanner *scanner) {
    const cmg_input *input = scanner->state->input;
    return !scanner->scope.counts_only ||
           !(input->dense || input->sparse || scanner->outlines_differ);
}

/* A scene with something missing is refused once all that is missing is known. */
static bool check_recording(const cmg_scanner *scanner, const cmg_recorded_episode *episode,
                            cmg_scene_request request, bool is_task, bool is_first,
                            cmg_error *error) {
    request.skip_missing = true;
    cmg_loaded_scene *loaded = cmg_load_scene(&request, error);
    bool ok = loaded != NULL;
    if (ok && (loaded->survey.missing_count == 0 || scanner->state->input->skip_missing))
        ok = (!is_task || cmg_check_resting(episode, loaded, error)) &&
             (!is_first || cmg_check_robots(episode, loaded, error));
    cmg_loaded_scene_free(loaded);
    return ok;
}

bool cmg_scan_scene(cmg_scanner *scanner, const cmg_holder_of_rows *holder,
                    cmg_found_episode *found, cmg_error *error) {
    const cmg_input *input = scanner->state->input;
    const cmg_scene_text *scene = holder->scene;
    const cmg_loaded_scene *outline = holder->needs->loaded;
    const char *facts_file = json_string_value(holder->recording->facts_file);
    cmg_recorded_episode episode = {holder->group->place, found->slice, holder->recording};
    cmg_episode_request asked;
    if (!cmg_request_scene(input, scene, &episode, &asked, error))
        return false;
    asked.request.last_model = &scanner->last_model;
    cmg_digest key = found->scene = cmg_digest_request(holder->needs, &asked.request);
    found->has_scene = true;
    found->directory = cmg_text_digest(scene->directory).words[0];
    cmg_digest_add(&key, &found->directory, sizeof found->directory);
    cmg_surveyed surveyed = {0};
    if (!cmg_add_episode_values(holder->needs, &asked.request, &found->scene, error) ||
        (needs_survey(scanner) && !survey(scanner, &asked.request, key, &surveyed, error)))
        return false;
    found->outline = surveyed.outline;
    found->assets += surveyed.assets;
    if (!found->is_examined)
        return true;
    /* These two are in the fingerprint by what they say, so their stamps do not count. */
    cmg_findings *findings = scanner->findings;
    bool checks = found->rows > 0 && found->slice.first == 0 && outline &&
                  (holder->is_first || (found->is_task && outline->survey.uses_episode)) &&
                  outline->survey.has_model && !input->only_episode;
    return (!scene->path ||
            cmg_findings_once(findings, CMG_FOUND_FILE, NULL, 0, scene->path, error)) &&
           (!facts_file ||
            cmg_findings_once(findings, CMG_FOUND_FILE, NULL, 0, facts_file, error)) &&
           (!checks || check_recording(scanner, &episode, asked.request, found->is_task,
                                       holder->is_first, error));
}
