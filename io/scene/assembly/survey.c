#include "io/scene/assembly/survey.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REMEDIES = 4, LISTED_BYTES = 1000 };

static int compare_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

/* `list` is a letter that keeps the lists' items apart. */
static bool is_new(cmg_scene_survey *survey, char list, const char *item, bool *fresh,
                   cmg_error *error) {
    char *key = cmg_format(error, "%c%s", list, item);
    char *const *stored = key ? tsearch(key, &survey->seen, compare_texts) : NULL;
    *fresh = stored && *stored == key;
    if (!*fresh)
        free(key);
    return stored || cmg_fail_memory(error);
}

bool cmg_survey_add_file(cmg_scene_survey *survey, const char *path, cmg_error *error) {
    bool fresh;
    return is_new(survey, 'f', path, &fresh, error) &&
           (!fresh || cmg_strings_copy(&survey->files, path, error));
}

bool cmg_survey_add_folder(cmg_scene_survey *survey, const char *path, cmg_error *error) {
    bool fresh;
    return is_new(survey, 'd', path, &fresh, error) &&
           (!fresh || cmg_strings_copy(&survey->folders, path, error));
}

bool cmg_survey_add_missing(cmg_scene_survey *survey, cmg_missing_kind kind, const char *line,
                            const char *remedy, cmg_error *error) {
    bool fresh;
    if (!is_new(survey, 'm', line, &fresh, error))
        return false;
    if (!fresh)
        return true;
    if (!cmg_reserve(&survey->missing, &survey->missing_capacity, survey->missing_count + 1,
                     sizeof *survey->missing, error))
        return false;
    cmg_missing added = {kind, cmg_format(error, "%s", line), cmg_format(error, "%s", remedy)};
    if (added.line && added.remedy) {
        survey->missing[survey->missing_count++] = added;
        return true;
    }
    free(added.line);
    free(added.remedy);
    return false;
}

bool cmg_survey_add_all(cmg_scene_survey *survey, const cmg_scene_survey *other, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < other->files.count; i++)
        ok = cmg_survey_add_file(survey, other->files.items[i], error);
    for (size_t i = 0; ok && i < other->folders.count; i++)
        ok = cmg_survey_add_folder(survey, other->folders.items[i], error);
    for (size_t i = 0; ok && i < other->missing_count; i++)
        ok = cmg_survey_add_missing(survey, other->missing[i].kind, other->missing[i].line,
                                    other->missing[i].remedy, error);
    return ok;
}

void cmg_scene_survey_free(cmg_scene_survey *survey) {
    for (size_t i = 0; i < survey->missing_count; i++) {
        free(survey->missing[i].line);
        free(survey->missing[i].remedy);
    }
    free(survey->missing);
    cmg_strings_free(&survey->files);
    cmg_strings_free(&survey->folders);
    tdestroy(survey->seen, free);
    *survey = (cmg_scene_survey){0};
}

cmg_option_names cmg_spell_options(const cmg_option_names *names) {
    return (cmg_option_names){names->mesh_dir ? names->mesh_dir : "a mesh directory",
                              names->robot ? names->robot : "the robot's file",
                              names->skip_missing ? names->skip_missing
                                                  : "the option to skip what is missing",
                              names->none};
}

/* As many of the lines with this remedy as fit in `room`, and at least one. */
static bool list_group(const cmg_scene_survey *survey, const char *remedy, size_t room,
                       cmg_bytes *text, cmg_error *error) {
    size_t start = text->size, unlisted = 0;
    for (size_t i = 0; i < survey->missing_count; i++) {
        const char *line = survey->missing[i].line;
        if (strcmp(survey->missing[i].remedy, remedy) != 0)
            continue;
        if (unlisted > 0 || (text->size > start && text->size - start + strlen(line) > room))
            unlisted++;
        else if (!cmg_bytes_print(text, error, "\n  %.300s", line))
            return false;
    }
    return (unlisted == 0 || cmg_bytes_print(text, error, "\n  and %zu more", unlisted)) &&
           cmg_bytes_print(text, error, "\n    -> %s", remedy);
}

bool cmg_check_whole(const cmg_scene_survey *survey, const cmg_option_names *names,
                     cmg_error *error) {
    if (survey->missing_count == 0)
        return true;
    if (names->none)
        return cmg_fail(error, "%.300s%s; %s", survey->missing->line,
                        survey->missing_count > 1 ? ", and more" : "", survey->missing->remedy);
    cmg_strings remedies = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < survey->missing_count && remedies.count < MOST_REMEDIES; i++)
        ok = cmg_strings_find(&remedies, survey->missing[i].remedy) >= 0 ||
             cmg_strings_copy(&remedies, survey->missing[i].remedy, error);
    cmg_bytes text = {0};
    for (size_t i = 0; ok && i < remedies.count; i++)
        ok = list_group(survey, remedies.items[i], LISTED_BYTES / remedies.count, &text, error);
    if (ok)
        cmg_fail(error, "%zu %s of the input cannot be labelled (%s labels the rest):%s",
                 survey->missing_count, survey->missing_count == 1 ? "part" : "parts",
                 cmg_spell_options(names).skip_missing, text.data);
    cmg_bytes_free(&text);
    cmg_strings_free(&remedies);
    return false;
}
