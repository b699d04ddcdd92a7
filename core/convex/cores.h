/* The cores of two shapes, in a frame where B's is centred on the origin and lies along the axes.
 *
 * Their *difference* is the set of all a - b. It holds the origin when they overlap, and the
 * distance from the origin to its surface is their distance or their penetration depth. */
#ifndef CMG_CORE_CONVEX_CORES_H
#define CMG_CORE_CONVEX_CORES_H

#include "core/convex/hull.h"

/* A point, a segment and a rectangle are boxes with some half extents of zero. */
typedef enum { CMG_CORE_BOX, CMG_CORE_CYLINDER, CMG_CORE_HULL } cmg_core_kind;

typedef struct {
    cmg_core_kind kind;
    vec3 half; /* of its bounding box; for a cylinder, the radius twice and the half length */
    const cmg_hull *hull;
} cmg_core;

typedef struct {
    cmg_core a, b;
    vec3 centre, axes[3]; /* of A */
    double size;          /* of both and the way between; tolerances are fractions of it */
} cmg_cores;

/* How two cores lie. The normal has unit length and points from B to A, or is zero if unknown. */
typedef struct {
    double distance; /* minus the penetration depth when they overlap */
    vec3 normal;
} cmg_separation;

/* As fractions of the size: what the iterations aim for, and what they settle for when rounding
 * stops them first. */
#define CMG_AIM 1e-12
#define CMG_SETTLE 1e-8

static inline vec3 cmg_frame_axis(const cmg_frame *frame, int axis) {
    return vec(frame->rotation[0][axis], frame->rotation[1][axis], frame->rotation[2][axis]);
}

/* A shape's core, and the radius that surrounds it. Not for a plane. */
cmg_core cmg_shape_core(const cmg_placed_shape *placed);
double cmg_core_radius(const cmg_shape *shape);

/* A plane counts as the point at its origin. */
void cmg_place_cores(const cmg_placed_shape *a, const cmg_placed_shape *b, cmg_cores *cores);

/* The cores' signed distance. One above `cutoff`, which must be positive, may come back as any
 * value above the cutoff. */
cmg_separation cmg_separate_cores(const cmg_cores *cores, double cutoff);

/* A point of the core that lies farthest along a direction, in the core's own frame. */
static inline vec3 cmg_core_support(const cmg_core *core, vec3 direction) {
    if (core->kind == CMG_CORE_HULL)
        return cmg_hull_support(core->hull, direction);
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
