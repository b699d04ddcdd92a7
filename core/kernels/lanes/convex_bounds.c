#include "core/kernels/lanes/bounds.h"
#include "core/kernels/lanes/core_lanes.h"

floats CMG_PER_ISA(cmg_reach_along)(const shape_lanes *shape, const floats direction[3]) {
    const cmg_core *core = &shape->plan->core;
    bearing ways[HALVES];
    doubles reach[HALVES];
    UNROLLED
    for (int half = 0; half < HALVES; half++)
        ways[half] =
            bearing_on(core, (triple){{widen(direction[0], half), widen(direction[1], half),
                                       widen(direction[2], half)}});
    for (int half = 0; half < HALVES; half++)
        reach[half] = inner(farthest_on(core, &ways[half], splat_int(-1)), ways[half].direction) +
                      shape->plan->core_radius;
    return narrow(reach[0], reach[1]);
}

/* The result is cut to the loose bounds, so that a pair which those rule out stays ruled out when
 * another lane has them tightened. */
void CMG_PER_ISA(cmg_tighten_bounds)(shape_lanes *shape) {
    for (int k = 0; k < 3; k++) {
        floats up[3] = {shape->axes[0][k], shape->axes[1][k], shape->axes[2][k]};
        floats down[3] = {-up[0], -up[1], -up[2]};
        aabb tight, *bounds = &shape->bounds;
        set_bounds(&tight, k, shape_centre(shape, k), CMG_PER_ISA(cmg_reach_along)(shape, down),
                   CMG_PER_ISA(cmg_reach_along)(shape, up), shape->plan->tolerance);
        bounds->lower[k] = greater(bounds->lower[k], tight.lower[k]);
        bounds->upper[k] = lesser(bounds->upper[k], tight.upper[k]);
    }
    shape->loose = false;
}
