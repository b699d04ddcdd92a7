/* The colliding shapes, grouped by world. */
#ifndef CMG_CORE_BROADPHASE_WORLDS_H
#define CMG_CORE_BROADPHASE_WORLDS_H

#include "core/error.h"

/* Run 0 holds the shapes that all worlds share, if any, and each later run those of one world. */
typedef struct {
    int32_t *shapes; /* rising within each run */
    int32_t *start;  /* [run_count + 1] */
    int32_t run_count;
} cmg_worlds;

/* The struct needs freeing even if this fails. */
bool cmg_group_by_world(const cmg_broadphase_setup *setup, cmg_worlds *worlds, cmg_error *error);
void cmg_worlds_free(cmg_worlds *worlds);

#endif
