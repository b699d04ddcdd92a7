/* The distance from each face of box A to a box or rectangle B that does not cross A.
 *
 * The nearest point of a face is on one of its four edges, or else under B's nearest vertex.
 *
 * Along the line of an edge, at t from its start, the squared distance to B is convex. Half its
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

/* A tiny pull toward the start of the edge gives a root to a term that has no slope. */
CMG_INLINE floats inverse_slope(floats slope) {
    return 1 / (slope + 1e-20F);
}

CMG_INLINE edge_set edges_along(const box_pair *pair, int k) {
    edge_set edges = {.centre = pair->centre[k] + pair->half_a[k]};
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

/* Negative roots may come out in any order: in the end all of them become 0, the edge's start. */
CMG_INLINE floats clamp_root(floats value, floats low, floats high) {
    return greater_size(lesser_size(value, high), low);
}

CMG_INLINE floats clamp_around(floats value, floats middle, floats spread) {
    return clamp_root(value, middle - spread, middle + spread);
}

/* The root while z's term is on one of its sloping lines: that for a rectangle. `pull` is minus
 * each term's value at t = 0, and `centre` is that of the rectangle along the edge. */
CMG_INLINE floats root_beside(const edge_set *edges, const floats pull[3], floats centre) {
    const floats *spread = edges->spread;
    floats x_middle = (pull[2] + pull[0]) * edges->per_xz;
    floats y_middle = (pull[2] + pull[1]) * edges->per_yz, y_spread = spread[1] * edges->per_yz;
    return clamp_root(clamp_around(pull[2] * edges->per_z, x_middle, spread[0] * edges->per_xz),
                      clamp_around(y_middle - y_spread, centre - spread[1], spread[0]),
                      clamp_around(y_middle + y_spread, centre + spread[1], spread[0]));
}

/* The root while z's term is zero: that for B drawn out without end along z. */
CMG_INLINE floats root_between(const edge_set *edges, const floats pull[3]) {
    const floats *spread = edges->spread;
    floats y_middle = pull[1] * edges->per_y, y_spread = spread[1] * edges->per_y;
    floats centre = (pull[0] + pull[1]) * edges->per_xy;
    floats across_x = spread[0] * edges->per_xy, across_y = spread[1] * edges->per_xy;
    return clamp_root(clamp_around(splat(0), pull[0] * edges->per_x, spread[0] * edges->per_x),
                      clamp_around(y_middle - y_spread, centre - across_y, across_x),
                      clamp_around(y_middle + y_spread, centre + across_y, across_x));
}

CMG_INLINE floats box_root(const edge_set *edges, const floats pull[3]) {
    floats spread = edges->spread[2];
    floats low[3] = {pull[0], pull[1], pull[2] - spread};
    floats high[3] = {pull[0], pull[1], pull[2] + spread};
    return clamp_root(root_between(edges, pull), root_beside(edges, low, edges->centre - spread),
                      root_beside(edges, high, edges->centre + spread));
}

/* From each corner of A to B's centre, along B's axes. Bit k of a corner's number is set at the
 * negative end of A's axis k. */
CMG_INLINE void corners_to_b(const box_pair *pair, floats to_b[8][3]) {
    UNROLLED
    for (int m = 0; m < 3; m++) {
        floats from_centre = dot(pair->centre, pair->axes[m]);
        UNROLLED
        for (int corner = 1; corner < 8; corner++) {
            floats sum = from_centre;
            UNROLLED
            for (int k = 0; k < 3; k++) {
                floats along = pair->axes[m][k] * pair->half_a[k];
                sum = corner >> k & 1 ? sum + along : sum - along;
            }
            to_b[corner][m] = sum;
        }
    }
}

/* Lowers the squared distances of the four faces that the edges along k bound. Each step is taken
 * for all four edges before the next, so that the processor always has independent work. */
CMG_INLINE void lower_by_edges(const box_pair *pair, int spans, int k, floats to_b[8][3],
                               floats squared[3][2]) {
    /* The corner at the start of each edge. */
    static const int starts[3][4] = {{1, 5, 3, 7}, {2, 3, 6, 7}, {4, 6, 5, 7}};
    edge_set edges = edges_along(pair, k);
    const floats *from_edge[4];
    floats t[4], distance[4];
    UNROLLED
    for (int edge = 0; edge < 4; edge++)
        from_edge[edge] = to_b[starts[k][edge]];
    UNROLLED
    for (int edge = 0; edge < 4; edge++) {
        floats pull[3];
        UNROLLED
        for (int m = 0; m < 3; m++)
            pull[m] = from_edge[edge][m] * edges.direction[m];
        t[edge] =
            spans == BOX_SPANS ? box_root(&edges, pull) : root_beside(&edges, pull, edges.centre);
        t[edge] = clamp_root(t[edge], splat(0), 2 * pair->half_a[k]);
    }
    UNROLLED
    for (int m = 0; m < 3; m++) {
        UNROLLED
        for (int edge = 0; edge < 4; edge++) {
            floats beyond = from_edge[edge][m] - t[edge] * edges.direction[m];
            beyond = square(m < spans ? excess(beyond, pair->half_b[m]) : beyond);
            distance[edge] = m == 0 ? beyond : distance[edge] + beyond;
        }
    }
    UNROLLED
    for (int edge = 0; edge < 4; edge++) {
        floats *face_i = &squared[(k + 1) % 3][edge / 2], *face_j = &squared[(k + 2) % 3][edge % 2];
        *face_i = lesser_size(*face_i, distance[edge]);
        *face_j = lesser_size(*face_j, distance[edge]);
    }
}

/* The squared distances from the two faces across axis k to the vertex of B that reaches furthest
 * toward them, or infinity if it is not straight above them. If B is nearest to the inside of a
 * face, all of it lies on one side of A, so no other vertex can matter. */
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
    ints facing =
        (magnitude(vertex[i]) <= pair->half_a[i]) & (magnitude(vertex[j]) <= pair->half_a[j]);
    squared[0] = squared[1] = splat(INFINITY);
    if (any_lane(facing)) {
        squared[0] = choose(facing, square(vertex[k] - pair->half_a[k]), squared[0]);
        squared[1] = choose(facing, square(vertex[k] + pair->half_a[k]), squared[1]);
    }
}

/* By A's axis, and then by its positive and negative end: the order of the faces. */
CMG_INLINE void face_distances_squared(const box_pair *pair, int spans, const bool wanted[3],
                                       floats squared[3][2]) {
    floats to_b[8][3];
    corners_to_b(pair, to_b);
    UNROLLED
    for (int k = 0; k < 3; k++)
        vertex_distances_squared(pair, spans, k, squared[k]);
    /* Unrolled, a tile's work would outgrow the processor's cache of decoded instructions. */
    ROLLED
    for (int k = 0; k < 3; k++)
        if (wanted[k])
            lower_by_edges(pair, spans, k, to_b, squared);
}

/* The gaps between B as a whole and A's `features`, once the two have been parted by `depth`.
 * The edges along an axis that is not `wanted` are left out. */
CMG_INLINE void parted_gaps(const box_pair *pair, int spans, int features, floats depth,
                            const bool wanted[3], floats *gaps) {
    floats squared[3][2];
    face_distances_squared(pair, spans, wanted, squared);
    if (features == CMG_FACE_COUNT) {
        UNROLLED
        for (int face = 0; face < CMG_FACE_COUNT; face++)
            gaps[face] = square_root(squared[face / 2][face % 2]) - depth;
        return;
    }
    floats least = squared[0][0];
    UNROLLED
    for (int face = 1; face < CMG_FACE_COUNT; face++)
        least = lesser_size(least, squared[face / 2][face % 2]);
    gaps[0] = choose(depth > 0, -depth, square_root(least));
}

#endif
