#include "core/convex/cores.h"

void cmg_place_cores(const cmg_placed_shape *a, const cmg_placed_shape *b, cmg_cores *cores) {
    cores->a = cmg_shape_core(a->shape, a->hull);
    cores->b = cmg_shape_core(b->shape, b->hull);
    const double(*rotation)[3] = b->frame.rotation;
    vec3 rows[3] = {vec_from(rotation[0]), vec_from(rotation[1]), vec_from(rotation[2])};
    for (int axis = 0; axis < 3; axis++)
        cores->axes[axis] = from_axes(rows, cmg_frame_axis(&a->frame, axis));
    /* Subtracting first keeps the precision far from the world's origin. */
    cores->centre = from_axes(rows, minus(vec_from(a->frame.origin), vec_from(b->frame.origin)));
    if (cores->a.hull)
        cores->centre = plus(cores->centre, from_axes(cores->axes, cores->a.hull->centre));
    if (cores->b.hull)
        cores->centre = minus(cores->centre, cores->b.hull->centre);
    cores->size = cmg_size_of_cores(cores);
}
