/* The distance of two cores, by the method of Gilbert, Johnson and Keerthi. */
#ifndef CMG_CORE_CONVEX_GJK_H
#define CMG_CORE_CONVEX_GJK_H

#include "core/convex/convex.h"

/* Points of the cores' difference. */
typedef struct {
    vec3 points[4];
    int count;
} cmg_simplex;

/* `start` is any point of the difference. If the cores touch or overlap, the distance is zero and
 * the simplex holds the origin. The search ends once the distance is proved to exceed `cutoff`. */
cmg_separation cmg_gjk(const cmg_cores *cores, vec3 start, double cutoff, cmg_simplex *simplex);

#endif
