/* The broad phase of labelling: which of the catalog's shape pairs are candidates in each row. */
#include "core/kernels/lanes/bounds.h"

/* The rule rounds differently with its two sides exchanged, so `a_first` says which shape has the
 * lower index. */
CMG_INLINE ints bounds_meet(const aabb *a, const aabb *b, bool a_first, float cutoff) {
    const aabb *first = a_first ? a : b, *second = a_first ? b : a;
    ints meet = splat_int(-1);
    UNROLLED
    for (int k = 0; k < 3; k++)
        meet &= (first->lower[k] <= second->upper[k] + cutoff) &
                (first->upper[k] >= second->lower[k] - cutoff);
    return meet;
}

CMG_INLINE ints shapes_meet(const shape_lanes *a, const shape_lanes *b) {
    float cutoff = a->plan->cutoff + b->plan->cutoff;
    if (is_plane(a))
        return meets_plane(a, &b->bounds, cutoff);
    if (is_plane(b))
        return meets_plane(b, &a->bounds, cutoff);
    return bounds_meet(&a->bounds, &b->bounds, a < b, cutoff);
}

/* Tight bounds lie within loose ones, and are worked out only for a pair that those let through. */
CMG_INLINE ints is_candidate(const tile_lanes *tile, shape_lanes *a, shape_lanes *b) {
    ints meet = tile->live & shapes_meet(a, b);
    if (a->loose && any_lane(meet)) {
        CMG_PER_ISA(cmg_tighten_bounds)(a);
        meet &= shapes_meet(a, b);
    }
    if (b->loose && any_lane(meet)) {
        CMG_PER_ISA(cmg_tighten_bounds)(b);
        meet &= shapes_meet(a, b);
    }
    return meet;
}

ints CMG_PER_ISA(cmg_is_candidate)(const tile_lanes *tile, shape_lanes *a, shape_lanes *b) {
    return is_candidate(tile, a, b);
}

static void add_to_heaps(cmg_pair_heap *heaps, unsigned lanes, cmg_shape_pair pair) {
    int first = pair.a < pair.b ? pair.a : pair.b, second = pair.a < pair.b ? pair.b : pair.a;
    while (lanes)
        cmg_pair_heap_add(&heaps[take_lane(&lanes)], first, second);
}

/* Whether the bounds, which belong to body A, may meet a shape of the compound body B. */
CMG_INLINE bool may_meet_body(const tile_lanes *tile, const cmg_catalog_pair *pair,
                              const aabb *bounds) {
    const cmg_body_plan *plans = tile->catalog->plan->bodies;
    return any_lane(tile->live & bounds_meet(bounds, &tile->bodies[pair->b].bounds,
                                             pair->a < pair->b,
                                             plans[pair->a].cutoff + plans[pair->b].cutoff));
}

CMG_INLINE ints count_shape_pair(const tile_lanes *tile, cmg_shape_pair pair,
                                 cmg_pair_heap *heaps) {
    ints candidate = is_candidate(tile, &tile->shapes[pair.a], &tile->shapes[pair.b]);
    if (heaps)
        add_to_heaps(heaps, mask_bits(candidate), pair);
    return -candidate;
}

static ints count_body_pair(const tile_lanes *tile, const cmg_catalog_pair *pair,
                            cmg_pair_heap *heaps) {
    ints count = {0};
    bool compound = is_compound(tile, pair->b);
    if (compound && is_compound(tile, pair->a) &&
        !may_meet_body(tile, pair, &tile->bodies[pair->a].bounds))
        return count;
    const cmg_shape_pair *next = tile->catalog->shape_pairs + pair->first_shape_pair;
    for (const cmg_shape_pair *end = next + pair->shape_pair_count; next < end;) {
        const cmg_shape_pair *run = next;
        next = end_of_run(run, end);
        const shape_lanes *a = &tile->shapes[run->a];
        if (compound && !is_plane(a) && !may_meet_body(tile, pair, &a->bounds))
            continue;
        for (; run < next; run++)
            count += count_shape_pair(tile, *run, heaps);
    }
    return count;
}

ints CMG_PER_ISA(cmg_find_candidates)(tile_lanes *tile, cmg_pair_heap *heaps) {
    const cmg_catalog *catalog = tile->catalog;
    ints count = {0};
    for (int i = 0; i < catalog->pair_count; i++) {
        const cmg_catalog_pair *pair = &catalog->pairs[i];
        if (pair->shape_pair_count == 1)
            count += count_shape_pair(tile, catalog->shape_pairs[pair->first_shape_pair], heaps);
        else if (pair->shape_pair_count > 1)
            count += count_body_pair(tile, pair, heaps);
    }
    return count;
}
