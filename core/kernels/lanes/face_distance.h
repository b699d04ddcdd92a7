/* The distance from each face of box A to a box or rectangle B that does not cross A.
 *
 * The nearest point of a face is on one of its four edges, or else under B's nearest vertex.
 *
 * Along the line of an edge, at t from its middle, the squared distance to B is convex. Half its
 * slope is a sum of one term for each axis of B, and each term is the median of three straight
 * lines: one below B's extent on that axis, zero within it, and one above. The root of a median of
 * rising functions is the median of their roots. So the nearest t is a nest of clamps over the
 * roots of straight lines, with no branch and no iteration. The distance is then measured from a
 * real point of the edge, so a root that is badly conditioned cannot make it too small. */
#ifndef CMG_CORE_KERNELS_LANES_FACE_DISTANCE_H
#define CMG_CORE_KERNELS_LANES_FACE_DISTANCE_H

#include "core/kernels/lanes/box_pair.h"

/* What the four edges along one axis of A share. The names x, y and z are B's axes. */
typedef struct {
    floats direction[3];
    floats spread[3]; /* how far each half extent of B runs along the edges */
    /* The inverse slopes of the straight lines, by the axes whose terms are not zero. */
    floats per_x, per_y, per_z, per_xy, per_xz, per_yz;
    floats centre; /* B's, along the edges */
} edge_set;

/* A tiny pull toward the middle of the edge gives a root to a term that has no slope. */
CMG_INLINE floats inverse_slope(floats slope) {
    return 1 / (slope + 1e-20F);
}

CMG_INLINE edge_set edges_along(const box_pair *pair, int k) {
    edge_set edges = {.centre = pair->centre[k]};
    floats slope[3];
    UNROLLED
    for (int m = 0; m < 3; m++) {
        edges.direction[m] = pair->axes[m][k];
        edges.spread[m] = magnitude(pair->axes[m][k]) * pair->half_b[m];
        slope[m] = square(pair->axes[m][k]);
    }
    edges.per_x = inverse_slope(slope[0]);
    edges.per_y = inverse_slope(slope[1]);
    edges.per_z = inverse_slope(slope[2]);
    edges.per_xy = inverse_slope(slope[0] + slope[1]);
    edges.per_xz = inverse_slope(slope[0] + slope[2]);
    edges.per_yz = inverse_slope(slope[1] + slope[2]);
    return edges;
}

CMG_INLINE floats clamp_around(floats value, floats middle, floats spread) {
    return clamp(value, middle - spread, middle + spread);
}

/* The root while z's term is on one of its sloping lines: that for a rectangle. `pull` is minus
 * each term's value at t = 0, and `centre` is that of the rectangle along the edge. */
CMG_INLINE floats root_beside(const edge_set *edges, const floats pull[3], floats centre) {
    const floats *spread = edges->spread;
    floats x_middle = (pull[2] + pull[0]) * edges->per_xz;
    floats y_middle = (pull[2] + pull[1]) * edges->per_yz, y_spread = spread[1] * edges->per_yz;
    return clamp(clamp_around(pull[2] * edges->per_z, x_middle, spread[0] * edges->per_xz),
                 clamp_around(y_middle - y_spread, centre - spread[1], spread[0]),
                 clamp_around(y_middle + y_spread, centre + spread[1], spread[0]));
}

/* The root while z's term is zero: that for B drawn out without end along z. */
CMG_INLINE floats root_between(const edge_set *edges, const floats pull[3]) {
    const floats *spread = edges->spread;
    floats y_middle = pull[1] * edges->per_y, y_spread = spread[1] * edges->per_y;
    floats centre = (pull[0] + pull[1]) * edges->per_xy;
    floats across_x = spread[0] * edges->per_xy, across_y = spread[1] * edges->per_xy;
    return clamp(clamp_around(splat(0), pull[0] * edges->per_x, spread[0] * edges->per_x),
                 clamp_around(y_middle - y_spread, centre - across_y, across_x),
                 clamp_around(y_middle + y_spread, centre + across_y, across_x));
}

CMG_INLINE floats box_root(const edge_set *edges, const floats pull[3]) {
    floats spread = edges->spread[2];
    floats low[3] = {pull[0], pull[1], pull[2] - spread};
    floats high[3] = {pull[0], pull[1], pull[2] + spread};
    return clamp(root_between(edges, pull), root_beside(edges, low, edges->centre - spread),
                 root_beside(edges, high, edges->centre + spread));
}

/* `to_b` runs from the middle of the edge to B's centre, along B's axes. */
CMG_INLINE floats edge_distance_squared(const box_pair *pair, int spans, const edge_set *edges,
                                        floats half_length, const floats to_b[3]) {
    floats pull[3], beyond[3];
    UNROLLED
    for (int m = 0; m < 3; m++)
        pull[m] = to_b[m] * edges->direction[m];
    floats t = spans == BOX_SPANS ? box_root(edges, pull) : root_beside(edges, pull, edges->centre);
    t = clamp(t, -half_length, half_length);
    UNROLLED
    for (int m = 0; m < 3; m++) {
        beyond[m] = to_b[m] - t * edges->direction[m];
        if (m < spans)
            beyond[m] = excess(beyond[m], pair->half_b[m]);
    }
    return dot(beyond, beyond);
}

/* Lowers the squared distances of the four faces that the edges along k bound. */
CMG_INLINE void lower_by_edges(const box_pair *pair, int spans, int k, const floats to_b[3],
                               floats squared[3][2]) {
    int i = (k + 1) % 3, j = (k + 2) % 3;
    edge_set edges = edges_along(pair, k);
    UNROLLED
    for (int edge = 0; edge < 4; edge++) {
        int side_i = edge / 2, side_j = edge % 2;
        floats from_edge[3];
        UNROLLED
        for (int m = 0; m < 3; m++) {
            floats along_i = pair->axes[m][i] * pair->half_a[i];
            floats along_j = pair->axes[m][j] * pair->half_a[j];
            from_edge[m] = side_i ? to_b[m] + along_i : to_b[m] - along_i;
            from_edge[m] = side_j ? from_edge[m] + along_j : from_edge[m] - along_j;
        }
        floats distance = edge_distance_squared(pair, spans, &edges, pair->half_a[k], from_edge);
        squared[i][side_i] = lesser(squared[i][side_i], distance);
        squared[j][side_j] = lesser(squared[j][side_j], distance);
    }
}

/* The squared distances from the two faces across axis k to the vertex of B that reaches furthest
 * toward them. If it is nearest to the inside of a face, all of B lies on that side of A. */
CMG_INLINE void vertex_distances_squared(const box_pair *pair, int spans, int k,
                                         floats squared[2]) {
    int i = (k + 1) % 3, j = (k + 2) % 3;
    floats vertex[3] = {pair->centre[0], pair->centre[1], pair->centre[2]};
    ints below = pair->centre[k] < 0;
    UNROLLED
    for (int m = 0; m < spans; m++) {
        floats step = negate_where((pair->axes[m][k] < 0) ^ below, pair->half_b[m]);
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            vertex[axis] -= step * pair->axes[m][axis];
    }
    floats aside =
        square(excess(vertex[i], pair->half_a[i])) + square(excess(vertex[j], pair->half_a[j]));
    squared[0] = square(vertex[k] - pair->half_a[k]) + aside;
    squared[1] = square(vertex[k] + pair->half_a[k]) + aside;
}

/* By A's axis, and then by its positive and negative end: the order of the faces. */
CMG_INLINE void face_distances_squared(const box_pair *pair, int spans, floats squared[3][2]) {
    floats to_b[3];
    UNROLLED
    for (int k = 0; k < 3; k++) {
        to_b[k] = dot(pair->centre, pair->axes[k]);
        vertex_distances_squared(pair, spans, k, squared[k]);
    }
    UNROLLED
    for (int k = 0; k < 3; k++)
        lower_by_edges(pair, spans, k, to_b, squared);
}

/* The gaps between B as a whole and A's `features`, once the two have been parted by `depth`. */
CMG_INLINE void parted_gaps(const box_pair *pair, int spans, int features, floats depth,
                            floats *gaps) {
    floats squared[3][2];
    face_distances_squared(pair, spans, squared);
    if (features == CMG_FACE_COUNT) {
        UNROLLED
        for (int face = 0; face < CMG_FACE_COUNT; face++)
            gaps[face] = square_root(squared[face / 2][face % 2]) - depth;
        return;
    }
    floats least = squared[0][0];
    UNROLLED
    for (int face = 1; face < CMG_FACE_COUNT; face++)
        least = lesser(least, squared[face / 2][face % 2]);
    gaps[0] = choose(depth > 0, -depth, square_root(least));
}

#endif
