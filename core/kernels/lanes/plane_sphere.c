#include "core/kernels/lanes/kernels.h"

bool CMG_PER_ISA(cmg_plane_sphere)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                   floats *gaps) {
    (void)limit;
    gaps[0] = centre_height(a, b) - b->plan->radius;
    return true;
}
