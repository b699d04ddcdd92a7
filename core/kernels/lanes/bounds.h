/* World-axis bounds: tight, then padded by the gap's tolerance and rounded outward. */
#ifndef CMG_CORE_KERNELS_LANES_BOUNDS_H
#define CMG_CORE_KERNELS_LANES_BOUNDS_H

#include "core/kernels/lanes/tile.h"

CMG_INLINE floats shape_centre(const shape_lanes *shape, int k) {
    const doubles *position = shape->body->position[k], *shift = shape->shift[k];
    return narrow(position[0] + shift[0], position[1] + shift[1]);
}

/* Sets the bounds on axis k from how far the shape reaches below and above its centre. */
CMG_INLINE void set_bounds(aabb *bounds, int k, floats centre, floats below, floats above,
                           float tolerance) {
    /* A little over 2^-23: half a unit in the last place for the centre, and half for the sum. */
    const float rounding = 1.2e-7F;
    floats padding = magnitude(centre) * rounding + tolerance;
    bounds->lower[k] = centre - (below + padding);
    bounds->upper[k] = centre + (above + padding);
}

/* How far the shape reaches from its centre along each world axis. That of a convex shape is
 * loose: it is the reach of the box around it. */
CMG_INLINE void shape_reach(const shape_lanes *shape, floats reach[3]) {
    const cmg_shape_plan *plan = shape->plan;
    const floats *x = shape->axes[0], *y = shape->axes[1], *z = shape->axes[2];
    if (plan->type == CMG_SPHERE) {
        reach[0] = reach[1] = reach[2] = splat(plan->radius);
    } else if (plan->type == CMG_CAPSULE || plan->type == CMG_CYLINDER) {
        UNROLLED
        for (int k = 0; k < 3; k++) {
            floats rim =
                plan->type == CMG_CAPSULE ? splat(1) : square_root(square(x[k]) + square(y[k]));
            reach[k] = magnitude(z[k]) * plan->half_length + rim * plan->radius;
        }
    } else if (plan->core.kind == CMG_CORE_ELLIPSOID) {
        UNROLLED
        for (int k = 0; k < 3; k++)
            reach[k] = square_root(square(x[k] * plan->half[0]) + square(y[k] * plan->half[1]) +
                                   square(z[k] * plan->half[2]));
    } else {
        UNROLLED
        for (int k = 0; k < 3; k++)
            reach[k] = magnitude(x[k]) * plan->half[0] + magnitude(y[k]) * plan->half[1] +
                       magnitude(z[k]) * plan->half[2];
    }
}

/* What a bound has to exceed to show that two shapes' gap is above this one. */
CMG_INLINE floats padded_limit(floats gap, float tolerance) {
    return gap + (magnitude(gap) * 1e-5F + 2 * tolerance);
}

/* The lanes in which shapes within these bounds may have a gap of `limit` or less. Shapes overlap
 * by no more than their bounds do on any axis, so this holds for a negative limit too. */
CMG_INLINE ints bounds_within(const aabb *a, const aabb *b, floats limit) {
    const floats zero = {0};
    floats widest = splat(-INFINITY), squared = zero;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        floats apart = greater(a->lower[k] - b->upper[k], b->lower[k] - a->upper[k]);
        widest = greater(widest, apart);
        squared += square(greater(apart, zero));
    }
    return (widest <= limit) & (squared <= square(limit));
}

CMG_INLINE ints bounds_overlap(const aabb *a, const aabb *b) {
    ints meet = splat_int(-1);
    UNROLLED
    for (int k = 0; k < 3; k++)
        meet &= (a->lower[k] <= b->upper[k]) & (a->upper[k] >= b->lower[k]);
    return meet;
}

/* The lanes in which the bounds come within `cutoff` of the plane. */
CMG_INLINE ints meets_plane(const shape_lanes *plane, const aabb *bounds, float cutoff) {
    doubles heights[HALVES] = {{0}};
    UNROLLED
    for (int k = 0; k < 3; k++) {
        floats lowest = choose(plane->axes[2][k] < 0, bounds->upper[k], bounds->lower[k]);
        UNROLLED
        for (int half = 0; half < HALVES; half++)
            heights[half] += height_along(plane, k, half, widen(lowest, half), splat_double(0));
    }
    return narrow(heights[0], heights[1]) <= cutoff;
}

CMG_INLINE bool is_compound(const tile_lanes *tile, int body) {
    const int *first_shape = tile->catalog->scene->first_shape;
    return first_shape[body + 1] - first_shape[body] > 1;
}

/* The end of the run of shape pairs that share the shape of body A, found by bisection. */
CMG_INLINE const cmg_shape_pair *end_of_run(const cmg_shape_pair *run, const cmg_shape_pair *end) {
    const cmg_shape_pair *last = run;
    for (ptrdiff_t left = end - run; left > 1; left -= left / 2)
        last += last[left / 2].a == run->a ? left / 2 : 0;
    return last + 1;
}

/* Around all the shapes of a body, given one of them. NULL for a lone plane. */
CMG_INLINE const aabb *body_bounds(const tile_lanes *tile, int body, int shape) {
    if (is_compound(tile, body))
        return &tile->bodies[body].bounds;
    return is_plane(&tile->shapes[shape]) ? NULL : &tile->shapes[shape].bounds;
}

/* How far a shape reaches from its centre along a unit direction of its own frame. */
floats CMG_PER_ISA(cmg_reach_along)(const shape_lanes *shape, const floats direction[3]);

/* Makes a convex shape's loose bounds tight. */
void CMG_PER_ISA(cmg_tighten_bounds)(shape_lanes *shape);

#endif
