/* Bodies and robots for a starter scene, from the datasets that look like poses. */
#ifndef CMG_IO_INSPECT_FOUND_BODIES_H
#define CMG_IO_INSPECT_FOUND_BODIES_H

#include "io/inspect/survey.h"

/* Adds to the scene's lists "bodies" and "robots". Sizes and models are null. `dataset`, unless it
 * is NULL, is the only one that counts. */
bool cmg_add_found_bodies(const cmg_survey *survey, const char *dataset, json_t *scene,
                          cmg_error *error);

#endif
