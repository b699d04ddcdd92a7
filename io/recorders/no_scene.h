/* Why a recording without a stored scene gets none from its recorder. */
#ifndef CMG_IO_RECORDERS_NO_SCENE_H
#define CMG_IO_RECORDERS_NO_SCENE_H

#include "io/recorders/recorder.h"

/* Zeroed, it knows of no cause. */
typedef struct {
    char cause[600];  /* follows "holds no scene, and" */
    bool needs_model; /* the rows are joint positions, so a starter scene is no way out */
    bool fits_step;   /* they are as wide as the coordinates of the scene step */
} cmg_no_scene;

/* For each group of a walk. The first cause that is found stays. */
void cmg_explain_no_scene(const cmg_recording *recording, cmg_place group, cmg_no_scene *why);

/* False, with the cause and the ways out. */
bool cmg_fail_no_scene(const char *path, const cmg_no_scene *why, cmg_error *error);

#endif
