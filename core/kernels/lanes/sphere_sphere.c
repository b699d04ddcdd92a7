#include "core/kernels/lanes/kernels.h"

bool CMG_PER_ISA(cmg_sphere_sphere)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                    floats *gaps) {
    (void)limit;
    floats between[3];
    displacement(a, b, between);
    gaps[0] = square_root(dot(between, between)) - (a->plan->radius + b->plan->radius);
    return true;
}
