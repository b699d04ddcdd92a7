#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/cmg.h"
#include "tests/support/testing.h"

enum { MAX_BOXES = 1200, MAX_PAIRS = MAX_BOXES * MAX_BOXES / 2, UNTOUCHED = -7 };

#define PICK(seed, values) (values)[random_below(seed, sizeof(values) / sizeof *(values))]

typedef struct {
    int32_t count;
    float lower[MAX_BOXES][3], upper[MAX_BOXES][3], cutoff[MAX_BOXES];
    int32_t group[MAX_BOXES], world[MAX_BOXES], flags[MAX_BOXES];
} boxes;

static int32_t expected[MAX_PAIRS][2], actual[MAX_PAIRS + 1][2];

static bool groups_interact(int32_t a, int32_t b) {
    if (a == 0 || b == 0)
        return false;
    return a > 0 ? a == b || b < 0 : a != b;
}

static bool is_candidate(const boxes *set, int i, int j) {
    if (!(set->flags[i] & 2) || !(set->flags[j] & 2))
        return false;
    if (set->world[i] != set->world[j] && set->world[i] != -1 && set->world[j] != -1)
        return false;
    bool meet = groups_interact(set->group[i], set->group[j]);
    float c = set->cutoff[i] + set->cutoff[j];
    for (int axis = 0; meet && axis < 3; axis++)
        meet = set->lower[i][axis] <= set->upper[j][axis] + c &&
               set->upper[i][axis] >= set->lower[j][axis] - c;
    return meet;
}

static int64_t double_loop(const boxes *set, int32_t active) {
    int64_t count = 0;
    for (int i = 0; i < active; i++)
        for (int j = i + 1; j < active; j++)
            if (is_candidate(set, i, j)) {
                expected[count][0] = i;
                expected[count++][1] = j;
            }
    return count;
}

static cmg_bounds bounds_of(const boxes *set, int32_t active) {
    return (cmg_bounds){active, set->lower[0], set->upper[0], set->cutoff, set->group};
}

static void check_launch(cmg_broadphase *broadphase, const cmg_bounds *bounds, int64_t count,
                         int64_t capacity) {
    cmg_error error;
    int64_t written = count < capacity ? count : capacity;
    memset(actual, 0xff, (size_t)written * sizeof *actual);
    actual[written][0] = UNTOUCHED;
    int32_t *buffer = capacity ? actual[0] : NULL;
    assert_int_equal(cmg_broadphase_launch(broadphase, bounds, buffer, capacity, &error), count);
    assert_true(memcmp(actual, expected, (size_t)written * sizeof *actual) == 0);
    assert_int_equal(actual[written][0], UNTOUCHED);
}

/* Every method and instruction set, with buffers that are ample, exact, short and absent. */
static int64_t check_against_loop(const boxes *set, int32_t active) {
    int64_t count = double_loop(set, active);
    cmg_bounds bounds = bounds_of(set, active);
    const int64_t capacities[] = {MAX_PAIRS, count / 3, 0, 1, count};
    for (cmg_isa isa = CMG_ISA_BASELINE; isa < CMG_ISA_COUNT; isa++)
        for (cmg_method method = 0; cmg_isa_available(isa) && method <= CMG_METHOD_SWEEP;
             method++) {
            cmg_error error;
            cmg_broadphase_setup setup = {set->count, set->world, set->flags, method, isa};
            cmg_broadphase *broadphase = cmg_broadphase_prepare(&setup, &error);
            assert_non_null(broadphase);
            for (size_t k = 0; k < sizeof capacities / sizeof *capacities; k++)
                check_launch(broadphase, &bounds, count, capacities[k]);
            cmg_broadphase_free(broadphase);
        }
    return count;
}

/* In one world and one group, about `size` wide, within the unit cube. */
static void scatter(boxes *set, int32_t count, double size, uint64_t *seed) {
    set->count = count;
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            set->lower[i][axis] = (float)random_between(seed, -0.5, 0.5);
            set->upper[i][axis] = set->lower[i][axis] + (float)random_between(seed, 0, 2 * size);
        }
        set->cutoff[i] = 0;
        set->group[i] = 1;
        set->world[i] = -1;
        set->flags[i] = CMG_SHAPE_COLLIDES;
    }
}

static void mix_filters(boxes *set, uint64_t *seed) {
    static const int32_t groups[] = {1, 1, 2, 0, -1, -1, -2, INT32_MAX, INT32_MIN};
    static const int32_t worlds[] = {-1, -1, 0, 1, 7, 1000000, INT32_MAX};
    static const int32_t flags[] = {2, 2, 2, 3, 7, -1, 0, 1, 5};
    for (int i = 0; i < set->count; i++) {
        set->cutoff[i] = (float)random_between(seed, 0, 0.03) * (float)random_below(seed, 2);
        set->group[i] = PICK(seed, groups);
        set->world[i] = PICK(seed, worlds);
        set->flags[i] = PICK(seed, flags);
    }
}

static void every_filter_and_count_matches_the_loop(void **state) {
    boxes *set = *state;
    uint64_t seed = 1;
    int64_t pairs = 0;
    for (int32_t count = 0; count <= 140; count++) {
        scatter(set, count, 0.25, &seed);
        pairs += check_against_loop(set, count);
        mix_filters(set, &seed);
        pairs += check_against_loop(set, count);
        pairs += check_against_loop(set, random_below(&seed, count + 1));
    }
    assert_true(pairs > 10000);
}

static void a_huge_box_among_small_ones_meets_them_all(void **state) {
    boxes *set = *state;
    uint64_t seed = 2;
    for (int32_t huge = 0; huge < MAX_BOXES; huge += MAX_BOXES / 2 - 1) {
        scatter(set, MAX_BOXES, 0.02, &seed);
        for (int i = 0; huge > 0 && i < MAX_BOXES; i++)
            set->world[i] = i == huge ? -1 : i % 3 - 1;
        for (int axis = 0; axis < 3; axis++) {
            set->lower[huge][axis] = -1e6f;
            set->upper[huge][axis] = 1e6f;
        }
        assert_true(check_against_loop(set, MAX_BOXES) >= MAX_BOXES - 1);
    }
}

static void boxes_that_exactly_touch_are_pairs(void **state) {
    boxes *set = *state;
    uint64_t seed = 3;
    scatter(set, 125, 0, &seed);
    for (int i = 0; i < 125; i++)
        for (int axis = 0, place = i; axis < 3; axis++, place /= 5) {
            set->lower[i][axis] = (float)(place % 5 - 2);
            set->upper[i][axis] = set->lower[i][axis] + 1;
        }
    /* Along each axis, 13 ordered pairs of the 5 places are equal or neighbours. */
    assert_int_equal(check_against_loop(set, 125), (13 * 13 * 13 - 125) / 2);
    for (int i = 0; i < 125; i++)
        for (int axis = 0; axis < 3; axis++)
            set->upper[i][axis] = nextafterf(set->upper[i][axis], -INFINITY);
    assert_int_equal(check_against_loop(set, 125), 0);
}

static void gaps_within_rounding_of_the_cutoffs_follow_the_rule(void **state) {
    static const double scales[] = {1e-40, 1e-3, 1, 1e4, 1e31, 1e37};
    boxes *set = *state;
    uint64_t seed = 4;
    int64_t pairs = 0, trials = 1500;
    for (int trial = 0; trial < trials; trial++) {
        scatter(set, 2, 0, &seed);
        memset(set->lower, 0, 2 * sizeof *set->lower);
        memset(set->upper, 0, 2 * sizeof *set->upper);
        int axis = trial % 3, left = trial % 2;
        float edge = (float)(PICK(&seed, scales) * random_between(&seed, -1, 1));
        for (int i = 0; i < 2; i++)
            set->cutoff[i] = (float)(PICK(&seed, scales) * random_between(&seed, 0, 1));
        float far = edge + set->cutoff[0] + set->cutoff[1];
        if (random_below(&seed, 2))
            far = nextafterf(far, INFINITY);
        set->lower[left][axis] = set->upper[left][axis] = edge;
        set->lower[!left][axis] = set->upper[!left][axis] = far;
        pairs += check_against_loop(set, 2);
    }
    assert_in_range(pairs, trials / 4, 3 * trials / 4);
}

static void infinite_and_extreme_values_follow_the_rule(void **state) {
    static const float ends[] = {-INFINITY, -FLT_MAX, -1e35f,  -1,      -0.0f,
                                 0,         1,        1.1e35f, FLT_MAX, INFINITY};
    static const float cutoffs[] = {0, 0, 0, -0.0f, 1, 9e29f, 2e38f, INFINITY};
    boxes *set = *state;
    uint64_t seed = 5;
    scatter(set, 300, 0, &seed);
    for (int i = 0; i < set->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            float a = PICK(&seed, ends), b = PICK(&seed, ends);
            set->lower[i][axis] = fminf(a, b);
            set->upper[i][axis] = fmaxf(a, b);
        }
        set->cutoff[i] = PICK(&seed, cutoffs);
        set->world[i] = i % 2 - 1;
    }
    assert_in_range(check_against_loop(set, 300), 1000, 44000);
}

static void one_preparation_serves_many_launches_with_defaults(void **state) {
    boxes *set = *state;
    uint64_t seed = 6;
    cmg_error error;
    cmg_broadphase *broadphase =
        cmg_broadphase_prepare(&(cmg_broadphase_setup){.shape_count = 600}, &error);
    for (int launch = 0; launch < 12; launch++) {
        scatter(set, random_below(&seed, 601), 0.1, &seed);
        cmg_bounds bounds = {set->count, set->lower[0], set->upper[0], NULL, NULL};
        check_launch(broadphase, &bounds, double_loop(set, set->count), INT64_MAX);
    }
    cmg_broadphase_free(broadphase);
}

static void check_refusal(const boxes *set, int32_t active, const char *message) {
    cmg_error error = {0};
    cmg_broadphase_setup setup = {.shape_count = set->count, .world = set->world};
    cmg_broadphase *broadphase = cmg_broadphase_prepare(&setup, &error);
    cmg_bounds bounds = bounds_of(set, active);
    if (broadphase)
        assert_int_equal(cmg_broadphase_launch(broadphase, &bounds, NULL, 0, &error), -1);
    assert_int_equal(error.status, CMG_BAD_INPUT);
    assert_contains(error.message, message);
    cmg_broadphase_free(broadphase);
}

static void bad_values_are_named_with_their_index(void **state) {
    boxes *set = *state;
    uint64_t seed = 7;
    scatter(set, 20, 0.1, &seed);
    check_refusal(set, 21, "active_count is 21");
    set->cutoff[19] = NAN;
    check_refusal(set, 20, "cutoff[19] is NaN");
    set->cutoff[18] = -0.5f;
    check_refusal(set, 20, "cutoff[18] is -0.5");
    set->upper[17][2] = NAN;
    check_refusal(set, 20, "upper[17, 2] is NaN");
    set->lower[16][0] = NAN;
    check_refusal(set, 20, "lower[16, 0] is NaN");
    set->lower[15][1] = 9;
    check_refusal(set, 20, "lower[15, 1] is 9, above upper[15, 1]");
    check_against_loop(set, 15);
    set->world[3] = -2;
    check_refusal(set, 20, "world[3] is -2");
}

int main(void) {
    static boxes set;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_filter_and_count_matches_the_loop, &set),
        cmocka_unit_test_prestate(a_huge_box_among_small_ones_meets_them_all, &set),
        cmocka_unit_test_prestate(boxes_that_exactly_touch_are_pairs, &set),
        cmocka_unit_test_prestate(gaps_within_rounding_of_the_cutoffs_follow_the_rule, &set),
        cmocka_unit_test_prestate(infinite_and_extreme_values_follow_the_rule, &set),
        cmocka_unit_test_prestate(one_preparation_serves_many_launches_with_defaults, &set),
        cmocka_unit_test_prestate(bad_values_are_named_with_their_index, &set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
