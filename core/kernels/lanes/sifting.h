/* Bounds that rule out most shape pairs of two bodies, however far apart these are. */
#ifndef CMG_CORE_KERNELS_LANES_SIFTING_H
#define CMG_CORE_KERNELS_LANES_SIFTING_H

#include "core/kernels/lanes/bounds.h"

/* No gap is less than the room along a direction. Along the normal of a pair of shapes that is
 * among the nearest, few others leave less room than that pair does. */
typedef struct {
    floats direction[3];       /* of unit length, from A to B; NaN rules nothing out */
    const shape_lanes *origin; /* extents are measured from its centre */
    floats start_of_b;         /* the least extent of B's shapes */
} sieve;

/* The shape pair that is likely to have the least gap. NULL if it has a plane or a height field. */
const cmg_shape_pair *CMG_PER_ISA(cmg_likely_pair)(const tile_lanes *tile,
                                                   const cmg_catalog_pair *pair);

/* Takes its direction from the likely pair. */
void CMG_PER_ISA(cmg_make_sieve)(const tile_lanes *tile, const cmg_catalog_pair *pair,
                                 cmg_shape_pair likely, const floats normal[3], sieve *result);

/* Where a shape ends along the sieve's direction (sign 1), or starts (sign -1), rounded outward.
 * Unless it is `tight`, the box around the shape stands in. */
floats CMG_PER_ISA(cmg_extent)(const sieve *along, const shape_lanes *shape, float sign,
                               bool tight);

/* The lanes in which a shape may lower the gap of some face of a split box. */
ints CMG_PER_ISA(cmg_may_lower_faces)(const shape_lanes *box, const shape_lanes *other,
                                      const floats *gaps, int stride);

#endif
