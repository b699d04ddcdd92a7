/* World-axis bounds: tight, then padded by the gap's tolerance and rounded outward. */
#ifndef CMG_CORE_KERNELS_LANES_BOUNDS_H
#define CMG_CORE_KERNELS_LANES_BOUNDS_H

#include "core/kernels/lanes/tile.h"

/* Sets the bounds on axis k from how far the shape reaches below and above its centre. */
CMG_INLINE void set_bounds(aabb *bounds, int k, floats centre, floats below, floats above,
                           float tolerance) {
    /* A little over 2^-23: half a unit in the last place for the centre, and half for the sum. */
    const float rounding = 1.2e-7F;
    const floats finite = splat(3.4e38F);
    centre = clamp(centre, -finite, finite);
    floats padding = magnitude(centre) * rounding + tolerance;
    bounds->lower[k] = centre - (below + padding);
    bounds->upper[k] = centre + (above + padding);
}

/* How far the shape reaches from its centre along world axis k. That of a convex shape is loose:
 * it is the reach of the box around it. */
CMG_INLINE floats shape_reach(const shape_lanes *shape, int k) {
    const cmg_shape_plan *plan = shape->plan;
    floats x = shape->axes[0][k], y = shape->axes[1][k], z = shape->axes[2][k];
    switch (plan->type) {
    case CMG_SPHERE:
        return splat(plan->radius);
    case CMG_CAPSULE:
        return magnitude(z) * plan->half_length + plan->radius;
    case CMG_CYLINDER:
        return magnitude(z) * plan->half_length + square_root(x * x + y * y) * plan->radius;
    default:
        return magnitude(x) * plan->half[0] + magnitude(y) * plan->half[1] +
               magnitude(z) * plan->half[2];
    }
}

CMG_INLINE bool is_compound(const tile_lanes *tile, int body) {
    const int *first_shape = tile->catalog->scene->first_shape;
    return first_shape[body + 1] - first_shape[body] > 1;
}

/* The end of the run of shape pairs that share the shape of body A. */
CMG_INLINE const cmg_shape_pair *end_of_run(const cmg_shape_pair *run, const cmg_shape_pair *end) {
    const cmg_shape_pair *next = run + 1;
    while (next < end && next->a == run->a)
        next++;
    return next;
}

/* Makes a convex shape's bounds tight, at least in the lanes given as from mask_bits. */
void CMG_PER_ISA(cmg_tighten_bounds)(const tile_lanes *tile, shape_lanes *shape, unsigned lanes);

#endif
