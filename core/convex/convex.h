/* The cores of two shapes in one row, in double, and how they lie.
 *
 * Their *difference* is the set of all a - b. It holds the origin when they overlap, and the
 * distance from the origin to its surface is their distance or their penetration depth. */
#ifndef CMG_CORE_CONVEX_H
#define CMG_CORE_CONVEX_H

#include "core/error.h"

typedef struct cmg_hull cmg_hull;

typedef struct {
    double at[3];
} vec3;

/* Vertices [count, 3], which may be repeated, inside the hull or all in one plane. */
cmg_hull *cmg_hull_new(const double *vertices, int count, cmg_error *error);
/* What a convex shape or a height field needs worked out once: a share of its own, if it has one.
 */
cmg_hull *cmg_shape_hull(const cmg_shape *shape, cmg_error *error);
/* A hull never changes, and any thread may hold it. It goes when its last holder frees it. */
cmg_hull *cmg_hull_share(const cmg_hull *hull);
void cmg_hull_free(const cmg_hull *hull);
/* The memory of a convex shape's. */
size_t cmg_hull_bytes(const cmg_hull *hull);

/* A point, a segment and a rectangle are boxes with some half extents of zero. */
typedef enum { CMG_CORE_BOX, CMG_CORE_CYLINDER, CMG_CORE_ELLIPSOID, CMG_CORE_HULL } cmg_core_kind;

typedef struct {
    cmg_core_kind kind;
    vec3 half; /* of its bounding box; for a cylinder, the radius twice and the half length */
    const cmg_hull *hull;
} cmg_core;

/* A shape's core, and the radius that surrounds it. A plane counts as the point at its origin,
 * and a height field as the box around it. */
cmg_core cmg_shape_core(const cmg_shape *shape, const cmg_hull *hull);
double cmg_core_radius(const cmg_shape *shape);

/* In a frame where B's is centred on the origin and lies along the axes. */
typedef struct {
    cmg_core a, b;
    vec3 centre, axes[3]; /* of A */
    double size;          /* of both and the way between; tolerances are fractions of it */
} cmg_cores;

/* How two cores lie. The normal has unit length and points from B to A. */
typedef struct {
    double distance; /* minus the penetration depth when they overlap */
    vec3 normal;
    bool rough; /* rounding stopped the search before it had proved the normal */
} cmg_separation;

/* As fractions of the size: what the iterations aim for, and what they settle for when rounding
 * stops them first. */
#define CMG_AIM 1e-12
#define CMG_SETTLE 1e-8

/* The cores' signed distance. One above `cutoff`, which must be positive, may come back as any
 * value above the cutoff; every other has the same bits whatever the cutoff. Allocates nothing. */
cmg_separation cmg_separate_cores(const cmg_cores *cores, double cutoff);

#endif
