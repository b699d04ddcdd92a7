/* How a demo's rows divide into episodes, and the random numbers that vary them. Every row follows
 * from the seed and its place. */
#ifndef CMG_PIPELINE_DEMO_EPISODES_H
#define CMG_PIPELINE_DEMO_EPISODES_H

#include <stdint.h>

typedef struct {
    uint64_t seed;
    int64_t row_count;
    int64_t usual_rows; /* of an episode; none has twice as many */
    double unevenness;  /* how far an episode's start may stray, as a part of the usual length */
} cmg_demo;

int64_t cmg_demo_episode_count(const cmg_demo *demo);
/* The first row of an episode; for the episode count, the row count. */
int64_t cmg_demo_episode_start(const cmg_demo *demo, int64_t episode);
int64_t cmg_demo_episode_rows(const cmg_demo *demo, int64_t episode);

/* The state of an episode's random numbers. */
uint64_t cmg_demo_random(const cmg_demo *demo, int64_t episode);
double cmg_uniform(uint64_t *random, double low, double high);
double cmg_noise(uint64_t *random, double size);

/* Rises from 0 to 1 as `time` goes from `start` to `end`, and is still at both. */
double cmg_ease(double time, double start, double end);

#endif
