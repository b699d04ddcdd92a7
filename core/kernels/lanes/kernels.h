/* The gap rule for each kind of shape pair, in a file of the same name. */
#ifndef CMG_CORE_KERNELS_LANES_KERNELS_H
#define CMG_CORE_KERNELS_LANES_KERNELS_H

#include "core/kernels/lanes/tile.h"

/* Fills gaps [a's features, b's features]. A gap that is above its lane's limit, which is -inf in
 * a lane that is not wanted, may come back as any value that is not below the limit. A kernel that
 * finds this true of every gap may instead return false and fill none. */
typedef bool gap_kernel(const shape_lanes *a, const shape_lanes *b, floats limit, floats *gaps);

/* For any two shapes that can be a pair. It chooses among the others. */
gap_kernel CMG_PER_ISA(cmg_shape_gaps);

gap_kernel CMG_PER_ISA(cmg_sphere_sphere);
gap_kernel CMG_PER_ISA(cmg_box_sphere);    /* also for a rectangle, as a box of no height */
gap_kernel CMG_PER_ISA(cmg_box_rectangle); /* likewise */
gap_kernel CMG_PER_ISA(cmg_box_box);
gap_kernel CMG_PER_ISA(cmg_plane_sphere);
gap_kernel CMG_PER_ISA(cmg_plane_box);    /* also for a rectangle */
gap_kernel CMG_PER_ISA(cmg_plane_convex); /* also for a capsule, cylinder or ellipsoid */
gap_kernel CMG_PER_ISA(cmg_convex_pair);  /* one of those four with any shape but a plane */
gap_kernel CMG_PER_ISA(cmg_height_field); /* which is A, with any shape but a plane */

/* Whether cmg_convex_pair is their kernel. */
CMG_INLINE bool is_convex_pair(const shape_lanes *a, const shape_lanes *b) {
    const unsigned grounds = 1U << CMG_PLANE | 1U << CMG_HEIGHT_FIELD;
    const unsigned plain = 1U << CMG_SPHERE | 1U << CMG_BOX | 1U << CMG_RECTANGLE;
    unsigned types = 1U << a->plan->type | 1U << b->plan->type;
    return !(types & grounds) && (types & ~plain);
}

/* As cmg_convex_pair. Where it fills the gaps it also gives the world's direction from A to B along
 * which they are measured; that is rough above the limit, and zero where it was not proved. */
bool CMG_PER_ISA(cmg_convex_pair_normal)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                         floats *gaps, floats normal[3]);

#endif
