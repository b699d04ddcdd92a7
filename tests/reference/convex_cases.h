/* Seeded pairs of shapes, most of them in poses that distance algorithms find hard. */
#ifndef CMG_TESTS_REFERENCE_CONVEX_CASES_H
#define CMG_TESTS_REFERENCE_CONVEX_CASES_H

#include "tests/reference/convex.h"

typedef enum {
    CONVEX_ANYWHERE,       /* near or overlapping, turned any way */
    CONVEX_TOUCHING,       /* exactly, or off by anything from 1e-14 to 1e-2 */
    CONVEX_CONCENTRIC,     /* turned any way */
    CONVEX_ALIGNED,        /* on a grid: parallel faces, shared axes, crossing cores */
    CONVEX_NEARLY_ALIGNED, /* the same, off by anything from 1e-14 to 1e-2 */
    CONVEX_KIND_COUNT
} convex_kind;

/* Hulls may be flat, a line or a point, with repeated and inner vertices. Half of the pairs are
 * turned as one and stand a kilometre from the origin. */
void convex_random_pair(uint64_t *seed, convex_kind kind, cmg_shape_type type_a,
                        cmg_shape_type type_b, convex_specimen pair[2]);

cmg_pose convex_random_pose(uint64_t *seed, double reach);

/* The pose `inner`, carried along by the pose `outer`. */
cmg_pose convex_carry(const cmg_pose *outer, const cmg_pose *inner);

#endif
