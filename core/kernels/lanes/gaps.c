/* Each template's gap: the least over its shape pairs, and at most max_gap.
 *
 * A gap starts at max_gap, and shape pairs lower it, the likeliest first. A pair is skipped only if
 * bounds show, with room for every rounding, that it could lower nothing. So skipping changes no
 * bit. */
#include "core/kernels/lanes/box_queue.h"
#include "core/kernels/lanes/kernels.h"
#include "core/kernels/lanes/sifting.h"

/* A row also serves its pair the other way round: only two boxes both have several features, so
 * exchanging the shapes never reorders their gaps. Pairs with no row are worked out from their
 * cores. */
static const struct {
    cmg_shape_type a, b;
    gap_kernel *kernel;
} KERNELS[] = {
    {CMG_BOX, CMG_RECTANGLE, CMG_PER_ISA(cmg_box_rectangle)},
    {CMG_BOX, CMG_SPHERE, CMG_PER_ISA(cmg_box_sphere)},
    {CMG_BOX, CMG_BOX, CMG_PER_ISA(cmg_box_box)},
    {CMG_RECTANGLE, CMG_RECTANGLE, CMG_PER_ISA(cmg_box_rectangle)},
    {CMG_RECTANGLE, CMG_SPHERE, CMG_PER_ISA(cmg_box_sphere)},
    {CMG_SPHERE, CMG_SPHERE, CMG_PER_ISA(cmg_sphere_sphere)},
    {CMG_PLANE, CMG_BOX, CMG_PER_ISA(cmg_plane_box)},
    {CMG_PLANE, CMG_RECTANGLE, CMG_PER_ISA(cmg_plane_box)},
    {CMG_PLANE, CMG_SPHERE, CMG_PER_ISA(cmg_plane_sphere)},
};

/* Processors predict this unrolled search better than one indirect call to many kernels. */
bool CMG_PER_ISA(cmg_shape_gaps)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                 floats *gaps) {
    cmg_shape_type type_a = a->plan->type, type_b = b->plan->type;
    UNROLLED
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++) {
        if (type_a == KERNELS[i].a && type_b == KERNELS[i].b)
            return KERNELS[i].kernel(a, b, limit, gaps);
        if (type_b == KERNELS[i].a && type_a == KERNELS[i].b)
            return KERNELS[i].kernel(b, a, limit, gaps);
    }
    if (is_plane(a) || is_plane(b))
        return CMG_PER_ISA(cmg_plane_convex)(is_plane(a) ? a : b, is_plane(a) ? b : a, limit, gaps);
    if (type_a == CMG_HEIGHT_FIELD)
        return CMG_PER_ISA(cmg_height_field)(a, b, limit, gaps);
    if (type_b == CMG_HEIGHT_FIELD)
        return CMG_PER_ISA(cmg_height_field)(b, a, limit, gaps);
    return CMG_PER_ISA(cmg_convex_pair)(a, b, limit, gaps);
}

/* The templates of one shape pair: `rows` runs of `columns`, `stride` apart. */
typedef struct {
    floats *first;
    int rows, columns, stride;
} gap_block;

/* What a bound has to exceed to show that no gap of the block can be lowered. */
CMG_INLINE floats block_limit(gap_block block, float tolerance) {
    floats greatest = block.first[0];
    for (int row = 0; block.rows * block.columns > 1 && row < block.rows; row++)
        for (int column = 0; column < block.columns; column++)
            greatest = greater(greatest, block.first[row * block.stride + column]);
    return padded_limit(greatest, tolerance);
}

CMG_INLINE bool is_whole_box(const shape_lanes *shape) {
    return shape->plan->type == CMG_BOX && shape->plan->features == 1;
}

/* The search through the shape pairs of two bodies. */
typedef struct {
    const tile_lanes *tile;
    box_queue *queue;
    floats *gaps; /* the pair's templates */
    int stride;
    float tolerance;
    const cmg_shape_pair *done; /* the one that was tried first, or NULL */
    bool has_sieve;
    sieve along;
} pair_search;

CMG_INLINE gap_block block_of(const pair_search *search, const shape_lanes *a,
                              const shape_lanes *b) {
    floats *first = search->gaps + (ptrdiff_t)a->plan->first_feature * search->stride;
    return b ? (gap_block){first + b->plan->first_feature, a->plan->features, b->plan->features,
                           search->stride}
             : (gap_block){first, a->plan->features, search->stride, search->stride};
}

CMG_INLINE void lower_block(gap_block block, ints wanted, const floats *found) {
    for (int row = 0; row < block.rows; row++) {
        for (int column = 0; column < block.columns; column++) {
            floats *gap = &block.first[row * block.stride + column];
            *gap = choose(wanted, lesser(found[row * block.columns + column], *gap), *gap);
        }
    }
}

/* Lowers the gaps by one shape pair, whose gap is at least `room` unless that is NaN. */
static void lower_gaps(const pair_search *search, const shape_lanes *a, const shape_lanes *b,
                       floats room) {
    gap_block block = block_of(search, a, b);
    floats limit = block_limit(block, a->plan->tolerance + b->plan->tolerance);
    ints wanted = search->tile->live & ~(room > limit);
    if (!is_plane(a) && !is_plane(b)) {
        wanted &= bounds_within(&a->bounds, &b->bounds, limit);
        if (search->done && block.rows != block.columns && any_lane(wanted))
            wanted &= block.rows > 1
                          ? CMG_PER_ISA(cmg_may_lower_faces)(a, b, block.first, block.stride)
                          : CMG_PER_ISA(cmg_may_lower_faces)(b, a, block.first, 1);
    }
    if (!any_lane(wanted))
        return;
    limit = choose(wanted, limit, splat(-INFINITY));
    floats found[CMG_FACE_COUNT * CMG_FACE_COUNT];
    if (is_whole_box(a) && is_whole_box(b))
        CMG_PER_ISA(cmg_queue_boxes)(search->queue, a, b, limit, block.first);
    else if (CMG_PER_ISA(cmg_shape_gaps)(a, b, limit, found))
        lower_block(block, wanted, found);
}

/* The bounds, grown by the limit. Rounding never reverses a comparison with another float. */
CMG_INLINE aabb grow(const aabb *bounds, floats limit) {
    aabb grown;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        grown.lower[k] = bounds->lower[k] - limit;
        grown.upper[k] = bounds->upper[k] + limit;
    }
    return grown;
}

/* Tries one shape of body A, which ends at `end_of_a` along the sieve, with the shapes of body B. A
 * quick test without branches first sifts them, a batch at a time. */
static void try_run(const pair_search *search, const cmg_shape_pair *run, const cmg_shape_pair *end,
                    floats end_of_a) {
    enum { BATCH = 32 };
    const tile_lanes *tile = search->tile;
    const shape_lanes *a = &tile->shapes[run->a];
    while (run < end) {
        aabb reach = grow(&a->bounds, block_limit(block_of(search, a, NULL), search->tolerance));
        const shape_lanes *near[BATCH];
        int count = 0;
        for (; run < end && count < BATCH; run++) {
            const shape_lanes *b = near[count] = &tile->shapes[run->b];
            count +=
                (run != search->done) & (is_plane(a) || is_plane(b) ||
                                         any_lane(tile->live & bounds_overlap(&reach, &b->bounds)));
        }
        for (int i = 0; i < count; i++) {
            floats room = splat(NAN);
            if (search->has_sieve)
                room = greater(CMG_PER_ISA(cmg_extent)(&search->along, near[i], -1, false),
                               search->along.start_of_b) -
                       end_of_a;
            lower_gaps(search, a, near[i], room);
        }
    }
}

/* Tries the pair of shapes that is likely to be the nearest, and makes a sieve of its normal. */
static void try_likely_pair(pair_search *search, const cmg_catalog_pair *pair) {
    const tile_lanes *tile = search->tile;
    const cmg_shape_pair *likely = CMG_PER_ISA(cmg_likely_pair)(tile, pair);
    if (!likely)
        return;
    search->done = likely;
    const shape_lanes *a = &tile->shapes[likely->a], *b = &tile->shapes[likely->b];
    gap_block block = block_of(search, a, b);
    floats limit = block_limit(block, search->tolerance), found[CMG_FACE_COUNT * CMG_FACE_COUNT],
           normal[3];
    limit = choose(tile->live, limit, splat(-INFINITY));
    displacement(a, b, normal);
    if (is_convex_pair(a, b) ? CMG_PER_ISA(cmg_convex_pair_normal)(a, b, limit, found, normal)
                             : CMG_PER_ISA(cmg_shape_gaps)(a, b, limit, found))
        lower_block(block, tile->live, found);
    search->has_sieve = pair->template_count == 1;
    if (search->has_sieve)
        CMG_PER_ISA(cmg_make_sieve)(tile, pair, *likely, normal, &search->along);
}

/* Whether the pair has several shape pairs for its templates, and max_gap is too large to cull
 * them. */
static bool needs_sifting(const tile_lanes *tile, const cmg_catalog_pair *pair) {
    const cmg_shape_pair *first = &tile->catalog->shape_pairs[pair->first_shape_pair];
    const cmg_shape_plan *a = tile->shapes[first->a].plan, *b = tile->shapes[first->b].plan;
    float size = fminf(a->half[0] + a->half[1] + a->half[2], b->half[0] + b->half[1] + b->half[2]);
    return pair->template_count == a->features * b->features && pair->shape_pair_count > 1 &&
           tile->catalog->max_gap > 2 * size;
}

static void find_pair_gaps(const tile_lanes *tile, box_queue *queue, const cmg_catalog_pair *pair) {
    const cmg_catalog *catalog = tile->catalog;
    floats *gaps = tile->gaps + pair->first_template, max_gap = splat(catalog->max_gap);
    for (int id = 0, count = pair->template_count; id < count; id++)
        gaps[id] = max_gap;
    if (pair->shape_pair_count == 0)
        return;
    const cmg_shape_pair *next = catalog->shape_pairs + pair->first_shape_pair;
    const cmg_shape_pair *end = next + pair->shape_pair_count;
    float tolerance =
        catalog->plan->bodies[pair->a].tolerance + catalog->plan->bodies[pair->b].tolerance;
    const aabb *around_a = body_bounds(tile, pair->a, next->a);
    const aabb *around_b = body_bounds(tile, pair->b, next->b);
    if (around_a && around_b &&
        !any_lane(tile->live & bounds_within(around_a, around_b, padded_limit(max_gap, tolerance))))
        return;
    pair_search search = {.tile = tile,
                          .queue = queue,
                          .gaps = gaps,
                          .stride = catalog->bodies[pair->b].feature_count,
                          .tolerance = tolerance};
    if (needs_sifting(tile, pair))
        try_likely_pair(&search, pair);
    while (next < end) {
        const cmg_shape_pair *run = next;
        next = end_of_run(run, end);
        const shape_lanes *a = &tile->shapes[run->a];
        floats limit = block_limit(block_of(&search, a, NULL), tolerance), end_of_a = {0};
        ints wanted = tile->live;
        if (around_b && !is_plane(a))
            wanted &= bounds_within(&a->bounds, around_b, limit);
        if (search.has_sieve && any_lane(wanted)) {
            end_of_a = CMG_PER_ISA(cmg_extent)(&search.along, a, 1, true);
            wanted &= ~(search.along.start_of_b - end_of_a > limit);
        }
        if (any_lane(wanted))
            try_run(&search, run, next, end_of_a);
    }
}

/* Where one shape pair makes all of a pair's templates and nothing is clipped, its kernel's gaps
 * are the result. False if that is not so. */
CMG_INLINE bool find_sole_gaps(const tile_lanes *tile, const cmg_catalog_pair *pair) {
    if (pair->shape_pair_count != 1 || tile->catalog->max_gap < INFINITY)
        return false;
    cmg_shape_pair sole = tile->catalog->shape_pairs[pair->first_shape_pair];
    const shape_lanes *a = &tile->shapes[sole.a], *b = &tile->shapes[sole.b];
    floats limit = negate_where(~tile->live, splat(INFINITY));
    return a->plan->features * b->plan->features == pair->template_count &&
           CMG_PER_ISA(cmg_shape_gaps)(a, b, limit, tile->gaps + pair->first_template);
}

void CMG_PER_ISA(cmg_find_gaps)(tile_lanes *tile) {
    const cmg_catalog *catalog = tile->catalog;
    box_queue queue;
    queue.count = 0;
    /* Two bodies that stand as they did in the last tile keep their gaps. */
    bool all_known = !any_lane(tile->live & ~tile->known);
    tile->known = tile->live;
    for (int i = 0; i < catalog->pair_count; i++) {
        const cmg_catalog_pair *pair = &catalog->pairs[i];
        bool kept = all_known && tile->bodies[pair->a].still && tile->bodies[pair->b].still;
        if (!kept && !find_sole_gaps(tile, pair))
            find_pair_gaps(tile, &queue, pair);
    }
    if (queue.count > 0)
        CMG_PER_ISA(cmg_flush_boxes)(&queue);
}
