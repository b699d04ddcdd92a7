/* The demo's episodes: in the step scene, the disk pushes the box to the riser, pivots it over the
 * step's edge and slides it onto the platform. Every row follows from the seed and its place. */
#ifndef CMG_PIPELINE_DEMO_MOTION_H
#define CMG_PIPELINE_DEMO_MOTION_H

#include "core/scene.h"

enum { CMG_DEMO_BODIES = 5, CMG_DEMO_LONGEST_EPISODE = 2000 };

typedef struct {
    const cmg_scene *scene; /* the step scene */
    uint64_t seed;
    int64_t row_count;
} cmg_demo;

int64_t cmg_demo_episode_count(const cmg_demo *demo);
/* The first row of an episode; for the episode count, the row count. */
int64_t cmg_demo_episode_start(const cmg_demo *demo, int64_t episode);

/* Fills poses [rows, CMG_DEMO_BODIES, 7] and time [rows] with a whole episode. */
void cmg_demo_play(const cmg_demo *demo, int64_t episode, float *poses, double *time);

#endif
