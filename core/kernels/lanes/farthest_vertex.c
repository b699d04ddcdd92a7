/* A hull's farthest vertex in each lane's direction. A patch that any lane needs is scanned in all,
 * which cannot change the answer of a lane that would have skipped it. */
#include "core/kernels/lanes/core_lanes.h"

enum { BATCH = 64 };

typedef struct {
    doubles height, index;
} leader;

CMG_INLINE doubles vertex_height(const cmg_vertex_twin *twin, int side, const triple *direction) {
    return twin->x[side] * direction->at[0] + twin->y[side] * direction->at[1] +
           twin->z[side] * direction->at[2];
}

CMG_INLINE doubles box_height(const cmg_patch_box *box, const triple *direction) {
    doubles parts[3];
    UNROLLED
    for (int k = 0; k < 3; k++)
        parts[k] =
            greater_double(box->low.at[k] * direction->at[k], box->high.at[k] * direction->at[k]);
    return parts[0] + parts[1] + parts[2];
}

CMG_INLINE void scan(const cmg_hull *hull, int first, int end, const triple *direction,
                     leader *best) {
    doubles index = splat_double(2 * first);
    for (int i = first; i < end; i++) {
        doubles even = vertex_height(&hull->twins[i], 0, direction);
        doubles odd = vertex_height(&hull->twins[i], 1, direction);
        doubles height = greater_double(odd, even);
        /* Indices only grow, so a maximum keeps that of the last improvement. */
        doubles own = index + (doubles)(is_less(even, odd) & (ints)splat_double(1));
        best->index =
            greater_double((doubles)(is_less(best->height, height) & (ints)own), best->index);
        best->height = greater_double(height, best->height);
        index += 2;
    }
}

CMG_INLINE void scan_patches(const cmg_hull *hull, const triple *direction, ints wanted,
                             leader *best) {
    doubles reached = best->height;
    for (int i = 0; i < hull->twin_count; i += CMG_PATCH_TWINS)
        reached = greater_double(vertex_height(&hull->twins[i], 0, direction), reached);
    for (int patch = 0; patch < hull->patch_count;) {
        /* Listing the patches first spares a branch that the processor could not predict. */
        int starts[BATCH], count = 0;
        for (; patch < hull->patch_count && count < BATCH; patch++) {
            starts[count] = patch * CMG_PATCH_TWINS;
            count += any_lane(wanted &
                              is_at_most(reached, box_height(&hull->patches[patch], direction)));
        }
        for (int i = 0; i < count; i++) {
            int end = starts[i] + CMG_PATCH_TWINS;
            scan(hull, starts[i], end < hull->twin_count ? end : hull->twin_count, direction, best);
        }
    }
}

triple CMG_PER_ISA(cmg_farthest_vertex)(const cmg_hull *hull, const triple *direction,
                                        ints wanted) {
    leader best = {.height = splat_double(-INFINITY)};
    if (hull->patch_count <= CMG_FEW_PATCHES)
        scan(hull, 0, hull->twin_count, direction, &best);
    else
        scan_patches(hull, direction, wanted, &best);
    doubles x = {0}, y = {0}, z = {0};
    UNROLLED
    for (int lane = 0; lane < HALF_LANES; lane++) {
        unsigned found = (unsigned)best.index[lane], side = found % 2;
        const cmg_vertex_twin *twin = &hull->twins[found / 2];
        x[lane] = twin->x[side];
        y[lane] = twin->y[side];
        z[lane] = twin->z[side];
    }
    return (triple){{x, y, z}};
}
