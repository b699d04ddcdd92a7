/* inspect --write-scene, and the commands that inspect suggests. */
#ifndef CMG_PIPELINE_INSPECT_WRITE_SCENE_H
#define CMG_PIPELINE_INSPECT_WRITE_SCENE_H

#include "io/inspect/survey.h"
#include "pipeline/terminal/arguments.h"

/* True also if no scene is to be written. */
bool cmg_may_write_starter(const cmg_arguments *arguments, const cmg_strings *inputs,
                           cmg_error *error);
bool cmg_write_starter(const cmg_arguments *arguments, const cmg_survey *survey, cmg_error *error);

/* Prints an inspect command for the same episodes, that ends in an option and its value. */
bool cmg_suggest_inspect(const cmg_input *input, const char *option, const char *value,
                         cmg_error *error);

#endif
