/* The scratch of cmg_label_near, and the choice of a build. */
#include <stdlib.h>

#include "core/kernels/builds.h"
#include "core/kernels/plan.h"
#include "core/near/search.h"

cmg_near_scratch *cmg_near_scratch_new(cmg_error *error) {
    return cmg_allocate(1, sizeof(cmg_near_scratch), error);
}

void cmg_near_scratch_free(cmg_near_scratch *scratch) {
    if (!scratch)
        return;
    free(scratch->lanes);
    free(scratch->moved);
    free(scratch->node_states);
    cmg_neighbours_free(&scratch->neighbours);
    cmg_records_free(&scratch->records);
    free(scratch);
}

/* Only the shapes and nodes that come near something are ever touched. */
static bool fit_scratch(cmg_near_scratch *scratch, const cmg_catalog *catalog, cmg_error *error) {
    size_t bodies = (size_t)catalog->scene->body_count, nodes = catalog->plan->tree.count;
    size_t vectors = (CMG_BODY_VECTORS + CMG_TURN_VECTORS) * bodies + CMG_NODE_VECTORS * nodes +
                     CMG_SHAPE_VECTORS * (size_t)catalog->scene->shape_count;
    size_t bytes = vectors * CMG_LANE_ALIGNMENT;
    if (bytes > scratch->lane_bytes) {
        free(scratch->lanes);
        scratch->lanes = aligned_alloc(CMG_LANE_ALIGNMENT, bytes);
        scratch->lane_bytes = scratch->lanes ? bytes : 0;
        if (!scratch->lanes)
            return cmg_fail_memory(error);
    }
    return cmg_reserve(&scratch->moved, &scratch->moved_capacity, bodies, 1, error) &&
           cmg_reserve(&scratch->node_states, &scratch->state_capacity, nodes, 1, error);
}

bool cmg_label_near(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                    unsigned wanted, cmg_near_scratch *scratch, cmg_near *near, cmg_error *error) {
    static cmg_near_function *const builds[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_search_tiles);
    if (wanted & CMG_NEAR_CANDIDATES)
        wanted |= CMG_NEAR_CANDIDATE_COUNT;
    if (wanted & CMG_NEAR_CONTACTS)
        wanted |= CMG_NEAR_PAIRS;
    if (!fit_scratch(scratch, catalog, error) ||
        !cmg_neighbours_start(&scratch->neighbours, &catalog->rule, catalog->isa, error) ||
        !cmg_records_start(&scratch->records, rows, error) ||
        !builds[catalog->isa](catalog, poses, rows, wanted, scratch, error))
        return false;
    *near = scratch->records.lists;
    return true;
}

int cmg_find_pair(const cmg_catalog *catalog, int a, int b) {
    uint64_t order = cmg_pair_order(catalog, (cmg_body_pair){a, b});
    for (int low = 0, high = catalog->pair_count; low < high;) {
        int middle = low + (high - low) / 2;
        const cmg_catalog_pair *pair = &catalog->pairs[middle];
        if (pair->a == a && pair->b == b)
            return middle;
        if (cmg_pair_order(catalog, (cmg_body_pair){pair->a, pair->b}) < order)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}
