/* A sunk shape leaves a plane along its normal, so the gap is its lowest point's signed height. */
#include "core/kernels/lanes/core_lanes.h"
#include "core/kernels/lanes/kernels.h"

static doubles half_of_gaps(const shape_lanes *plane, const shape_lanes *shape, int half,
                            ints wanted) {
    if (!any_lane(wanted))
        return splat_double(INFINITY);
    triple axes[3];
    find_exact_axes(shape, half, axes);
    triple up = {{plane->normal[0][half], plane->normal[1][half], plane->normal[2][half]}};
    triple down = coordinates_along(axes, reversed(up));
    doubles reach = inner(farthest_point(&shape->plan->core, down, wanted), down);
    reach += shape->plan->core_radius;
    doubles gap =
        snap_to_zero(exact_centre_height(plane, shape, half) - reach, size_of_double(reach));
    return choose_double(wanted, gap, splat_double(INFINITY));
}

bool CMG_PER_ISA(cmg_plane_convex)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                   floats *gaps) {
    floats lowest_corner = centre_height(a, b);
    for (int k = 0; k < 3; k++)
        lowest_corner -= magnitude(dot(a->axes[2], b->axes[k])) * b->plan->half[k];
    if (!any_lane(lowest_corner <= limit))
        return false;
    doubles found[HALVES];
    for (int half = 0; half < HALVES; half++)
        found[half] =
            half_of_gaps(a, b, half, is_at_most(widen(lowest_corner, half), widen(limit, half)));
    gaps[0] = narrow(found[0], found[1]);
    return true;
}
