/* GJK with a row in each lane. Instead of branching on where the origin lies, a step tries every
 * part of the simplex that holds the new point, and keeps the nearest.
 *
 * That nearest point bounds the distance from above, and the room along its direction bounds it
 * from below. A lane's answer stands only when the two meet, so the search need not cope with every
 * degenerate simplex: what it leaves open goes to the slower one in core/convex.
 *
 * Each part of a step waits long for the part before it. So it is done for all the searches in
 * turn, which gives the processor independent work. */
#include "core/kernels/lanes/core_lanes.h"

/* A lane that needs more steps would hold up the others, so it is left open. */
enum { MAX_STEPS = 48 };

/* The squared sine of an angle below which a triangle's normal is too rough to use. */
#define THIN_TRIANGLE 1e-12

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

/* A search's step, between its parts. */
typedef struct {
    search_lanes *search;
    bearing of_a, of_b;
    triple apex;
    ints settled;  /* the lanes whose bounds are close enough, if they can get no closer */
    ints unproved; /* those that stalled before that */
} step_lanes;

CMG_INLINE void take_bearings(step_lanes *step) {
    const search_lanes *search = step->search;
    const core_lanes *cores = search->cores;
    step->of_a = bearing_on(&cores->a, coordinates_along(cores->axes, reversed(search->nearest)));
    step->of_b = bearing_on(&search->b, search->nearest);
}

/* Finds the next corner, and closes the lanes that it shows to be done. */
CMG_INLINE void find_apex(step_lanes *step) {
    search_lanes *search = step->search;
    const core_lanes *cores = search->cores;
    triple turned = combination_of(cores->axes, farthest_on(&cores->a, &step->of_a, search->open));
    search->lowest = choose_triple(search->open, turned, search->lowest);
    triple lowest = sum(search->centre, turned);
    step->apex = difference(lowest, farthest_on(&search->b, &step->of_b, search->open));
    /* The bounds are both multiplied by the upper one. */
    doubles upper = root_of_double(search->squared), lower = inner(step->apex, search->nearest);
    doubles between = search->squared - lower, scale = upper * cores->size;
    search->open &=
        ~(is_less(search->cutoff * upper, lower) | is_at_most(between, CMG_AIM * scale) |
          is_at_most(upper, CMG_AIM * cores->size));
    step->settled = is_at_most(between, CMG_SETTLE * scale);
    if (search->b.kind != CMG_CORE_BOX)
        return;
    /* The box's nearest point mostly does as well as its corner, and spares the steps that would
     * find the way back along an edge. */
    triple across = beyond_box(lowest, search->b.half);
    step->apex = choose_triple(is_at_most(inner(across, search->nearest), lower + between * 0.125),
                               across, step->apex);
}

CMG_INLINE void move_nearer(step_lanes *step) {
    search_lanes *search = step->search;
    nearest_lanes found = extend(&search->simplex, step->apex, search->open);
    ints nearer = search->open & is_less(found.squared, search->squared);
    step->unproved |= search->open & ~nearer & ~step->settled;
    search->stalled |= search->open & ~nearer;
    search->open = nearer;
    search->nearest = choose_triple(nearer, found.point, search->nearest);
    search->squared = choose_double(nearer, found.squared, search->squared);
}

void CMG_PER_ISA(cmg_search_distances)(search_lanes *searches, int count) {
    step_lanes steps[MOST_SEARCHES], *going[MOST_SEARCHES];
    for (int i = 0; i < count; i++) {
        search_lanes *search = steps[i].search = &searches[i];
        triple start = search->nearest;
        search->simplex = (simplex_lanes){{start, start, start}, {splat_int(-1)}};
        search->squared = inner(start, start);
        steps[i].unproved = search->stalled = splat_int(0);
        going[i] = &steps[i];
    }
    for (int step = 0, left = count; step < MAX_STEPS && left > 0; step++) {
        for (int i = 0; i < left; i++)
            take_bearings(going[i]);
        for (int i = 0; i < left; i++)
            find_apex(going[i]);
        int kept = 0;
        for (int i = 0; i < left; i++) {
            going[kept] = going[i];
            kept += any_lane(going[i]->search->open);
        }
        left = kept;
        for (int i = 0; i < left; i++)
            move_nearer(going[i]);
    }
    for (int i = 0; i < count; i++)
        searches[i].open |= steps[i].unproved;
}
