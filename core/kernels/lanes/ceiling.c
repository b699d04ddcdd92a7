#include "core/kernels/lanes/bounds.h"

CMG_INLINE bool holds_its_centre(const shape_lanes *shape) {
    return !is_plane(shape) && !shape->plan->core.hull;
}

floats CMG_PER_ISA(cmg_gap_ceiling)(const tile_lanes *tile, const cmg_shape_pair *pair,
                                    const cmg_shape_pair *end, float tolerance) {
    floats least = splat(INFINITY), size = {0};
    for (const cmg_shape_pair *next; pair < end; pair = next) {
        next = end_of_run(pair, end);
        const shape_lanes *a = &tile->shapes[pair->a];
        if (!holds_its_centre(a))
            continue;
        floats centre[3];
        UNROLLED
        for (int k = 0; k < 3; k++) {
            centre[k] = a->bounds.lower[k] + a->bounds.upper[k];
            size = greater(size, magnitude(centre[k]));
        }
        for (; pair < next; pair++) {
            const shape_lanes *b = &tile->shapes[pair->b];
            floats between[3];
            UNROLLED
            for (int k = 0; k < 3; k++)
                between[k] = b->bounds.lower[k] + b->bounds.upper[k] - centre[k];
            if (holds_its_centre(b))
                least = lesser(least, dot(between, between));
        }
    }
    /* So far all is doubled. */
    return square_root(least) * 0.50001F + (size * 1e-6F + 2 * tolerance);
}
