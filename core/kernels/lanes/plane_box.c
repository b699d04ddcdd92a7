/* A sunk box leaves a plane along its normal, so a face's gap is always the signed height of its
 * lowest corner. */
#include "core/kernels/lanes/kernels.h"

bool CMG_PER_ISA(cmg_plane_box)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                floats *gaps) {
    (void)limit;
    floats height = centre_height(a, b), rise[3];
    UNROLLED
    for (int k = 0; k < 3; k++)
        rise[k] = dot(a->axes[2], b->axes[k]) * b->plan->half[k];
    /* The faces that hold the lowest corner add nothing to it, and so read exactly the same. */
    floats lowest = height - (magnitude(rise[0]) + magnitude(rise[1]) + magnitude(rise[2]));
    if (b->plan->features == 1) {
        gaps[0] = lowest;
        return true;
    }
    UNROLLED
    for (int face = 0; face < CMG_FACE_COUNT; face += 2) {
        floats up = rise[face / 2];
        gaps[face] = lowest + (magnitude(up) + up);
        gaps[face + 1] = lowest + (magnitude(up) - up);
    }
    return true;
}
