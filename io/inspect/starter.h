/* A scene for the user to finish or edit: its sources are filled in, and unknown sizes are null. */
#ifndef CMG_IO_INSPECT_STARTER_H
#define CMG_IO_INSPECT_STARTER_H

#include "io/inspect/survey.h"

#define CMG_STARTER_START "{\n  \"bodies\": ["

/* Zeroed, it is empty. */
typedef struct {
    char *text;
    size_t body_count, robot_count;
    bool lacks_sizes;
    cmg_strings advice; /* what was left out or added, and why */

    /* An MJCF model that the input holds, to be written to the file that the scene names. */
    char *model_text, *model_path;
    char *model_directory; /* that its meshes' paths started from */
    bool is_episodes_own;  /* other episodes may have other models */
} cmg_starter;

/* For a scene that will be written to `path`. The input's `dataset`, if it is set, is the only one
 * that gives bodies. Free the starter on failure too. */
bool cmg_make_starter(const cmg_survey *survey, const cmg_input *input, const char *path,
                      cmg_starter *starter, cmg_error *error);
void cmg_starter_free(cmg_starter *starter);

#endif
