/* The points and normals of touches, against the reference and in known poses. */
#include "tests/core/shape_pair.h"

enum { ROUNDS = 10, CURVED_ROUNDS = 2 };

/* Faces count as flat while they part by up to 0.1 mm along each of their two axes. */
#define FLAT_TOLERANCE 2e-4

/* How far the two ends of the gap, laid along the normal about the point, are from the surfaces. */
static double error_of_point(const convex_specimen pair[2], const pair_touches *touch, double gap) {
    double worst = 0;
    for (int side = 0; side < 2; side++) {
        double end[3];
        for (int k = 0; k < 3; k++)
            end[k] = touch->point[0][k] + (side ? -gap : gap) / 2 * touch->normal[0][k];
        worst = fmax(worst, fabs(distance_from(&pair[side], end)));
    }
    return worst;
}

static void check_normal(int seed, const convex_specimen pair[2], const convex_answer *answer,
                         const float found[3]) {
    double normal[3] = {found[0], found[1], found[2]};
    assert_true(fabs(norm(vec_from(normal)) - 1) < 2e-7);
    double room = has_plane(pair) ? answer->distance : convex_room(&pair[0], &pair[1], normal);
    if (!(fabs(room - answer->distance) <= pair_tolerance(pair)))
        fail_msg("seed %d: the normal leaves %.9g, not %.9g", seed, room, answer->distance);
    double between_cores =
        answer->distance + cmg_core_radius(&pair[0].shape) + cmg_core_radius(&pair[1].shape);
    if (has_plane(pair) || (!answer->tied && fabs(between_cores) > 0.01))
        assert_vector(found, answer->normal[0], answer->normal[1], answer->normal[2], 2e-3);
}

/* Returns whether the point is as accurate as a gap. */
static bool check_touch(int number, convex_kind kind, cmg_shape_type a, cmg_shape_type b) {
    uint64_t seed = (uint64_t)number;
    convex_specimen pair[2];
    convex_random_pair(&seed, kind, a, b, pair);
    cmg_pose offsets[2], row[2];
    for (int side = 0; side < 2; side++) {
        /* Near the origin, where a float32 holds the point well. */
        for (int k = 0; k < 3; k++)
            pair[side].pose.position[k] -= pair[1].pose.position[k];
        pair[side].split = false;
        offsets[side] = random_below(&seed, 2) ? convex_random_pose(&seed, 0.5) : CMG_IDENTITY_POSE;
        row[side] = body_pose(&pair[side].pose, &offsets[side]);
    }
    convex_answer answer = convex_reference(&pair[0], &pair[1]);
    pair_touches touch = touches_of(pair, offsets, row, 1);
    check_normal(number, pair, &answer, touch.normal[0]);
    double error = error_of_point(pair, &touch, answer.distance);
    if (!(error <= FLAT_TOLERANCE))
        fail_msg("seed %d: the point is %g from midway", number, error);
    return error <= 1e-5;
}

static void check_kind(void **state) {
    convex_kind kind = *(const convex_kind *)*state;
    int accurate = 0, count = 0;
    for (cmg_shape_type a = 0; a < CMG_HEIGHT_FIELD; a++) {
        for (cmg_shape_type b = 0; b < CMG_HEIGHT_FIELD; b++) {
            bool curved = a == CMG_ELLIPSOID || b == CMG_ELLIPSOID || (a == CMG_CYLINDER && a == b);
            int rounds = a == CMG_PLANE && a == b ? 0 : curved ? CURVED_ROUNDS : ROUNDS;
            for (int round = 0; round < rounds; round++, count++)
                accurate +=
                    check_touch(((round * 10 + (int)kind) * 10 + (int)a) * 10 + (int)b, kind, a, b);
        }
    }
    assert_true(accurate >= 0.9 * count);
}

static convex_specimen at(cmg_shape shape, double x, double y, double z) {
    return (convex_specimen){.shape = shape, .pose = {{x, y, z}, {1, 0, 0, 0}}};
}

static convex_specimen pitched(convex_specimen specimen, double angle) {
    specimen.pose.quaternion[0] = cos(angle / 2);
    specimen.pose.quaternion[2] = sin(angle / 2);
    return specimen;
}

/* Either way round. A is the upper one. */
static void assert_rests(convex_specimen a, convex_specimen b, double x, double y, double z,
                         double tolerance) {
    for (int swap = 0; swap < 2; swap++) {
        pair_touches touch = touch_of((convex_specimen[]){swap ? b : a, swap ? a : b});
        assert_vector(touch.point[0], x, y, z, tolerance);
        assert_vector(touch.normal[0], 0, 0, swap ? -1 : 1, 1e-3);
    }
}

static const cmg_shape CUBE = {.type = CMG_BOX, .half_extents = {0.1, 0.1, 0.1}};
static const cmg_shape TABLE = {.type = CMG_BOX, .half_extents = {1, 1, 0.5}};
static const cmg_shape CAN = {.type = CMG_CYLINDER, .radius = 0.1, .half_length = 0.2};
static const cmg_shape ROD = {.type = CMG_CAPSULE, .radius = 0.1, .half_length = 0.2};
static const cmg_shape FLOOR = {.type = CMG_PLANE};

static void flat_shapes_touch_in_the_middle_of_their_patch(void **state) {
    (void)state;
    convex_specimen table = at(TABLE, 0, 0, -0.5), floor = at(FLOOR, 5, 5, 0);
    assert_rests(at(CUBE, 0.3, 0.2, 0.098), table, 0.3, 0.2, -0.001, 1e-7);
    assert_rests(at(CUBE, 0.3, 0.2, 0.1005), floor, 0.3, 0.2, 0.00025, 1e-7);
    assert_rests(pitched(at(CUBE, 0.3, 0.2, 0.1), 2e-4), table, 0.3, 0.2, 0, 3e-5);
    assert_rests(at(CUBE, 1.04, -0.98, 0.1), table, 0.97, -0.94, 0, 1e-7);
    assert_rests(pitched(at(CUBE, 1.04, 0, 0.1), 2e-4), table, 0.97, 0, 0, 3e-5);
    assert_rests(pitched(at(CUBE, 0, 1.04, sqrt(0.02)), M_PI / 4), table, 0, 0.97, 0, 1e-7);
    assert_rests(at(CAN, 0.3, 0.2, 0.2), table, 0.3, 0.2, 0, 1e-7);
    assert_rests(at(CAN, 0.3, 0.2, 0.2), floor, 0.3, 0.2, 0, 1e-7);
    /* The centroid of half a disk. */
    assert_rests(at(CAN, 1, 0, 0.2), table, 1 - 0.4 / (3 * M_PI), 0, 0, 3e-4);
    assert_rests(at(CAN, 0.06, 0.08, 0.2), at(CAN, 0, 0, -0.2), 0.03, 0.04, 0, 1e-7);
    assert_rests(pitched(at(CAN, 0.9, 0, 0.1), M_PI / 2), table, 0.85, 0, 0, 1e-7);
    assert_rests(pitched(at(ROD, 0.3, 0, 0.1), M_PI / 2), pitched(at(ROD, 0, 0, -0.1), M_PI / 2),
                 0.15, 0, 0, 6e-5);
}

/* Its rim has more vertices than an outline holds, and others lie inside its foot. */
static void a_fine_mesh_touches_in_the_middle_of_its_foot(void **state) {
    (void)state;
    enum { RIM = 700 };
    static double vertices[2 * RIM + 1][3] = {{0, 0, 0.3}};
    for (int i = 1; i <= 2 * RIM; i++) {
        double radius = i % 2 ? 0.1 : 0.05 * i / RIM / 2;
        vertices[i][0] = radius * cos(i * M_PI / RIM);
        vertices[i][1] = radius * sin(i * M_PI / RIM);
    }
    cmg_shape cone = {.type = CMG_CONVEX, .vertices = vertices[0], .vertex_count = 2 * RIM + 1};
    assert_rests(at(cone, 0.3, 0.2, 0), at(TABLE, 0, 0, -0.5), 0.3, 0.2, 0, 5e-5);
    assert_rests(at(cone, 1, 0, 0), at(TABLE, 0, 0, -0.5), 1 - 0.4 / (3 * M_PI), 0, 0, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"anywhere", check_kind, .initial_state = &(convex_kind){CONVEX_ANYWHERE}},
        {"touching", check_kind, .initial_state = &(convex_kind){CONVEX_TOUCHING}},
        {"concentric", check_kind, .initial_state = &(convex_kind){CONVEX_CONCENTRIC}},
        {"aligned", check_kind, .initial_state = &(convex_kind){CONVEX_ALIGNED}},
        {"nearly aligned", check_kind, .initial_state = &(convex_kind){CONVEX_NEARLY_ALIGNED}},
        cmocka_unit_test(flat_shapes_touch_in_the_middle_of_their_patch),
        cmocka_unit_test(a_fine_mesh_touches_in_the_middle_of_its_foot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
