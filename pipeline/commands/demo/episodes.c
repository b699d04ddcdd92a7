#include "pipeline/commands/demo/episodes.h"

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

double cmg_uniform(uint64_t *random, double low, double high) {
    return low + (high - low) * 0x1p-53 * (double)(int64_t)(next_random(random) >> 11);
}

double cmg_noise(uint64_t *random, double size) {
    return cmg_uniform(random, -size, size);
}

uint64_t cmg_demo_random(const cmg_demo *demo, int64_t episode) {
    uint64_t state = demo->seed;
    state = next_random(&state) + (uint64_t)episode;
    return next_random(&state);
}

int64_t cmg_demo_episode_count(const cmg_demo *demo) {
    int64_t usual = demo->usual_rows;
    int64_t count = demo->row_count / usual + (demo->row_count % usual >= usual / 2);
    return count > 0 ? count : 1;
}

int64_t cmg_demo_episode_start(const cmg_demo *demo, int64_t episode) {
    int64_t count = cmg_demo_episode_count(demo);
    if (episode == 0 || episode == count)
        return episode == 0 ? 0 : demo->row_count;
    uint64_t random = ~cmg_demo_random(demo, episode);
    double place = (double)episode + cmg_noise(&random, demo->unevenness);
    return (int64_t)(place * (double)demo->row_count / (double)count);
}

int64_t cmg_demo_episode_rows(const cmg_demo *demo, int64_t episode) {
    return cmg_demo_episode_start(demo, episode + 1) - cmg_demo_episode_start(demo, episode);
}

double cmg_ease(double time, double start, double end) {
    double part = (time - start) / (end - start);
    return part * part * (3 - 2 * part);
}
