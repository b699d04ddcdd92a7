/* Two boxes in the frame of the first, and the separating-axis test that parts them.
 *
 * The second is a box if `spans` is 3 and a rectangle if it is 2. That is a constant in each
 * kernel, so the compiler drops what does not apply. */
#ifndef CMG_CORE_KERNELS_LANES_BOX_PAIR_H
#define CMG_CORE_KERNELS_LANES_BOX_PAIR_H

#include "core/kernels/lanes/tile.h"

enum { RECTANGLE_SPANS = 2, BOX_SPANS = 3 };

typedef struct {
    floats half_a[3], half_b[3];
    floats centre[3], axes[3][3]; /* B's */
} box_pair;

/* The least overlap so far, negative if the boxes are apart, and its unit axis of either sign. */
typedef struct {
    floats depth, axis[3];
} overlap;

CMG_INLINE void relate_boxes(const shape_lanes *a, const shape_lanes *b, box_pair *pair) {
    floats between[3];
    displacement(a, b, between);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        pair->half_a[k] = splat(a->plan->half[k]);
        pair->half_b[k] = splat(b->plan->half[k]);
        pair->centre[k] = dot(between, a->axes[k]);
        UNROLLED
        for (int m = 0; m < 3; m++)
            pair->axes[m][k] = dot(b->axes[m], a->axes[k]);
    }
}

/* Of axes with equal depths, the one that was tried first stays. */
CMG_INLINE void try_axis(overlap *least, floats depth, const floats axis[3]) {
    ints better = depth < least->depth;
    least->depth = lesser(depth, least->depth);
    UNROLLED
    for (int k = 0; k < 3; k++)
        least->axis[k] = choose(better, axis[k], least->axis[k]);
}

/* How far A reaches from its centre along B's axis m. */
CMG_INLINE floats reach_of_a(const box_pair *pair, int m) {
    const floats *axis = pair->axes[m];
    floats sizes[3] = {magnitude(axis[0]), magnitude(axis[1]), magnitude(axis[2])};
    return dot(sizes, pair->half_a);
}

/* How far B reaches from its centre along A's axis k. */
CMG_INLINE floats reach_of_b(const box_pair *pair, int spans, int k) {
    floats reach = magnitude(pair->axes[0][k]) * pair->half_b[0];
    UNROLLED
    for (int m = 1; m < spans; m++)
        reach += magnitude(pair->axes[m][k]) * pair->half_b[m];
    return reach;
}

/* The least overlap along the normals of the faces. Its negative is a lower bound of any gap. */
CMG_INLINE overlap face_overlap(const box_pair *pair, int spans) {
    overlap least = {.depth = splat(INFINITY)};
    UNROLLED
    for (int k = 0; k < 3; k++) {
        floats reach = pair->half_a[k] + reach_of_b(pair, spans, k), axis[3] = {{0}};
        axis[k] = splat(1);
        try_axis(&least, reach - magnitude(pair->centre[k]), axis);
    }
    UNROLLED
    for (int m = spans == BOX_SPANS ? 0 : 2; m < 3; m++) {
        floats reach = reach_of_a(pair, m);
        if (spans == BOX_SPANS)
            reach += pair->half_b[m];
        try_axis(&least, reach - magnitude(dot(pair->centre, pair->axes[m])), pair->axes[m]);
    }
    return least;
}

/* Tries the normal of A's edges along k and B's along m. Where those are nearly parallel it is
 * mostly rounding, but it is still a direction, and the overlap is measured along that very
 * direction. So it cannot come out too small. */
CMG_INLINE void try_edges(const box_pair *pair, int spans, int k, int m, floats scale,
                          overlap *least) {
    const float parallel = 1e12F;
    int i = (k + 1) % 3, j = (k + 2) % 3;
    floats u = pair->axes[m][i], v = pair->axes[m][j];
    floats reach = magnitude(v) * pair->half_a[i] + magnitude(u) * pair->half_a[j];
    UNROLLED
    for (int other = 0; other < spans; other++)
        if (other != m)
            reach += magnitude(pair->axes[other][j] * u - pair->axes[other][i] * v) *
                     pair->half_b[other];
    floats axis[3] = {{0}};
    floats depth = (reach - magnitude(pair->centre[j] * u - pair->centre[i] * v)) * scale;
    axis[i] = -v * scale;
    axis[j] = u * scale;
    try_axis(least, choose(scale < parallel, depth, splat(INFINITY)), axis);
}

/* Moves B out of A by the shortest way, and returns its length: 0 where they are apart. */
CMG_INLINE floats part_boxes(box_pair *pair, int spans, overlap least) {
    if (!any_lane(least.depth > 0))
        return splat(0);
    /* These take long, so all are started before any is needed. */
    floats scales[3][3];
    UNROLLED
    for (int k = 0; k < 3; k++) {
        UNROLLED
        for (int m = 0; m < spans; m++)
            scales[k][m] = 1 / square_root(square(pair->axes[m][(k + 1) % 3]) +
                                           square(pair->axes[m][(k + 2) % 3]));
    }
    UNROLLED
    for (int k = 0; k < 3; k++) {
        UNROLLED
        for (int m = 0; m < spans; m++)
            try_edges(pair, spans, k, m, scales[k][m], &least);
    }
    floats depth = greater(least.depth, splat(0));
    floats move = negate_where(dot(pair->centre, least.axis) < 0, depth);
    UNROLLED
    for (int k = 0; k < 3; k++)
        pair->centre[k] += move * least.axis[k];
    return depth;
}

#endif
