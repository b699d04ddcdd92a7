/* Each template's gap: the least over its shape pairs, and at most max_gap.
 *
 * A gap starts at max_gap, or at a ceiling known to be above it, and shape pairs lower it. A pair
 * is skipped only if bounds show, with room for every rounding, that it could lower nothing. So
 * skipping changes no bit. */
#include "core/kernels/lanes/bounds.h"
#include "core/kernels/lanes/box_queue.h"
#include "core/kernels/lanes/kernels.h"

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

/* Lowers the block's gaps by one shape pair. */
static void lower_gaps(const tile_lanes *tile, box_queue *queue, const shape_lanes *a,
                       const shape_lanes *b, gap_block block) {
    floats limit = block_limit(block, a->plan->tolerance + b->plan->tolerance);
    ints wanted = tile->live;
    if (!is_plane(a) && !is_plane(b))
        wanted &= bounds_within(&a->bounds, &b->bounds, limit);
    if (!any_lane(wanted))
        return;
    limit = choose(wanted, limit, splat(-INFINITY));
    if (is_whole_box(a) && is_whole_box(b)) {
        CMG_PER_ISA(cmg_queue_boxes)(queue, a, b, limit, block.first);
        return;
    }
    floats found[CMG_FACE_COUNT * CMG_FACE_COUNT];
    if (!CMG_PER_ISA(cmg_shape_gaps)(a, b, limit, found))
        return;
    for (int row = 0; row < block.rows; row++) {
        for (int column = 0; column < block.columns; column++) {
            floats *gap = &block.first[row * block.stride + column];
            *gap = choose(wanted, lesser(found[row * block.columns + column], *gap), *gap);
        }
    }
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

/* Tries one shape of body A, whose templates are `gaps`, with the shapes of body B. A quick test
 * without branches first sifts them, a batch at a time. */
static void try_run(const tile_lanes *tile, box_queue *queue, const cmg_shape_pair *run,
                    const cmg_shape_pair *end, gap_block gaps, float tolerance) {
    enum { BATCH = 32 };
    const shape_lanes *a = &tile->shapes[run->a];
    while (run < end) {
        aabb reach = grow(&a->bounds, block_limit(gaps, tolerance));
        const shape_lanes *near[BATCH];
        int count = 0;
        for (; run < end && count < BATCH; run++) {
            const shape_lanes *b = near[count] = &tile->shapes[run->b];
            count += is_plane(a) || is_plane(b) ||
                     any_lane(tile->live & bounds_overlap(&reach, &b->bounds));
        }
        for (int i = 0; i < count; i++) {
            const cmg_shape_plan *plan = near[i]->plan;
            gap_block block = {gaps.first + plan->first_feature, gaps.rows, plan->features,
                               gaps.stride};
            lower_gaps(tile, queue, a, near[i], block);
        }
    }
}

/* Whether the pair is two whole bodies, and max_gap is too large to cull within them. */
static bool needs_ceiling(const tile_lanes *tile, const cmg_catalog_pair *pair) {
    const cmg_shape_pair *first = &tile->catalog->shape_pairs[pair->first_shape_pair];
    const float *half = tile->shapes[first->a].plan->half;
    return pair->template_count == 1 && pair->shape_pair_count > 1 &&
           tile->catalog->max_gap > 2 * (half[0] + half[1] + half[2]);
}

CMG_INLINE bool may_lower(const tile_lanes *tile, const aabb *a, const aabb *b, gap_block block,
                          float tolerance) {
    return any_lane(tile->live & bounds_within(a, b, block_limit(block, tolerance)));
}

/* Around all the shapes of a body, given one of them. NULL for a lone plane. */
CMG_INLINE const aabb *body_bounds(const tile_lanes *tile, int body, int shape) {
    if (is_compound(tile, body))
        return &tile->bodies[body].bounds;
    return is_plane(&tile->shapes[shape]) ? NULL : &tile->shapes[shape].bounds;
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
        !may_lower(tile, around_a, around_b, (gap_block){&max_gap, 1, 1, 1}, tolerance))
        return;
    if (needs_ceiling(tile, pair))
        *gaps = lesser(CMG_PER_ISA(cmg_gap_ceiling)(tile, next, end, tolerance), max_gap);
    int stride = catalog->bodies[pair->b].feature_count;
    bool sifts = around_b && is_compound(tile, pair->b);
    while (next < end) {
        const cmg_shape_pair *run = next;
        next = end_of_run(run, end);
        const shape_lanes *a = &tile->shapes[run->a];
        gap_block block = {gaps + (ptrdiff_t)a->plan->first_feature * stride, a->plan->features,
                           stride, stride};
        if (!sifts || is_plane(a) || may_lower(tile, &a->bounds, around_b, block, tolerance))
            try_run(tile, queue, run, next, block, tolerance);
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
    for (int i = 0; i < catalog->pair_count; i++)
        if (!find_sole_gaps(tile, &catalog->pairs[i]))
            find_pair_gaps(tile, &queue, &catalog->pairs[i]);
    if (queue.count > 0)
        CMG_PER_ISA(cmg_flush_boxes)(&queue);
}
