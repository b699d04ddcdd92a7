/* Takes rows through the steps, a tile at a time. */
#include "core/kernels/lanes/tile.h"

static tile_lanes first_tile(const cmg_catalog *catalog, const cmg_poses *poses, void *memory) {
    tile_lanes result = {.catalog = catalog, .poses = poses, .bodies = memory};
    result.shapes = (shape_lanes *)(result.bodies + catalog->scene->body_count);
    result.gaps = (floats *)(result.shapes + catalog->scene->shape_count);
    CMG_PER_ISA(cmg_load_bodies)(&result);
    CMG_PER_ISA(cmg_load_shapes)(&result);
    return result;
}

/* Moves on to the next of `rows` rows and places their bodies. False if none is left. */
static bool advance(tile_lanes *tile, size_t rows) {
    if (!CMG_PER_ISA(cmg_load_next_rows)(tile, rows))
        return false;
    CMG_PER_ISA(cmg_place_shapes)(tile);
    return true;
}

void CMG_PER_ISA(cmg_label_tiles)(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                                  void *memory, const cmg_labels *labels) {
    tile_lanes tile = first_tile(catalog, poses, memory);
    while (advance(&tile, rows)) {
        ints candidates = {0};
        if (labels->candidate_count)
            candidates = CMG_PER_ISA(cmg_find_candidates)(&tile, NULL);
        CMG_PER_ISA(cmg_find_gaps)(&tile);
        CMG_PER_ISA(cmg_store_labels)(&tile, candidates, labels);
    }
}

/* Counts first, to know where each row's pairs start. Returns the total with this tile's. */
static size_t list_tile(tile_lanes *tile, int32_t *pairs, size_t capacity, size_t total) {
    ints counts = CMG_PER_ISA(cmg_find_candidates)(tile, NULL);
    cmg_pair_heap heaps[CMG_LANES] = {{0}};
    bool wanted = false;
    for (int lane = 0; lane < tile->rows; lane++) {
        size_t count = (size_t)counts[lane];
        if (count > 0 && total < capacity) {
            heaps[lane].pairs = pairs + 2 * total;
            heaps[lane].capacity = count < capacity - total ? count : capacity - total;
            wanted = true;
        }
        total += count;
    }
    if (wanted)
        CMG_PER_ISA(cmg_find_candidates)(tile, heaps);
    for (int lane = 0; lane < tile->rows; lane++)
        cmg_pair_heap_sort(&heaps[lane]);
    return total;
}

size_t CMG_PER_ISA(cmg_list_tiles)(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                                   void *memory, int32_t *pairs, size_t capacity) {
    tile_lanes tile = first_tile(catalog, poses, memory);
    size_t total = 0;
    while (advance(&tile, rows))
        total = list_tile(&tile, pairs, capacity, total);
    return total;
}
