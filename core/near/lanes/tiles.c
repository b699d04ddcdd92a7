/* From rows of poses to the pairs of bodies that have to be searched. */
#include "core/near/lanes/near_tile.h"

static void turn_body(const body_lanes *body, turn_lanes *turn) {
    body_rotation(body, &turn->exact);
    UNROLLED
    for (int i = 0; i < 9; i++)
        turn->axes[i / 3][i % 3] =
            narrow(turn->exact.axes[0][i / 3][i % 3], turn->exact.axes[1][i / 3][i % 3]);
}

CMG_INLINE const aabb *root_bounds(const near_tile *near, int body) {
    return &near->node_bounds[near->tile.catalog->plan->bodies[body].root];
}

/* Forgets what was worked out for the body's nodes, and bounds the root anew. */
static void move_body(const near_tile *near, int body) {
    const cmg_body_plan *plan = &near->tile.catalog->plan->bodies[body];
    memset(near->scratch->node_states + plan->root, 0, (size_t)plan->node_count);
    turn_body(&near->tile.bodies[body], &near->turns[body]);
    if (!near->nodes[plan->root].endless) {
        bound_node(near, body, plan->root);
        return;
    }
    for (int k = 0; k < 3; k++) {
        near->node_bounds[plan->root].lower[k] = splat(-INFINITY);
        near->node_bounds[plan->root].upper[k] = splat(INFINITY);
    }
}

CMG_INLINE float least_lane(floats values) {
    float least = values[0];
    UNROLLED
    for (int lane = 1; lane < CMG_LANES; lane++)
        least = values[lane] < least ? values[lane] : least;
    return least;
}

/* Gives the broad phase the box around the body in all of these lanes. Returns whether that is far
 * larger than the body, as it is when the rows do not follow one another. */
static bool box_body(const near_tile *near, int body, ints lanes) {
    const aabb *bounds = root_bounds(near, body);
    int first = __builtin_ctz(mask_bits(lanes));
    float lower[3], upper[3], swept = 1, own = 4 * CMG_LANES;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        lower[k] = least_lane(choose(lanes, bounds->lower[k], splat(INFINITY)));
        upper[k] = -least_lane(choose(lanes, -bounds->upper[k], splat(INFINITY)));
        swept *= upper[k] - lower[k];
        own *= bounds->upper[k][first] - bounds->lower[k][first];
    }
    cmg_set_body_box(&near->scratch->neighbours, body, lower, upper);
    return swept > own;
}

/* Searches the pairs with a body that moved. With a `lane`, only those that first meet in it. */
static bool search_pairs(const near_tile *near, const cmg_neighbour_list *list, int lane) {
    const uint8_t *moved = near->scratch->moved;
    for (size_t i = 0; i < list->count; i++) {
        cmg_body_pair pair = list->items[i].bodies;
        if (!moved[pair.a] && !moved[pair.b])
            continue;
        unsigned meet = mask_bits(
            near->tile.live & bounds_overlap(root_bounds(near, pair.a), root_bounds(near, pair.b)));
        if (meet && (lane < 0 || lane == __builtin_ctz(meet)) &&
            !CMG_PER_ISA(cmg_search_pair)(near, &list->items[i]))
            return false;
    }
    return true;
}

/* Where the boxes around all the rows would overlap everywhere, each row is searched alone. */
static bool search_lane_by_lane(const near_tile *near) {
    cmg_neighbours *neighbours = &near->scratch->neighbours;
    for (unsigned lanes = mask_bits(near->tile.live); lanes;) {
        int lane = take_lane(&lanes);
        ints only = {0};
        only[lane] = -1;
        for (int i = 0; i < neighbours->moving_count; i++)
            box_body(near, neighbours->moving[i], only);
        if (!cmg_pair_moving_bodies(neighbours, near->error) ||
            !search_pairs(near, &neighbours->in_motion, lane))
            return false;
    }
    for (int i = 0; i < neighbours->moving_count; i++)
        box_body(near, neighbours->moving[i], near->tile.live);
    return true;
}

/* `all_moved` is for when what is known does not cover every live lane. */
static bool search_tile(const near_tile *near, bool all_moved) {
    enum { MANY_SCATTERED = 32 };
    cmg_near_scratch *scratch = near->scratch;
    const cmg_catalog *catalog = near->tile.catalog;
    int scattered = 0;
    for (int i = 0, count = catalog->scene->body_count; i < count; i++) {
        body_lanes *body = &near->tile.bodies[i];
        scratch->moved[i] = body->moved || all_moved;
        body->moved = false;
        if (!scratch->moved[i] || !catalog->plan->bodies[i].paired)
            continue;
        move_body(near, i);
        if (box_body(near, i, near->tile.live)) {
            cmg_wake_body(&scratch->neighbours, i);
            scattered++;
        }
    }
    cmg_drop_records(&scratch->records, scratch->moved);
    if (!cmg_pair_resting_bodies(&scratch->neighbours, near->error) ||
        !search_pairs(near, &scratch->neighbours.at_rest, -1))
        return false;
    if (scattered > MANY_SCATTERED)
        return search_lane_by_lane(near);
    return cmg_pair_moving_bodies(&scratch->neighbours, near->error) &&
           search_pairs(near, &scratch->neighbours.in_motion, -1);
}

bool CMG_PER_ISA(cmg_search_tiles)(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                                   unsigned wanted, cmg_near_scratch *scratch, cmg_error *error) {
    near_tile near = {.tile = {.catalog = catalog, .poses = poses, .bodies = scratch->lanes},
                      .nodes = catalog->plan->tree.nodes,
                      .scratch = scratch,
                      .wanted = wanted,
                      .reach = wanted & CMG_NEAR_PAIRS ? catalog->max_gap : catalog->plan->band_end,
                      .error = error};
    tile_lanes *tile = &near.tile;
    tile->shapes = (shape_lanes *)(tile->bodies + catalog->scene->body_count);
    near.turns = (turn_lanes *)(tile->shapes + catalog->scene->shape_count);
    near.node_bounds = (aabb *)(near.turns + catalog->scene->body_count);
    CMG_PER_ISA(cmg_load_bodies)(tile);
    for (unsigned known = 0; CMG_PER_ISA(cmg_load_next_rows)(tile, rows);) {
        unsigned live = mask_bits(tile->live);
        if ((live && !search_tile(&near, (live & ~known) != 0)) ||
            !cmg_list_records(&scratch->records, tile->rows, live, wanted, error))
            return false;
        known = live;
    }
    return true;
}
