/* A scene for the user to finish: its sources are filled in, and its sizes are null. */
#ifndef CMG_IO_INSPECT_STARTER_H
#define CMG_IO_INSPECT_STARTER_H

#include "io/inspect/survey.h"

#define CMG_STARTER_START "{\n  \"bodies\": ["

/* Zeroed, it is empty. */
typedef struct {
    cmg_quaternion_order order; /* for each source with a quaternion, if it is set */
    cmg_bytes text;
    cmg_strings bodies;
    cmg_strings advice; /* what was left out or added, and why */
} cmg_starter;

/* The input's `dataset`, if it is set, is the only one that gives bodies. */
bool cmg_make_starter(const cmg_survey *survey, const cmg_input *input, cmg_starter *starter,
                      cmg_error *error);
void cmg_starter_free(cmg_starter *starter);

#endif
