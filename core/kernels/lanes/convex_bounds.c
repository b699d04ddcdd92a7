#include "core/kernels/lanes/bounds.h"

/* The result is cut to the loose bounds, so that a pair which those rule out stays ruled out when
 * another lane has them tightened. */
void CMG_PER_ISA(cmg_tighten_bounds)(shape_lanes *shape) {
    const cmg_shape_plan *plan = shape->plan;
    for (int k = 0; k < 3; k++) {
        floats x = shape->axes[0][k], y = shape->axes[1][k], z = shape->axes[2][k];
        floats least = splat(INFINITY), greatest = splat(-INFINITY);
        for (int i = 0; i < plan->vertex_count; i++) {
            const float *vertex = plan->vertices[i];
            floats along = x * vertex[0] + y * vertex[1] + z * vertex[2];
            least = lesser(least, along);
            greatest = greater(greatest, along);
        }
        aabb tight, *bounds = &shape->bounds;
        set_bounds(&tight, k, shape_centre(shape, k), -least, greatest, plan->tolerance);
        bounds->lower[k] = greater(bounds->lower[k], tight.lower[k]);
        bounds->upper[k] = lesser(bounds->upper[k], tight.upper[k]);
    }
    shape->loose = false;
}
