#include "core/broadphase/check.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

bool cmg_check_worlds(const int32_t *world, int32_t count, const char *name, cmg_error *error) {
    for (int32_t shape = 0; world && shape < count; shape++)
        if (world[shape] < -1)
            return cmg_fail(error,
                            "%s[%d] is %d; a world is 0 or more, or -1 for a shape that all "
                            "worlds share",
                            name, shape, world[shape]);
    return true;
}

bool cmg_check_cutoffs(const float *cutoff, int32_t count, const char *name, cmg_error *error) {
    for (int32_t shape = 0; cutoff && shape < count; shape++) {
        if (isnan(cutoff[shape]))
            return cmg_fail(error, "%s[%d] is NaN; a cutoff is 0 or more", name, shape);
        if (cutoff[shape] < 0)
            return cmg_fail(error, "%s[%d] is %g; a cutoff is 0 or more", name, shape,
                            cutoff[shape]);
    }
    return true;
}

static bool refuse_corner(const cmg_bounds *bounds, const cmg_corner_names *names, size_t at,
                          cmg_error *error) {
    char frame[32] = "", index[80];
    if (names->frame >= 0)
        snprintf(frame, sizeof frame, "%" PRId64 ", ", names->frame);
    snprintf(index, sizeof index, "[%s%zu, %zu]", frame, at / 3, at % 3);
    float lower = bounds->lower[at], upper = bounds->upper[at];
    if (isnan(lower) || isnan(upper))
        return cmg_fail(error, "%s%s is NaN; give every shape bounds, which may be infinite",
                        isnan(lower) ? names->lower : names->upper, index);
    return cmg_fail(error,
                    "%s%s is %.9g, above %s%s, which is %.9g; check that they are not swapped",
                    names->lower, index, lower, names->upper, index, upper);
}

bool cmg_check_corners(const cmg_bounds *bounds, const cmg_corner_names *names, cmg_error *error) {
    size_t count = 3 * (size_t)bounds->active_count;
    /* Without an early exit, the compiler turns this loop into vectors. */
    int all_sound = 1;
    for (size_t at = 0; at < count; at++)
        all_sound &= bounds->lower[at] <= bounds->upper[at];
    for (size_t at = 0; !all_sound && at < count; at++)
        if (!(bounds->lower[at] <= bounds->upper[at]))
            return refuse_corner(bounds, names, at, error);
    return true;
}
