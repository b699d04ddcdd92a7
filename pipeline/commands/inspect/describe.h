/* What inspect prints about each kind of input. */
#ifndef CMG_PIPELINE_INSPECT_DESCRIBE_H
#define CMG_PIPELINE_INSPECT_DESCRIBE_H

#include "io/inspect/survey.h"
#include "pipeline/terminal/arguments.h"
#include "pipeline/terminal/table.h"

/* The longest that a list may get before the rest is only counted. */
enum { CMG_MOST_LISTED = 40 };

/* Inputs without a scene, or whose scene does not work. */
bool cmg_inspect_survey(const cmg_input *input, const cmg_survey *survey, cmg_error *error);
/* Inputs that can be labelled. It ends with the warnings about the scene's fit. */
bool cmg_inspect_dataset(const cmg_arguments *arguments, cmg_dataset *dataset,
                         const cmg_survey *survey, cmg_error *error);
bool cmg_inspect_labels(const char *path, cmg_error *error);

/* The value of --quaternion, or NULL. */
const char *cmg_order_flag(const cmg_input *input);

/* Facts that datasets and label files share. */
void cmg_add_episode_facts(cmg_table *facts, const int64_t *offsets, int64_t count,
                           const char *first, const char *last);
void cmg_add_band_facts(cmg_table *facts, double epsilon_on, double epsilon_pen, double max_gap);
/* One row each, with the name on the first. */
void cmg_add_list_facts(cmg_table *facts, const char *name, const cmg_strings *items);

#endif
