/* Every build of the kernels gives the same bits. scripts/test-neon.sh compares the hash that this
 * prints between architectures. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/kernels/builds.h"
#include "tests/core/kernel_testing.h"

enum { BODIES = 5, ROWS = 53, SCENES = 40, CAPACITY = 8192 };

/* The 16 lanes of AVX-512, built without its instructions. */
cmg_label_function cmg_label_tiles_wide;
cmg_list_function cmg_list_tiles_wide;

typedef struct {
    labelled result;
    int32_t pairs[2 * CAPACITY];
    size_t pair_count;
} outcome;

static outcome run(const cmg_catalog *catalog, cmg_poses poses) {
    cmg_error error;
    outcome out = {.result = label(catalog, poses, ROWS)};
    cmg_scratch *scratch = cmg_scratch_new(catalog, &error);
    out.pair_count = cmg_list_candidates(catalog, &poses, ROWS, scratch, out.pairs, CAPACITY);
    cmg_scratch_free(scratch);
    return out;
}

static outcome run_wide(const cmg_catalog *catalog, cmg_poses poses) {
    outcome out = {.result = new_labels(catalog, ROWS)};
    void *memory = aligned_alloc(CMG_LANE_ALIGNMENT, CMG_MAX_LANES * cmg_lane_bytes(catalog));
    assert_non_null(memory);
    cmg_label_tiles_wide(catalog, &poses, ROWS, memory, &out.result.labels);
    out.pair_count = cmg_list_tiles_wide(catalog, &poses, ROWS, memory, out.pairs, CAPACITY);
    free(memory);
    return out;
}

static void assert_same_and_free(const outcome *expected, outcome actual) {
    assert_same_rows(&expected->result, 0, &actual.result, 0, ROWS);
    assert_int_equal(expected->pair_count, actual.pair_count);
    assert_memory_equal(expected->pairs, actual.pairs, sizeof actual.pairs);
    free_labels(&actual.result);
}

/* FNV-1a. */
static void mix(uint64_t *hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        *hash = (*hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
}

static void mix_outcome(uint64_t *hash, const outcome *out) {
    const cmg_labels *labels = &out->result.labels;
    mix(hash, labels->gap, ROWS * out->result.templates * sizeof(float));
    mix(hash, labels->band, ROWS * out->result.templates);
    mix(hash, labels->status, ROWS);
    mix(hash, labels->candidate_count, ROWS * sizeof(int32_t));
    mix(hash, out->pairs, sizeof out->pairs);
}

/* The baseline on float64 rows sets the standard for every build on both types. */
static void compare_builds(const cmg_scene *scene, double max_gap, const double *values,
                           uint64_t *hash) {
    float narrowed[ROWS * BODIES * 7];
    for (size_t i = 0; i < sizeof narrowed / sizeof *narrowed; i++)
        narrowed[i] = (float)values[i];
    cmg_catalog *baseline = make_catalog(scene, max_gap, CMG_ISA_BASELINE);
    cmg_poses poses[2] = {all_recorded(baseline, values, CMG_FLOAT64),
                          all_recorded(baseline, narrowed, CMG_FLOAT32)};
    outcome expected = run(baseline, poses[0]);
    mix_outcome(hash, &expected);
    for (int type = 0; type < 2; type++) {
        assert_same_and_free(&expected, run_wide(baseline, poses[type]));
        for (cmg_isa isa = CMG_ISA_BASELINE; isa < CMG_ISA_COUNT; isa++) {
            if (!cmg_isa_available(isa))
                continue;
            cmg_catalog *catalog = make_catalog(scene, max_gap, isa);
            assert_same_and_free(&expected, run(catalog, poses[type]));
            cmg_catalog_free(catalog);
        }
    }
    free_labels(&expected.result);
    cmg_catalog_free(baseline);
}

static void all_builds_give_the_same_bits(void **state) {
    (void)state;
    static const float odd_values[] = {NAN, -NAN, INFINITY, -0.0F, 1e-40F, 1e20F, -3e38F};
    uint64_t seed = 4, hash = 0xcbf29ce484222325U;
    for (int i = 0; i < SCENES; i++) {
        cmg_error error;
        int types = i % 2 ? CMG_SHAPE_TYPE_COUNT : CMG_PLANE + 1;
        cmg_scene *scene = i == 0 ? cmg_scene_step(&error) : random_scene(&seed, BODIES, types);
        double *values = random_rows(&seed, ROWS, BODIES, 0.25);
        for (size_t odd = 0; odd < sizeof odd_values / sizeof *odd_values; odd++)
            values[random_below(&seed, ROWS * BODIES * 7)] = odd_values[odd];
        compare_builds(scene, i % 3 == 2 ? 0.01 : INFINITY, values, &hash);
        free(values);
        cmg_scene_free(scene);
    }
    print_message("hash of the labels: %016" PRIx64 "\n", hash);
}

static void the_best_build_is_available_and_named(void **state) {
    (void)state;
    assert_true(cmg_isa_available(CMG_ISA_BASELINE));
    assert_true(cmg_isa_available(cmg_best_isa()));
    assert_false(cmg_isa_available(CMG_ISA_AVX2) && cmg_isa_available(CMG_ISA_NEON));
    assert_false(cmg_isa_available(CMG_ISA_COUNT));
    assert_string_equal(cmg_isa_name(CMG_ISA_AVX512), "avx512");
    for (cmg_isa isa = CMG_ISA_BASELINE; isa < CMG_ISA_COUNT; isa++) {
        if (cmg_isa_available(isa)) {
            assert_true(cmg_best_isa() >= isa);
            print_message("runs here: %s\n", cmg_isa_name(isa));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_builds_give_the_same_bits),
        cmocka_unit_test(the_best_build_is_available_and_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
