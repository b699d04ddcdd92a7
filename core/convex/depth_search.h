/* The penetration depth of two cores, by branch and bound over all directions. */
#ifndef CMG_CORE_CONVEX_DEPTH_SEARCH_H
#define CMG_CORE_CONVEX_DEPTH_SEARCH_H

#include "core/convex/cores.h"

/* How far the cores' difference reaches along a unit direction. */
typedef struct {
    double depth;
    vec3 direction;
} cmg_depth;

/* Keeps a unit direction if it is the shallowest so far, and returns its support point. */
static inline vec3 cmg_try_direction(const cmg_cores *cores, vec3 direction, cmg_depth *best) {
    vec3 point = cmg_difference_support(cores, direction);
    double depth = dot(point, direction);
    if (depth < best->depth)
        *best = (cmg_depth){depth, direction};
    return point;
}

/* Improves `best` until no direction can be shallower. The depth is known to be at least `lower`,
 * which is not negative. */
void cmg_search_depth(const cmg_cores *cores, double lower, cmg_depth *best);

#endif
