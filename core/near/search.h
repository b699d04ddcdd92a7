/* What each build of core/near/lanes is given. */
#ifndef CMG_CORE_NEAR_SEARCH_H
#define CMG_CORE_NEAR_SEARCH_H

#include "core/near/neighbours.h"
#include "core/near/records.h"

/* A tile's memory, in vectors of floats, beyond that of its bodies and shapes. */
enum { CMG_TURN_VECTORS = 27, CMG_NODE_VECTORS = 6 };

/* What has been worked out for a node of the shape tree since its body last moved. */
enum { CMG_NODE_BOUNDED = 1, CMG_NODE_PLACED = 2 };

struct cmg_near_scratch {
    void *lanes; /* aligned to CMG_LANE_ALIGNMENT */
    size_t lane_bytes;
    uint8_t *moved, *node_states; /* [bodies], [nodes] */
    size_t moved_capacity, state_capacity;
    cmg_neighbours neighbours;
    cmg_records records;
};

/* Fills the scratch's records and lists, which have been started. */
typedef bool cmg_near_function(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                               unsigned wanted, cmg_near_scratch *scratch, cmg_error *error);
CMG_DECLARE_PER_ISA(cmg_near_function, cmg_search_tiles);

/* A number below 2^24 that rises as the catalog's pairs are listed. */
static inline uint64_t cmg_pair_order(const cmg_catalog *catalog, cmg_body_pair pair) {
    _Static_assert(CMG_MAX_BODIES <= 1 << 12 && CMG_MAX_TEMPLATES <= 1 << 24, "too few bits");
    if (catalog->sparse)
        pair = (cmg_body_pair){catalog->bodies[pair.a].rank, catalog->bodies[pair.b].rank};
    else if (catalog->rule.lists_pairs)
        return (uint64_t)cmg_place_in_list(&catalog->rule, pair);
    return (uint64_t)pair.a << 12 | (uint64_t)pair.b;
}

#endif
