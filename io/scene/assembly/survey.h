/* Filling and reporting a survey. */
#ifndef CMG_IO_SCENE_SURVEY_H
#define CMG_IO_SCENE_SURVEY_H

#include "io/scene/assembly/loaded.h"
#include "io/scene/assembly/request.h"

/* Each copies its texts, and passes over an item that the survey has. */
bool cmg_survey_add_file(cmg_scene_survey *survey, const char *path, cmg_error *error);
bool cmg_survey_add_folder(cmg_scene_survey *survey, const char *path, cmg_error *error);
bool cmg_survey_add_missing(cmg_scene_survey *survey, cmg_missing_kind kind, const char *line,
                            const char *remedy, cmg_error *error);
/* Adds the files, the folders and what is missing. */
bool cmg_survey_add_all(cmg_scene_survey *survey, const cmg_scene_survey *other, cmg_error *error);
void cmg_scene_survey_free(cmg_scene_survey *survey);

/* True if nothing is missing. Otherwise the error lists what is, under each remedy. */
bool cmg_check_whole(const cmg_scene_survey *survey, const cmg_option_names *names,
                     cmg_error *error);

/* The names, with plain words for those that are NULL. */
cmg_option_names cmg_spell_options(const cmg_option_names *names);

#endif
