/* Scratch memory, and the choice of a build of the kernels. */
#include "core/kernels/builds.h"

#include <stdlib.h>

#include "core/catalog.h"

enum { BASELINE_LANES = 4, AVX2_LANES = 8 };

/* A catalog whose tile would be larger takes narrower vectors, which give the same bits. The
 * largest catalog then needs 42 MB. */
static const size_t TILE_BYTES = (size_t)32 << 20;

struct cmg_scratch {
    void *memory;
};

size_t cmg_lane_bytes(const cmg_catalog *catalog) {
    return sizeof(float) * (CMG_BODY_VECTORS * (size_t)catalog->scene->body_count +
                            CMG_SHAPE_VECTORS * (size_t)catalog->scene->shape_count +
                            (size_t)catalog->template_count);
}

static size_t most_lanes(const cmg_catalog *catalog) {
    size_t lanes = CMG_MAX_LANES;
    while (lanes > BASELINE_LANES && lanes * cmg_lane_bytes(catalog) > TILE_BYTES)
        lanes /= 2;
    return lanes;
}

static cmg_isa choose_build(const cmg_catalog *catalog) {
    size_t lanes = most_lanes(catalog);
    cmg_isa isa = catalog->isa;
    if (isa == CMG_ISA_AVX512 && lanes < CMG_MAX_LANES)
        isa = CMG_ISA_AVX2;
    return isa == CMG_ISA_AVX2 && lanes < AVX2_LANES ? CMG_ISA_BASELINE : isa;
}

cmg_scratch *cmg_scratch_new(const cmg_catalog *catalog, cmg_error *error) {
    cmg_scratch *scratch = cmg_allocate(1, sizeof *scratch, error);
    if (!scratch)
        return NULL;
    size_t bytes = most_lanes(catalog) * cmg_lane_bytes(catalog);
    size_t blocks = bytes / CMG_LANE_ALIGNMENT + 1;
    scratch->memory = aligned_alloc(CMG_LANE_ALIGNMENT, blocks * CMG_LANE_ALIGNMENT);
    if (scratch->memory)
        return scratch;
    free(scratch);
    (void)cmg_fail_memory(error);
    return NULL;
}

void cmg_scratch_free(cmg_scratch *scratch) {
    if (scratch)
        free(scratch->memory);
    free(scratch);
}

void cmg_label_rows(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                    cmg_scratch *scratch, const cmg_labels *labels) {
    static cmg_label_function *const builds[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_label_tiles);
    builds[choose_build(catalog)](catalog, poses, rows, scratch->memory, labels);
}

size_t cmg_list_candidates(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                           cmg_scratch *scratch, int32_t *pairs, size_t capacity) {
    static cmg_list_function *const builds[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_list_tiles);
    return builds[choose_build(catalog)](catalog, poses, rows, scratch->memory, pairs, capacity);
}
