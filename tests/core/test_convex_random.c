/* Every pair of shape types, in every hard kind of pose, against the brute-force reference. */
#include <math.h>

#include "tests/core/shape_pair.h"

/* Two cylinders take the reference so long that they get fewer rounds. */
enum { ROUNDS = 24, CYLINDER_ROUNDS = 6 };

typedef struct {
    convex_specimen pair[2];
    convex_answer answer;
    int count;
    uint64_t seed; /* the one that made it */
} trial;

static void check_against_reference(const trial *test, const double *gaps) {
    double tolerance = pair_tolerance(test->pair), least = INFINITY;
    for (int i = 0; i < test->count; i++) {
        assert_false(isnan(gaps[i]));
        least = fmin(least, gaps[i]);
        if (!test->answer.tied && fabs(gaps[i] - test->answer.gaps[i]) > tolerance)
            fail_msg("seed %d: gap %d is %.9g, not %.9g", (int)test->seed, i, gaps[i],
                     test->answer.gaps[i]);
    }
    if (fabs(least - test->answer.distance) > tolerance)
        fail_msg("seed %d: least gap %.9g, not %.9g", (int)test->seed, least,
                 test->answer.distance);
}

/* A gap itself is the limit most likely to disturb it. */
static void check_direct(const trial *test) {
    double gaps[36], limited[36];
    direct_gaps(test->pair, INFINITY, gaps);
    check_against_reference(test, gaps);
    const double limits[] = {0.01, gaps[test->seed % (uint64_t)test->count]};
    for (int k = 0; k < 2; k++) {
        direct_gaps(test->pair, limits[k], limited);
        for (int i = 0; i < test->count; i++) {
            if (gaps[i] <= limits[k])
                assert_memory_equal(&limited[i], &gaps[i], sizeof *gaps);
            else
                assert_true(limited[i] >= limits[k]);
        }
    }
}

static void check_labelled(const trial *test) {
    uint64_t seed = test->seed;
    cmg_pose offsets[2];
    for (int side = 0; side < 2; side++)
        offsets[side] = random_below(&seed, 2) ? convex_random_pose(&seed, 0.5) : CMG_IDENTITY_POSE;
    double gaps[36] = {0}, clipped[36] = {0}, max_gap = random_below(&seed, 2) ? 0x1p-7 : 0x1p-3;
    labelled_gaps(test->pair, offsets, INFINITY, gaps);
    check_against_reference(test, gaps);
    labelled_gaps(test->pair, offsets, max_gap, clipped);
    for (int i = 0; i < test->count; i++)
        assert_memory_equal(&clipped[i], &(double){fmin(gaps[i], max_gap)}, sizeof *gaps);
}

/* Returns how many overlapping pairs had their faces held to the reference. */
static int check_types(convex_kind kind, cmg_shape_type a, cmg_shape_type b) {
    bool needs_convex = a >= CMG_CAPSULE || b >= CMG_CAPSULE;
    int rounds = a == CMG_CYLINDER && b == CMG_CYLINDER ? CYLINDER_ROUNDS : ROUNDS, with_faces = 0;
    for (int round = 0; round < rounds; round++) {
        trial test = {.seed = ((round * 10ULL + kind) * 10 + a) * 10 + b};
        uint64_t seed = test.seed;
        convex_random_pair(&seed, kind, a, b, test.pair);
        test.answer = convex_reference(&test.pair[0], &test.pair[1]);
        test.count = (test.pair[0].split ? 6 : 1) * (test.pair[1].split ? 6 : 1);
        check_direct(&test);
        if (needs_convex)
            check_labelled(&test);
        with_faces +=
            needs_convex && test.count > 1 && test.answer.distance < 0 && !test.answer.tied;
    }
    return with_faces;
}

static void check_kind(void **state) {
    int with_faces = 0;
    for (cmg_shape_type a = 0; a < CMG_SHAPE_TYPE_COUNT; a++)
        for (cmg_shape_type b = 0; b < CMG_SHAPE_TYPE_COUNT; b++)
            if (a != CMG_PLANE || b != CMG_PLANE)
                with_faces += check_types(*(const convex_kind *)*state, a, b);
    assert_true(with_faces >= 10);
}

/* A bound is tight when it is the shape's distance from a plane across that axis. */
static void test_bounds_are_tight(void **state) {
    (void)state;
    const double half = sqrt(0.5);
    const double facing[3][2][4] = {{{half, 0, half, 0}, {half, 0, -half, 0}},
                                    {{half, -half, 0, 0}, {half, half, 0, 0}},
                                    {{1, 0, 0, 0}, {0, 1, 0, 0}}};
    uint64_t seed = 3;
    for (int round = 0; round < 700; round++) {
        convex_specimen pair[2];
        convex_random_pair(&seed, round % CONVEX_KIND_COUNT == 0 ? CONVEX_ALIGNED : CONVEX_ANYWHERE,
                           round % CMG_SHAPE_TYPE_COUNT, CMG_PLANE, pair);
        if (pair[0].shape.type == CMG_PLANE)
            continue;
        cmg_hull *hull = specimen_hull(&pair[0]);
        cmg_placed_shape placed = place_specimen(&pair[0], hull);
        double bounds[2][3];
        cmg_convex_bounds(&placed, bounds[0], bounds[1]);
        cmg_hull_free(hull);
        for (int i = 0; i < 6; i++) {
            const double *q = facing[i / 2][i % 2];
            pair[1].pose = (cmg_pose){.quaternion = {q[0], q[1], q[2], q[3]}};
            double height = convex_reference(&pair[0], &pair[1]).distance;
            assert_true(fabs(bounds[i % 2][i / 2] - (i % 2 ? -height : height)) < 1e-9);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"anywhere", check_kind, .initial_state = &(convex_kind){CONVEX_ANYWHERE}},
        {"touching", check_kind, .initial_state = &(convex_kind){CONVEX_TOUCHING}},
        {"concentric", check_kind, .initial_state = &(convex_kind){CONVEX_CONCENTRIC}},
        {"aligned", check_kind, .initial_state = &(convex_kind){CONVEX_ALIGNED}},
        {"nearly aligned", check_kind, .initial_state = &(convex_kind){CONVEX_NEARLY_ALIGNED}},
        cmocka_unit_test(test_bounds_are_tight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
