/* What the broad phase refuses. A message names the array and the index. */
#ifndef CMG_CORE_BROADPHASE_CHECK_H
#define CMG_CORE_BROADPHASE_CHECK_H

#include "core/error.h"

/* The array may be NULL. */
bool cmg_check_worlds(const int32_t *world, int32_t count, const char *name, cmg_error *error);
bool cmg_check_cutoffs(const float *cutoff, int32_t count, const char *name, cmg_error *error);

typedef struct {
    const char *lower, *upper;
    int64_t frame; /* the arrays' first index, or -1 if they hold one frame */
} cmg_corner_names;

bool cmg_check_corners(const cmg_bounds *bounds, const cmg_corner_names *names, cmg_error *error);

#endif
