/* Placing the cores of two shapes, and their farthest points in a direction. */
#ifndef CMG_CORE_CONVEX_CORES_H
#define CMG_CORE_CONVEX_CORES_H

#include "core/convex/hull.h"
#include "core/convex/vector.h"
#include "core/pose.h"

typedef struct {
    const cmg_shape *shape;
    const cmg_hull *hull; /* of a convex shape */
    cmg_frame frame;      /* of the shape itself, its offset included */
} cmg_placed_shape;

static inline vec3 cmg_frame_axis(const cmg_frame *frame, int axis) {
    return vec(frame->rotation[0][axis], frame->rotation[1][axis], frame->rotation[2][axis]);
}

void cmg_place_cores(const cmg_placed_shape *a, const cmg_placed_shape *b, cmg_cores *cores);

static inline double cmg_size_of_cores(const cmg_cores *cores) {
    return norm(plus(plus(cores->a.half, cores->b.half), absolute(cores->centre)));
}

/* An ellipsoid is a stretched ball. A direction of no length gives its centre. */
static inline vec3 cmg_ellipsoid_support(vec3 half, vec3 direction) {
    vec3 stretched = times_each(half, direction);
    double squared = dot(stretched, stretched);
    return times(times_each(half, stretched), squared > 1e-290 ? 1 / sqrt(squared) : 0);
}

/* A point of the core that lies farthest along a direction, in the core's own frame. */
static inline vec3 cmg_core_support(const cmg_core *core, vec3 direction) {
    if (core->kind == CMG_CORE_HULL)
        return cmg_hull_support(core->hull, direction);
    if (core->kind == CMG_CORE_ELLIPSOID)
        return cmg_ellipsoid_support(core->half, direction);
    double x = direction.at[0], y = direction.at[1],
           z = copysign(core->half.at[2], direction.at[2]);
    if (core->kind == CMG_CORE_BOX)
        return vec(copysign(core->half.at[0], x), copysign(core->half.at[1], y), z);
    double squared = x * x + y * y;
    /* A square that has underflowed would put the point off the rim. */
    double stretch = squared > 1e-290 ? core->half.at[0] / sqrt(squared) : 0;
    return vec(x * stretch, y * stretch, z);
}

static inline vec3 cmg_support_of_a(const cmg_cores *cores, vec3 direction) {
    vec3 local = cmg_core_support(&cores->a, onto_axes(cores->axes, direction));
    return plus(cores->centre, from_axes(cores->axes, local));
}

static inline vec3 cmg_difference_support(const cmg_cores *cores, vec3 direction) {
    return minus(cmg_support_of_a(cores, direction),
                 cmg_core_support(&cores->b, opposite(direction)));
}

/* How far A's bounding box reaches from its centre along each axis of the frame. */
static inline vec3 cmg_reach_of_a(const cmg_cores *cores) {
    vec3 axes[3] = {absolute(cores->axes[0]), absolute(cores->axes[1]), absolute(cores->axes[2])};
    return from_axes(axes, cores->a.half);
}

#endif
