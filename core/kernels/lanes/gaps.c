/* Each template's gap: the least over its shape pairs, and at most max_gap.
 *
 * A gap starts at max_gap and shape pairs lower it. A pair is skipped only if bounds show, with
 * room for every rounding, that it could lower nothing. So skipping changes no bit. */
#include "core/kernels/lanes/bounds.h"
#include "core/kernels/lanes/box_queue.h"
#include "core/kernels/lanes/kernels.h"

/* A row also serves its pair the other way round: only two boxes both have several features, so
 * exchanging the shapes never reorders their gaps. Pairs with no row go to cmg_convex_pair. */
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
static bool run_kernel(const tile_lanes *tile, const shape_lanes *a, const shape_lanes *b,
                       floats limit, floats *gaps) {
    cmg_shape_type type_a = a->plan->type, type_b = b->plan->type;
    UNROLLED
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++) {
        if (type_a == KERNELS[i].a && type_b == KERNELS[i].b)
            return KERNELS[i].kernel(tile, a, b, limit, gaps);
        if (type_b == KERNELS[i].a && type_a == KERNELS[i].b)
            return KERNELS[i].kernel(tile, b, a, limit, gaps);
    }
    return CMG_PER_ISA(cmg_convex_pair)(tile, a, b, limit, gaps);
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
    return greatest + (magnitude(greatest) * 1e-5F + 2 * tolerance);
}

/* The lanes in which shapes within these bounds may have a gap of `limit` or less. Shapes overlap
 * by no more than their bounds do on any axis, so this holds for a negative limit too. */
CMG_INLINE ints bounds_within(const aabb *a, const aabb *b, floats limit) {
    const floats zero = {0};
    floats widest = splat(-INFINITY), squared = zero;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        floats apart = greater(a->lower[k] - b->upper[k], b->lower[k] - a->upper[k]);
        widest = greater(widest, apart);
        squared += square(greater(apart, zero));
    }
    return (widest <= limit) & (squared <= square(limit));
}

static double centre_distance(const shape_lanes *a, const shape_lanes *b, int lane) {
    if (is_plane(a) || is_plane(b))
        return is_plane(a) ? centre_height(a, b)[lane] : centre_height(b, a)[lane];
    double distance = 0;
    for (int k = 0; k < 3; k++) {
        double between =
            double_in_lane(b->body->position[k], lane) - double_in_lane(a->body->position[k], lane);
        distance += between * between;
    }
    return sqrt(distance);
}

/* Lowers the gaps in the lanes where the shapes are REMOTE, and returns those lanes. */
static ints lower_remote_gaps(const shape_lanes *a, const shape_lanes *b, gap_block block) {
    floats distance = {0};
    for (int lane = 0; lane < CMG_LANES; lane++)
        distance[lane] = (float)centre_distance(a, b, lane);
    ints remote = magnitude(distance) > REMOTE;
    for (int row = 0; row < block.rows; row++) {
        for (int column = 0; column < block.columns; column++) {
            floats *gap = &block.first[row * block.stride + column];
            *gap = choose(remote, lesser(distance, *gap), *gap);
        }
    }
    return remote;
}

CMG_INLINE bool is_whole_box(const shape_lanes *shape) {
    return shape->plan->type == CMG_BOX && shape->plan->features == 1;
}

/* Lowers the block's gaps by one shape pair, in the lanes that are `wanted`. */
static void lower_gaps(const tile_lanes *tile, box_queue *queue, const shape_lanes *a,
                       const shape_lanes *b, const gap_block *block, ints wanted) {
    if (tile->remote)
        wanted &= ~lower_remote_gaps(a, b, *block);
    floats limit = block_limit(*block, a->plan->tolerance + b->plan->tolerance);
    limit = choose(wanted, limit, splat(-INFINITY));
    if (is_whole_box(a) && is_whole_box(b) && !tile->remote) {
        CMG_PER_ISA(cmg_queue_boxes)(queue, a, b, limit, block->first);
        return;
    }
    floats found[CMG_FACE_COUNT * CMG_FACE_COUNT];
    if (!run_kernel(tile, a, b, limit, found))
        return;
    for (int row = 0; row < block->rows; row++) {
        for (int column = 0; column < block->columns; column++) {
            floats *gap = &block->first[row * block->stride + column];
            *gap = choose(wanted, lesser(found[row * block->columns + column], *gap), *gap);
        }
    }
}

/* Tries one shape of body A with the shapes of body B. `gaps` are the templates of the former. */
static void try_run(const tile_lanes *tile, box_queue *queue, const cmg_shape_pair *run,
                    const cmg_shape_pair *end, gap_block gaps) {
    const shape_lanes *a = &tile->shapes[run->a];
    for (; run < end; run++) {
        const shape_lanes *b = &tile->shapes[run->b];
        gap_block block = {gaps.first + b->plan->first_feature, gaps.rows, b->plan->features,
                           gaps.stride};
        ints wanted = tile->live;
        if (!is_plane(a) && !is_plane(b))
            wanted &= bounds_within(&a->bounds, &b->bounds,
                                    block_limit(block, a->plan->tolerance + b->plan->tolerance));
        if (any_lane(wanted))
            lower_gaps(tile, queue, a, b, &block, wanted);
    }
}

/* Whether something of body A within the bounds may lower a gap of the block by meeting the
 * compound body B. */
CMG_INLINE bool body_within(const tile_lanes *tile, const cmg_catalog_pair *pair,
                            const aabb *bounds, gap_block block) {
    const cmg_body_plan *plans = tile->catalog->plan->bodies;
    floats limit = block_limit(block, plans[pair->a].tolerance + plans[pair->b].tolerance);
    return any_lane(tile->live & bounds_within(bounds, &tile->bodies[pair->b].bounds, limit));
}

static void find_pair_gaps(const tile_lanes *tile, box_queue *queue, const cmg_catalog_pair *pair) {
    const cmg_catalog *catalog = tile->catalog;
    floats *gaps = tile->gaps + pair->first_template, max_gap = splat(catalog->max_gap);
    for (int id = 0, count = pair->template_count; id < count; id++)
        gaps[id] = max_gap;
    if (pair->shape_pair_count == 0)
        return;
    int stride = catalog->bodies[pair->b].feature_count;
    bool compound = is_compound(tile, pair->b);
    if (compound && is_compound(tile, pair->a) &&
        !body_within(tile, pair, &tile->bodies[pair->a].bounds, (gap_block){gaps, 1, 1, 1}))
        return;
    const cmg_shape_pair *next = catalog->shape_pairs + pair->first_shape_pair;
    for (const cmg_shape_pair *end = next + pair->shape_pair_count; next < end;) {
        const cmg_shape_pair *run = next;
        next = end_of_run(run, end);
        const shape_lanes *a = &tile->shapes[run->a];
        gap_block block = {gaps + (ptrdiff_t)a->plan->first_feature * stride, a->plan->features,
                           stride, stride};
        if (!compound || is_plane(a) || body_within(tile, pair, &a->bounds, block))
            try_run(tile, queue, run, next, block);
    }
}

/* Where one shape pair makes all of a pair's templates and nothing is clipped, its kernel's gaps
 * are the result. False if that is not so. */
CMG_INLINE bool find_sole_gaps(const tile_lanes *tile, const cmg_catalog_pair *pair) {
    if (pair->shape_pair_count != 1 || tile->remote || tile->catalog->max_gap < INFINITY)
        return false;
    cmg_shape_pair sole = tile->catalog->shape_pairs[pair->first_shape_pair];
    const shape_lanes *a = &tile->shapes[sole.a], *b = &tile->shapes[sole.b];
    floats limit = negate_where(~tile->live, splat(INFINITY));
    return a->plan->features * b->plan->features == pair->template_count &&
           run_kernel(tile, a, b, limit, tile->gaps + pair->first_template);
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
