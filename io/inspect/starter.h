/* A scene for the user to finish: its sources are filled in, and its sizes are null. */
#ifndef CMG_IO_INSPECT_STARTER_H
#define CMG_IO_INSPECT_STARTER_H

#include "io/inspect/survey.h"

#define CMG_STARTER_START "{\n  \"bodies\": ["

/* Zeroed, it is empty. */
typedef struct {
    cmg_bytes text;
    cmg_strings bodies;
    cmg_strings advice; /* what was left out or added, and why */
} cmg_starter;

/* `dataset` names the one dataset to take the bodies from, or is NULL. */
bool cmg_make_starter(const cmg_survey *survey, const char *dataset, cmg_starter *starter,
                      cmg_error *error);
void cmg_starter_free(cmg_starter *starter);

#endif
