/* GJK with a row in each lane. Instead of branching on where the origin lies, a step tries every
 * part of the simplex that holds the new point, and keeps the nearest.
 *
 * That nearest point bounds the distance from above, and the room along its direction bounds it
 * from below. A lane's answer stands only when the two meet, so the search need not cope with every
 * degenerate simplex: what it leaves open goes to the slower one in core/convex. */
#include "core/kernels/lanes/core_lanes.h"

/* A lane that needs more steps would hold up the others, so it is left open. */
enum { MAX_STEPS = 48 };

/* The squared sine of an angle below which a triangle's normal is too rough to use. */
#define THIN_TRIANGLE 1e-12

/* Every lane has the first corner. */
typedef struct {
    triple corners[3];
    ints has[3];
} simplex_lanes;

/* A point of the simplex, and which of the old corners it needs beside the new one. */
typedef struct {
    triple point;
    doubles squared;
    ints needs[3];
} nearest_lanes;

/* The point lies between the new corner and the old ones i and j, which may be the same. */
CMG_INLINE void keep_nearer(nearest_lanes *best, ints valid, triple point, int i, int j) {
    doubles squared = inner(point, point);
    ints nearer = valid & is_at_most(squared, best->squared);
    best->point = choose_triple(nearer, point, best->point);
    best->squared = choose_double(nearer, squared, best->squared);
    UNROLLED
    for (int k = 0; k < 3; k++)
        best->needs[k] = k == i || k == j ? best->needs[k] | nearer : best->needs[k] & ~nearer;
}

/* The edges run from the new corner to each old one. */
typedef struct {
    triple apex, edges[3];
    doubles squares[3];
} fan_lanes;

CMG_INLINE void try_edge(fan_lanes *fan, const simplex_lanes *simplex, int i, nearest_lanes *best) {
    triple edge = fan->edges[i] = difference(simplex->corners[i], fan->apex);
    doubles squared = fan->squares[i] = inner(edge, edge), toward = -inner(fan->apex, edge);
    ints within = is_less(splat_double(0), toward) & is_less(toward, squared);
    /* Cross products keep the result square to the edge, however short it is beside the edge. */
    triple point = scaled(crossed(edge, crossed(fan->apex, edge)), 1 / squared);
    keep_nearer(best, simplex->has[i] & within, point, i, i);
}

/* i is less than j. */
CMG_INLINE void try_triangle(const fan_lanes *fan, const simplex_lanes *simplex, int i, int j,
                             nearest_lanes *best) {
    const doubles zero = {0};
    triple normal = crossed(fan->edges[i], fan->edges[j]), swept = crossed(normal, fan->apex);
    doubles squared = inner(normal, normal);
    /* The weights of corners i and j in the origin's projection, times `squared`. */
    doubles weight_i = -inner(swept, fan->edges[j]), weight_j = inner(swept, fan->edges[i]);
    ints within = is_at_most(zero, weight_i) & is_at_most(zero, weight_j) &
                  is_at_most(weight_i + weight_j, squared) &
                  is_less(THIN_TRIANGLE * fan->squares[i] * fan->squares[j], squared);
    triple point = scaled(normal, inner(normal, fan->apex) / squared);
    keep_nearer(best, simplex->has[j] & within, point, i, j);
}

/* Adds a corner, and drops those that the new nearest point does not need. */
CMG_INLINE nearest_lanes extend(simplex_lanes *simplex, triple apex, ints open) {
    nearest_lanes best = {.point = apex, .squared = inner(apex, apex)};
    fan_lanes fan = {.apex = apex};
    try_edge(&fan, simplex, 0, &best);
    if (any_lane(open & simplex->has[1])) {
        try_edge(&fan, simplex, 1, &best);
        try_triangle(&fan, simplex, 0, 1, &best);
    }
    if (any_lane(open & simplex->has[2])) {
        try_edge(&fan, simplex, 2, &best);
        try_triangle(&fan, simplex, 0, 2, &best);
        try_triangle(&fan, simplex, 1, 2, &best);
    }
    const ints *needs = best.needs;
    const triple *old = simplex->corners;
    triple second = choose_triple(needs[0], old[0], choose_triple(needs[1], old[1], old[2]));
    *simplex = (simplex_lanes){{apex, second, choose_triple(needs[2], old[2], old[1])},
                               {splat_int(-1), needs[0] | needs[1] | needs[2],
                                (needs[0] & needs[1]) | (needs[2] & (needs[0] | needs[1]))}};
    return best;
}

ints CMG_PER_ISA(cmg_core_distance)(const core_lanes *cores, const triple *start, doubles cutoff,
                                    ints wanted, separation_lanes *result) {
    simplex_lanes simplex = {{*start, *start, *start}, {splat_int(-1)}};
    nearest_lanes nearest = {.point = *start, .squared = inner(*start, *start)};
    doubles aim = CMG_AIM * cores->size;
    ints open = wanted, unproved = {0};
    for (int step = 0; step < MAX_STEPS; step++) {
        doubles upper = root_of_double(nearest.squared), squared = nearest.squared;
        ints touching = open & is_at_most(upper, aim);
        result->distance = choose_double(touching, splat_double(0), result->distance);
        open &= ~touching;
        if (!any_lane(open))
            break;
        triple point = difference(lowest_of_a(cores, nearest.point, open),
                                  farthest_point(&cores->b, nearest.point, open));
        triple normal = scaled(nearest.point, 1 / upper);
        doubles lower = inner(point, normal);
        result->distance = choose_double(open, upper, result->distance);
        result->normal = choose_triple(open, normal, result->normal);
        open &= ~(is_less(cutoff, lower) | is_at_most(upper - lower, aim));
        if (!any_lane(open))
            break;
        nearest = extend(&simplex, point, open);
        ints stalled = open & ~is_less(nearest.squared, squared);
        unproved |= stalled & ~is_at_most(upper - lower, CMG_SETTLE * cores->size);
        open &= ~stalled;
    }
    return unproved | open;
}
