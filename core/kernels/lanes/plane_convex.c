/* A sunk shape leaves a plane along its normal, so the gap is the signed height of its lowest
 * point.
 */
#include "core/kernels/lanes/core_lanes.h"
#include "core/kernels/lanes/kernels.h"

static doubles eighth_of_gap(const shape_lanes *plane, const shape_lanes *shape, int half) {
    triple axes[3];
    find_exact_axes(shape, half, axes);
    triple up = {{plane->normal[0][half], plane->normal[1][half], plane->normal[2][half]}};
    triple down = coordinates_along(axes, reversed(up));
    doubles reach = inner(farthest_point(&shape->plan->core, down), down);
    return eighth_of_centre_height(plane, shape, half) - (reach + shape->plan->core_radius) * 0.125;
}

bool CMG_PER_ISA(cmg_plane_convex)(const tile_lanes *tile, const shape_lanes *a,
                                   const shape_lanes *b, floats limit, floats *gaps) {
    (void)tile;
    floats lowest_corner = centre_height(a, b);
    for (int k = 0; k < 3; k++)
        lowest_corner -= magnitude(dot(a->axes[2], b->axes[k])) * b->plan->half[k];
    if (!any_lane(lowest_corner <= limit))
        return false;
    gaps[0] = narrow(eighth_of_gap(a, b, 0), eighth_of_gap(a, b, 1)) * 8;
    return true;
}
