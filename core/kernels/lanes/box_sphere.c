/* In the box's frame, where the sphere's core is a point. */
#include "core/kernels/lanes/kernels.h"

/* Moves a point that is inside the box onto the nearest face, the first in the order of the faces
 * if several are. Returns how far it moved. */
CMG_INLINE floats push_out(floats point[3], const floats half[3]) {
    floats inside[3];
    UNROLLED
    for (int k = 0; k < 3; k++)
        inside[k] = half[k] - magnitude(point[k]);
    floats depth = greater(lesser(lesser(inside[0], inside[1]), inside[2]), splat(0));
    ints waiting = depth > 0;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        ints moves = waiting & (inside[k] == depth);
        point[k] = choose(moves, negate_where(point[k] < 0, half[k]), point[k]);
        waiting &= ~moves;
    }
    return depth;
}

bool CMG_PER_ISA(cmg_box_sphere)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                 floats *gaps) {
    (void)limit;
    floats between[3], point[3], half[3], beyond[3];
    displacement(a, b, between);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        point[k] = dot(between, a->axes[k]);
        half[k] = splat(a->plan->half[k]);
    }
    floats sunk = push_out(point, half) + b->plan->radius;
    UNROLLED
    for (int k = 0; k < 3; k++)
        beyond[k] = square(excess(point[k], half[k]));
    if (a->plan->features == 1) {
        gaps[0] = square_root(beyond[0] + beyond[1] + beyond[2]) - sunk;
        return true;
    }
    UNROLLED
    for (int face = 0; face < CMG_FACE_COUNT; face += 2) {
        int k = face / 2;
        floats aside = beyond[(k + 1) % 3] + beyond[(k + 2) % 3];
        gaps[face] = square_root(square(point[k] - half[k]) + aside) - sunk;
        gaps[face + 1] = square_root(square(point[k] + half[k]) + aside) - sunk;
    }
    return true;
}
