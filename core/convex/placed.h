/* How two placed shapes lie, whatever their types: for principal contacts and touches. */
#ifndef CMG_CORE_CONVEX_PLACED_H
#define CMG_CORE_CONVEX_PLACED_H

#include "core/convex/cores.h"

/* Whether A is the one in whose frame the work should be done. A plane or a height field must be.
 */
bool cmg_is_flatter(const cmg_shape *a, const cmg_shape *b);

/* The signed distance of the cores of two shapes, of which A is not the flatter. It may be cut
 * short if the shapes' gap is clearly above `limit`. */
cmg_separation cmg_separate_shapes(const cmg_shape *a, const cmg_shape *b, const cmg_cores *cores,
                                   double limit);

/* A direction of the frame, in the one that the frame is given in. */
static inline vec3 cmg_out_of_frame(const cmg_frame *frame, vec3 direction) {
    const double(*rotation)[3] = frame->rotation;
    vec3 rows[3] = {vec_from(rotation[0]), vec_from(rotation[1]), vec_from(rotation[2])};
    return onto_axes(rows, direction);
}

#endif
