/* A tile in which a body's shapes are bounded and placed only when something comes near them. */
#ifndef CMG_CORE_NEAR_LANES_NEAR_TILE_H
#define CMG_CORE_NEAR_LANES_NEAR_TILE_H

#include "core/kernels/lanes/bounds.h"
#include "core/near/search.h"

typedef struct {
    rotation_lanes exact;
    floats axes[3][3]; /* the body's x, y and z */
} turn_lanes;

_Static_assert(sizeof(turn_lanes) <= CMG_TURN_VECTORS * sizeof(floats), "scratch too small");
_Static_assert(sizeof(aabb) <= CMG_NODE_VECTORS * sizeof(floats), "scratch too small");

typedef struct {
    tile_lanes tile;
    turn_lanes *turns; /* one for each body */
    aabb *node_bounds; /* two that do not overlap hold nothing that is wanted */
    const cmg_tree_node *nodes;
    cmg_near_scratch *scratch;
    unsigned wanted;
    float reach; /* only gaps below it matter */
    cmg_error *error;
} near_tile;

/* A node's share of the room between two nodes, with more than any error of a gap or a bound. */
CMG_INLINE float node_margin(const near_tile *near, const cmg_tree_node *node) {
    const float farthest = 1e14F; /* beyond any valid pose, yet finite */
    float margin = node->cutoff > near->reach / 2 ? node->cutoff : near->reach / 2;
    return (margin < farthest ? margin : farthest) * 1.0001F + 4 * node->tolerance;
}

/* Of a node that is not endless. */
CMG_INLINE void bound_node(const near_tile *near, int body, int32_t index) {
    const cmg_tree_node *node = &near->nodes[index];
    const floats(*axes)[3] = near->turns[body].axes;
    const floats *position = near->tile.bodies[body].rough_position;
    const float rounding = 1e-6F;
    float margin = node_margin(near, node);
    UNROLLED
    for (int m = 0; m < 3; m++)
        margin += (fabsf(node->centre[m]) + node->half[m]) * rounding;
    aabb *bounds = &near->node_bounds[index];
    UNROLLED
    for (int k = 0; k < 3; k++) {
        floats centre = position[k], reach = magnitude(position[k]) * rounding + margin;
        UNROLLED
        for (int m = 0; m < 3; m++) {
            centre += axes[m][k] * node->centre[m];
            reach += magnitude(axes[m][k]) * node->half[m];
        }
        bounds->lower[k] = centre - reach;
        bounds->upper[k] = centre + reach;
    }
    near->scratch->node_states[index] |= CMG_NODE_BOUNDED;
}

/* Adds the records of two bodies. False if memory runs out. */
bool CMG_PER_ISA(cmg_search_pair)(const near_tile *near, const cmg_neighbour *pair);

#endif
