#include "core/kernels/lanes/bounds.h"
#include "core/kernels/lanes/core_lanes.h"

/* How far a convex shape reaches from its centre along the world's axis k, or against it. */
static floats reach_along(const shape_lanes *shape, int k, float sign) {
    doubles reach[HALVES];
    for (int half = 0; half < HALVES; half++) {
        triple direction;
        UNROLLED
        for (int m = 0; m < 3; m++)
            direction.at[m] = widen(shape->axes[m][k] * sign, half);
        reach[half] =
            inner(farthest_point(&shape->plan->core, direction, splat_int(-1)), direction);
    }
    return narrow(reach[0], reach[1]);
}

/* The result is cut to the loose bounds, so that a pair which those rule out stays ruled out when
 * another lane has them tightened. */
void CMG_PER_ISA(cmg_tighten_bounds)(shape_lanes *shape) {
    for (int k = 0; k < 3; k++) {
        aabb tight, *bounds = &shape->bounds;
        set_bounds(&tight, k, shape_centre(shape, k), reach_along(shape, k, -1),
                   reach_along(shape, k, 1), shape->plan->tolerance);
        bounds->lower[k] = greater(bounds->lower[k], tight.lower[k]);
        bounds->upper[k] = lesser(bounds->upper[k], tight.upper[k]);
    }
    shape->loose = false;
}
