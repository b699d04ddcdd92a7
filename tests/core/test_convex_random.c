/* Every pair of shape types, in every hard kind of pose, against the brute-force reference. */
#include <math.h>
#include <string.h>

#include "tests/core/shape_pair.h"

/* Two cylinders or an ellipsoid take the reference so long that they get fewer rounds. */
enum { ROUNDS = 24, CURVED_ROUNDS = 6 };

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

/* A cutoff just above the distance is the one most likely to disturb it. */
static void check_direct(const trial *test) {
    double distance = direct_distance(test->pair, INFINITY);
    if (!(fabs(distance - test->answer.distance) <= pair_tolerance(test->pair)))
        fail_msg("seed %d: distance %.9g, not %.9g", (int)test->seed, distance,
                 test->answer.distance);
    const double cutoffs[] = {0.01, fmax(distance, 0) + 1e-4};
    for (int k = 0; k < 2; k++) {
        double cut = direct_distance(test->pair, cutoffs[k]);
        if (distance <= cutoffs[k])
            assert_memory_equal(&cut, &distance, sizeof cut);
        else
            assert_true(cut >= cutoffs[k]);
    }
}

static void check_labelled(const trial *test) {
    uint64_t seed = test->seed;
    cmg_pose offsets[2];
    for (int side = 0; side < 2; side++)
        offsets[side] = random_below(&seed, 2) ? convex_random_pose(&seed, 0.5) : CMG_IDENTITY_POSE;
    double gaps[36] = {0}, clipped[36] = {0};
    labelled_gaps(test->pair, offsets, INFINITY, gaps);
    check_against_reference(test, gaps);
    /* The last is a hair above a gap that occurs, where a bound has the least room. */
    float occurring = nextafterf((float)gaps[random_below(&seed, test->count)], INFINITY);
    const double limits[] = {0x1p-7, 0x1p-3, fmaxf(occurring, 0x1p-9F)};
    for (size_t k = 0; k < sizeof limits / sizeof *limits; k++) {
        labelled_gaps(test->pair, offsets, limits[k], clipped);
        for (int i = 0; i < test->count; i++)
            assert_memory_equal(&clipped[i], &(double){fmin(gaps[i], limits[k])}, sizeof *gaps);
    }
}

/* Returns how many overlapping pairs had their faces held to the reference. */
static int check_types(convex_kind kind, cmg_shape_type a, cmg_shape_type b) {
    bool needs_convex = a >= CMG_CAPSULE || b >= CMG_CAPSULE;
    bool curved =
        (a == CMG_CYLINDER && b == CMG_CYLINDER) || a == CMG_ELLIPSOID || b == CMG_ELLIPSOID;
    int rounds = curved ? CURVED_ROUNDS : ROUNDS, with_faces = 0;
    for (int round = 0; round < rounds; round++) {
        trial test = {.seed = ((round * 10ULL + kind) * 10 + a) * 10 + b};
        uint64_t seed = test.seed;
        convex_random_pair(&seed, kind, a, b, test.pair);
        test.answer = convex_reference(&test.pair[0], &test.pair[1]);
        test.count = (test.pair[0].split ? 6 : 1) * (test.pair[1].split ? 6 : 1);
        if (!has_plane(test.pair))
            check_direct(&test);
        check_labelled(&test);
        with_faces +=
            needs_convex && test.count > 1 && test.answer.distance < 0 && !test.answer.tied;
    }
    return with_faces;
}

static void check_kind(void **state) {
    int with_faces = 0;
    for (cmg_shape_type a = 0; a < CMG_HEIGHT_FIELD; a++)
        for (cmg_shape_type b = 0; b < CMG_HEIGHT_FIELD; b++)
            if (a != CMG_PLANE || b != CMG_PLANE)
                with_faces += check_types(*(const convex_kind *)*state, a, b);
    assert_true(with_faces >= 10);
}

/* About one face in a thousand is left open by the lanes. In these their last bound is over 2e-7
 * off. */
static void test_a_face_that_the_lanes_leave_open_is_settled(void **state) {
    (void)state;
    static const uint64_t seeds[] = {8764351, 24652351, 26942351};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) {
        uint64_t seed = seeds[i];
        convex_specimen pair[2];
        convex_random_pair(&seed, CONVEX_ALIGNED, CMG_CYLINDER, CMG_BOX, pair);
        convex_answer answer = convex_reference(&pair[0], &pair[1]);
        double gaps[6] = {0};
        assert_int_equal(plain_gaps(pair, gaps), 6);
        for (int face = 0; face < 6; face++)
            assert_true(fabs(gaps[face] - answer.gaps[face]) < 5e-8);
    }
}

/* On a sphere every vertex is the lowest in some pose, so none may be passed over. */
static void test_a_large_hull_rests_on_its_lowest_vertex(void **state) {
    (void)state;
    static const int counts[] = {8, 9, 64, 255, 3001};
    static double vertices[3001][3];
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        int count = counts[round % 5];
        convex_specimen pair[2] = {
            {.shape = {.type = CMG_CONVEX, .vertices = vertices[0], .vertex_count = count},
             .pose = convex_random_pose(&seed, 1)},
            {.shape = {.type = CMG_PLANE}, .pose = CMG_IDENTITY_POSE}};
        double lowest = INFINITY, gaps[1] = {0};
        for (int i = 0; i < count; i++) {
            cmg_pose turn = convex_random_pose(&seed, 0.001);
            cmg_pose vertex = convex_carry(&turn, &(cmg_pose){{0.5, 0, 0}, {1, 0, 0, 0}});
            memcpy(vertices[i], vertex.position, sizeof vertices[i]);
            lowest = fmin(lowest, convex_carry(&pair[0].pose, &vertex).position[2]);
        }
        plain_gaps(pair, gaps);
        assert_true(fabs(gaps[0] - lowest) < 2e-7);
        pair[1] = (convex_specimen){.shape = {.type = CMG_BOX, .half_extents = {9, 9, 1}},
                                    .pose = {{0, 0, -3}, {1, 0, 0, 0}}};
        assert_true(fabs(direct_distance(pair, INFINITY) - (lowest + 2)) < 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"anywhere", check_kind, .initial_state = &(convex_kind){CONVEX_ANYWHERE}},
        {"touching", check_kind, .initial_state = &(convex_kind){CONVEX_TOUCHING}},
        {"concentric", check_kind, .initial_state = &(convex_kind){CONVEX_CONCENTRIC}},
        {"aligned", check_kind, .initial_state = &(convex_kind){CONVEX_ALIGNED}},
        {"nearly aligned", check_kind, .initial_state = &(convex_kind){CONVEX_NEARLY_ALIGNED}},
        cmocka_unit_test(test_a_face_that_the_lanes_leave_open_is_settled),
        cmocka_unit_test(test_a_large_hull_rests_on_its_lowest_vertex),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
