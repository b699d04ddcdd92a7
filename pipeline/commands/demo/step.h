/* The step demo: the disk pushes the box to the riser, pivots it over the step's edge and slides it
 * onto the platform. */
#ifndef CMG_PIPELINE_DEMO_STEP_H
#define CMG_PIPELINE_DEMO_STEP_H

#include "core/scene.h"
#include "pipeline/commands/demo/episodes.h"

enum { CMG_STEP_DEMO_BODIES = 5, CMG_STEP_DEMO_ROWS = 1000 };

#define CMG_STEP_DEMO                                                                              \
    ((cmg_demo){.row_count = 100000, .usual_rows = CMG_STEP_DEMO_ROWS, .unevenness = 0.3})

/* Fills poses [rows, CMG_STEP_DEMO_BODIES, 7] and time [rows] with a whole episode. */
void cmg_play_step(const cmg_demo *demo, const cmg_scene *scene, int64_t episode, float *poses,
                   double *time);

#endif
