/* Down the trees of two bodies to the pairs of shapes that are near, and their records.
 *
 * A pair of shapes is skipped only if bounds show that it is no candidate, is out of the band and
 * cannot lower the bodies' least gap. Its kernel takes the shapes in a dense catalog's order. So
 * every gap has a dense run's bits. */
#include "core/contact/contact.h"
#include "core/contact/parts.h"
#include "core/kernels/lanes/kernels.h"
#include "core/near/lanes/near_tile.h"

typedef struct {
    floats least;
    ints candidates;
    const near_tile *near;
    cmg_body_pair bodies; /* as a dense catalog has them */
    cmg_pairing pairing;
    bool swapped; /* the lists have them the other way round */
} pair_search;

/* Takes the parts as the search has them. */
static cmg_record *add_record(const pair_search *search, cmg_record_kind kind, int part_a,
                              int part_b, ints lanes) {
    enum { PART_BITS = 20 };
    _Static_assert(CMG_MAX_SHAPES * CMG_FACE_COUNT + CMG_MAX_BODIES <= 1 << PART_BITS,
                   "too few bits");
    const near_tile *near = search->near;
    cmg_record *record = cmg_add_record(&near->scratch->records, kind, near->error);
    if (!record)
        return NULL;
    cmg_body_pair bodies = search->bodies;
    bool swapped = kind == CMG_CANDIDATE_RECORDS ? part_a > part_b : search->swapped;
    record->bodies = swapped ? (cmg_body_pair){bodies.b, bodies.a} : bodies;
    record->parts[swapped] = part_a;
    record->parts[!swapped] = part_b;
    record->key = (uint64_t)record->parts[0] << PART_BITS | (uint64_t)record->parts[1];
    if (kind != CMG_CANDIDATE_RECORDS)
        record->key |= cmg_pair_order(near->tile.catalog, record->bodies) << 2 * PART_BITS;
    record->lanes = mask_bits(lanes);
    return record;
}

CMG_INLINE const aabb *node_bounds(const near_tile *near, int body, int32_t node) {
    if (!(near->scratch->node_states[node] & CMG_NODE_BOUNDED))
        bound_node(near, body, node);
    return &near->node_bounds[node];
}

CMG_INLINE shape_lanes *leaf_shape(const near_tile *near, int body, int32_t leaf) {
    int shape = near->nodes[leaf].shape;
    if (!(near->scratch->node_states[leaf] & CMG_NODE_PLACED)) {
        near->scratch->node_states[leaf] |= CMG_NODE_PLACED;
        CMG_PER_ISA(cmg_place_one_shape)(&near->tile, shape, &near->turns[body].exact);
    }
    return &near->tile.shapes[shape];
}

static bool note_candidate(pair_search *search, shape_lanes *a, shape_lanes *b) {
    const tile_lanes *tile = &search->near->tile;
    ints lanes = CMG_PER_ISA(cmg_is_candidate)(tile, a, b);
    search->candidates -= lanes;
    return !(search->near->wanted & CMG_NEAR_CANDIDATES) || !any_lane(lanes) ||
           add_record(search, CMG_CANDIDATE_RECORDS, (int)(a - tile->shapes),
                      (int)(b - tile->shapes), lanes);
}

static bool note_templates(const pair_search *search, const shape_lanes *a, const shape_lanes *b,
                           const floats *gaps, ints wanted) {
    const cmg_catalog *catalog = search->near->tile.catalog;
    int first_a = catalog->bodies[search->bodies.a].first_feature + a->plan->first_feature;
    int first_b = catalog->bodies[search->bodies.b].first_feature + b->plan->first_feature;
    for (int i = 0; i < a->plan->features; i++) {
        for (int j = 0; j < b->plan->features; j++, gaps++) {
            ints below = wanted & (*gaps < catalog->plan->band_end);
            if (!any_lane(below))
                continue;
            cmg_record *record =
                add_record(search, CMG_TEMPLATE_RECORDS, first_a + i, first_b + j, below);
            if (!record)
                return false;
            record->too_deep = mask_bits(below & (*gaps < catalog->plan->band_start));
        }
    }
    return true;
}

/* `normal` leads from A to B, or is NULL. */
static bool note_shapes(const pair_search *search, const shape_lanes *a, const shape_lanes *b,
                        floats gap, const floats *normal, ints lanes) {
    const shape_lanes *shapes = search->near->tile.shapes;
    for (int i = 0; i < (normal ? 4 : 1); i++) {
        cmg_record *record = add_record(search, CMG_SHAPE_RECORDS, (int)(a - shapes),
                                        (int)(b - shapes), i == 0 ? lanes : splat_int(0));
        if (!record)
            return false;
        record->has_normal = normal != NULL;
        store_floats(record->gap, i == 0 ? gap : search->swapped ? normal[i - 1] : -normal[i - 1]);
    }
    return true;
}

static bool note_gaps(pair_search *search, const shape_lanes *a, const shape_lanes *b,
                      const floats *gaps, const floats *normal, ints wanted) {
    const near_tile *near = search->near;
    const cmg_tile_plan *plan = near->tile.catalog->plan;
    floats gap = gaps[0];
    for (int i = 1; i < a->plan->features * b->plan->features; i++)
        gap = lesser(gap, gaps[i]);
    gap += 0.0F; /* There is no gap of -0. */
    search->least = choose(wanted, lesser(gap, search->least), search->least);
    ints below = wanted & (gap < plan->band_end), in_band = below & (gap >= plan->band_start);
    if ((near->wanted & CMG_NEAR_SHAPES) && any_lane(in_band) &&
        !note_shapes(search, a, b, gap, normal, in_band))
        return false;
    return !(near->wanted & CMG_NEAR_TEMPLATES) || !any_lane(below) ||
           note_templates(search, a, b, gaps, below);
}

static bool search_leaves(pair_search *search, int32_t leaf_a, int32_t leaf_b) {
    const near_tile *near = search->near;
    const cmg_catalog *catalog = near->tile.catalog;
    if (!cmg_shapes_are_paired(catalog->scene, search->pairing, near->nodes[leaf_a].shape,
                               near->nodes[leaf_b].shape))
        return true;
    shape_lanes *a = leaf_shape(near, search->bodies.a, leaf_a);
    shape_lanes *b = leaf_shape(near, search->bodies.b, leaf_b);
    if ((near->wanted & CMG_NEAR_CANDIDATE_COUNT) && !note_candidate(search, a, b))
        return false;
    floats limit = padded_limit(greater(search->least, splat(catalog->plan->band_end)),
                                a->plan->tolerance + b->plan->tolerance);
    ints wanted = near->tile.live;
    if (!is_plane(a) && !is_plane(b))
        wanted &= bounds_within(&a->bounds, &b->bounds, limit);
    if (!any_lane(wanted))
        return true;
    limit = choose(wanted, limit, splat(-INFINITY));
    floats gaps[CMG_FACE_COUNT * CMG_FACE_COUNT], normal[3];
    if (is_convex_pair(a, b))
        return !CMG_PER_ISA(cmg_convex_pair_normal)(a, b, limit, gaps, normal) ||
               note_gaps(search, a, b, gaps, normal, wanted);
    return !CMG_PER_ISA(cmg_shape_gaps)(a, b, limit, gaps) ||
           note_gaps(search, a, b, gaps, NULL, wanted);
}

static bool reaches_plane(const near_tile *near, int plane_body, int32_t plane, int body,
                          int32_t node) {
    return any_lane(near->tile.live & meets_plane(leaf_shape(near, plane_body, plane),
                                                  node_bounds(near, body, node),
                                                  node_margin(near, &near->nodes[plane])));
}

CMG_INLINE bool nodes_meet(const pair_search *search, int32_t a, int32_t b) {
    const near_tile *near = search->near;
    const cmg_tree_node *node_a = &near->nodes[a], *node_b = &near->nodes[b];
    cmg_body_pair bodies = search->bodies;
    if (!node_a->endless && !node_b->endless)
        return any_lane(near->tile.live & bounds_overlap(node_bounds(near, bodies.a, a),
                                                         node_bounds(near, bodies.b, b)));
    if (!node_b->endless && node_a->shape >= 0)
        return reaches_plane(near, bodies.a, a, bodies.b, b);
    if (!node_a->endless && node_b->shape >= 0)
        return reaches_plane(near, bodies.b, b, bodies.a, a);
    return true;
}

/* Of two nodes, the larger is opened first. */
CMG_INLINE float node_size(const cmg_tree_node *node) {
    if (node->shape >= 0)
        return -1;
    return node->endless ? INFINITY : node->half[0] + node->half[1] + node->half[2];
}

/* Takes two nodes that meet. */
static bool descend(pair_search *search, int32_t a, int32_t b) {
    const cmg_tree_node *node_a = &search->near->nodes[a], *node_b = &search->near->nodes[b];
    if (node_a->shape >= 0 && node_b->shape >= 0)
        return search_leaves(search, a, b);
    bool opens_a = node_size(node_a) > node_size(node_b);
    for (int32_t child = 0; child < 2; child++) {
        int32_t next_a = opens_a ? node_a->children + child : a;
        int32_t next_b = opens_a ? b : node_b->children + child;
        if (nodes_meet(search, next_a, next_b) && !descend(search, next_a, next_b))
            return false;
    }
    return true;
}

static bool note_contacts(const pair_search *search, ints lanes) {
    const tile_lanes *tile = &search->near->tile;
    const cmg_tile_plan *plan = tile->catalog->plan;
    cmg_record *record = add_record(search, CMG_CONTACT_RECORDS, 0, 0, lanes);
    if (!record)
        return false;
    store_ints(record->value, splat_int(-1));
    lanes &= (search->least >= plan->band_start) & (search->least < plan->band_end);
    for (unsigned left = mask_bits(lanes); left;) {
        int lane = take_lane(&left);
        int32_t code = cmg_pair_contact(tile->catalog, tile->poses, tile->first_row + (size_t)lane,
                                        search->bodies);
        record->value[lane] = search->swapped ? cmg_swap_contact(code) : code;
    }
    return true;
}

static bool note_pair(const pair_search *search) {
    const near_tile *near = search->near;
    if (any_lane(search->candidates != 0)) {
        cmg_record *record = add_record(search, CMG_COUNT_RECORDS, 0, 0, near->tile.live);
        if (!record)
            return false;
        store_ints(record->value, search->candidates);
    }
    ints lanes = search->least < near->reach;
    if (!any_lane(lanes))
        return true;
    cmg_record *record = add_record(search, CMG_PAIR_RECORDS, 0, 0, lanes);
    if (!record)
        return false;
    store_floats(record->gap, search->least);
    record->too_deep = mask_bits(search->least < near->tile.catalog->plan->too_deep);
    return !(near->wanted & CMG_NEAR_CONTACTS) || note_contacts(search, lanes);
}

bool CMG_PER_ISA(cmg_search_pair)(const near_tile *near, const cmg_neighbour *pair) {
    const cmg_catalog *catalog = near->tile.catalog;
    int a = pair->bodies.a, b = pair->bodies.b;
    pair_search search = {.least = splat(near->reach),
                          .near = near,
                          .bodies = pair->bodies,
                          .pairing = pair->pairing,
                          .swapped =
                              catalog->sparse && catalog->bodies[a].rank > catalog->bodies[b].rank};
    int32_t root_a = catalog->plan->bodies[a].root, root_b = catalog->plan->bodies[b].root;
    return !nodes_meet(&search, root_a, root_b) ||
           (descend(&search, root_a, root_b) && note_pair(&search));
}
