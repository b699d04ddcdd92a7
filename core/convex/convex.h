/* The gap rule for one row in double, for any two shapes but two planes. */
#ifndef CMG_CORE_CONVEX_H
#define CMG_CORE_CONVEX_H

#include "core/catalog.h"
#include "core/pose.h"

/* Vertices [count, 3], which may be repeated, inside the hull or all in one plane. */
cmg_hull *cmg_hull_new(const double *vertices, int count, cmg_error *error);
void cmg_hull_free(cmg_hull *hull);

typedef struct {
    const cmg_shape *shape;
    const cmg_hull *hull; /* of a convex shape */
    bool split;           /* a box with a feature for each face */
    cmg_frame frame;      /* of the shape itself, its offset included */
} cmg_placed_shape;

/* Fills gaps [A's features, B's features], with six features for a split box and otherwise one.
 * A gap that is above `limit` may come back as any value that is not below the limit; every other
 * gap has the same bits whatever the limit. Allocates nothing. */
void cmg_convex_gaps(const cmg_placed_shape *a, const cmg_placed_shape *b, double limit,
                     double *gaps);

/* The shape's tight world-axis bounds. Not for a plane. */
void cmg_convex_bounds(const cmg_placed_shape *placed, double lower[3], double upper[3]);

#endif
