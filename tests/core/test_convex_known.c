/* Pairs of shapes whose gaps are known: from bug reports against other libraries, or on paper. */
#include <math.h>

#include "tests/core/shape_pair.h"

#define HALF_ROOT_TWO 0.7071067811865476

typedef struct {
    const char *name;
    cmg_shape a;
    cmg_pose pose_a;
    cmg_shape b;
    cmg_pose pose_b;
    double distance;
} known_case;

/* Each is named for a project on GitHub and the number of the report there. */
static const known_case REPORTED[] = {
    {"fcl 508",
     {.type = CMG_BOX, .half_extents = {0.5, 0.5, 0.5}},
     {{0, 4, 0}, {1, 0, 0, 0}},
     {.type = CMG_BOX, .half_extents = {0.5, 0.5, 0.5}},
     {{0, 0, 0}, {1, 0, 0, 0}},
     3},
    {"fcl 493",
     {.type = CMG_BOX, .half_extents = {0.25, 0.25, 0.25}},
     {{2.077006399578687, 0.4846824747564195, 1.1543291419087276},
      {0.9865653148707547, -0.08751435666100872, 0.10663655213100272, -0.08751435666100872}},
     {.type = CMG_BOX, .half_extents = {0.25, 0.25, 0.25}},
     {{2, 0, 1.25},
      {0.9865653148707547, -0.08751435666100872, 0.10663655213100272, -0.08751435666100872}},
     0},
    {"fcl 319",
     {.type = CMG_BOX, .half_extents = {0.025, 0.195, 0.735}},
     {{0.8, -0.385, 0.735}, {0.7071067811865475, 0, 0, 0.7071067811865475}},
     {.type = CMG_CYLINDER, .radius = 0.18, .half_length = 0.09},
     {{0.4, -0.4, 0.93}, {0.9914448886106773, 0, 0, -0.1305259853353411}},
     0.025},
    {"fcl 319",
     {.type = CMG_CYLINDER, .radius = 0.05, .half_length = 0.03},
     {{0.5750000975675761, -0.42711963046787943, 1.1867093358746836},
      {2.23638120264006e-06, 2.236823660668233e-06, 0.7071067809569375, 0.7071067814090832}},
     {.type = CMG_BOX, .half_extents = {0.0125, 0.175, 0.9225}},
     {{0.8, -0.4575, 1.0225}, {0.7071067811865475, 0, 0, 0.7071067811865475}},
     0},
    {"fcl 391",
     {.type = CMG_CYLINDER, .radius = 0.03, .half_length = 0.325},
     {{0.6, 0, 0.325}, {1, 0, 0, 0}},
     {.type = CMG_SPHERE, .radius = 0.055},
     {{0.5419794018, -0.0621175025, 0.6016236576}, {1, 0, 0, 0}},
     -1.5333941277145824e-07},
    {"fcl 395",
     {.type = CMG_BOX, .half_extents = {0.23, 0.24, 0.005}},
     {{-0.721, -0.772, 0.81}, {1, 0, 0, 0}},
     {.type = CMG_BOX, .half_extents = {0.0247605, 0.073, 0.03625}},
     {{-0.4267713300299948, -0.7659685124774679, 0.8074673140009105},
      {-0.34347242899724445, 0.6601651331171983, -0.1649838480915817, -0.6472936098896533}},
     -0.013408613773995284},
    {"fcl 398",
     {.type = CMG_BOX, .half_extents = {0.307, 1.5, 0.185}},
     {{-0.675, 0, 0.9115}, {1, 0, 0, 0}},
     {.type = CMG_BOX, .half_extents = {0.247, 0.276, 0.005}},
     {{-0.692, 0, 0.935}, {1, 0, 0, 0}},
     -0.16649999999999993},
    {"fcl 127",
     {.type = CMG_SPHERE, .radius = 1},
     {{0, 0, 0}, {1, 0, 0, 0}},
     {.type = CMG_BOX, .half_extents = {5, 1, 5}},
     {{0, 5, 3}, {1, 0, 0, 0}},
     3},
    {"fcl 623",
     {.type = CMG_BOX, .half_extents = {2, 2, 2}},
     {{0, 0, 0}, {1, 0, 0, 0}},
     {.type = CMG_PLANE},
     {{0, 0, 0}, {0.7071067811865475, 0, 0.7071067811865475, 0}},
     -2},
    {"coal 144",
     {.type = CMG_BOX, .half_extents = {1, 1, 1}},
     {{0, 0, 0}, {1, 0, 0, 0}},
     {.type = CMG_BOX, .half_extents = {1, 1, 1}},
     {{1.9999, 0, 0}, {1, 0, 0, 0}},
     -9.999999999998899e-05},
    {"mujoco 2206",
     {.type = CMG_BOX, .half_extents = {0.5, 0.5, 0.25}},
     {{0, 0, -0.255}, {1, 0, 0, 0}},
     {.type = CMG_SPHERE, .radius = 0.005},
     {{0, 0, -0.01}, {1, 0, 0, 0}},
     -0.010000000000000005},
    {"mujoco 1473",
     {.type = CMG_BOX, .half_extents = {0.1, 0.1, 0.1}},
     {{0, 0, 0}, {1, 0, 0, 0}},
     {.type = CMG_CAPSULE, .radius = 0.15, .half_length = 0.15},
     {{0, 0, 1}, {1, 0, 0, 0}},
     0.6},
};

static const double CUBE[] = {1,  1, 1,  1,  1,  -1, 1,  -1, 1,  1, -1, -1, -1, 1, 1,
                              -1, 1, -1, -1, -1, 1,  -1, -1, -1, 0, 0,  0,  1,  1, 1};
static const double SQUARE[] = {1, 1, 0, 1, -1, 0, -1, 1, 0, -1, -1, 0};

/* clang-format off */
#define SPHERE(r) {.type = CMG_SPHERE, .radius = (r)}
#define BOX(x, y, z) {.type = CMG_BOX, .half_extents = {x, y, z}}
#define CAPSULE(r, h) {.type = CMG_CAPSULE, .radius = (r), .half_length = (h)}
#define CYLINDER(r, h) {.type = CMG_CYLINDER, .radius = (r), .half_length = (h)}
#define HULL(points, count) {.type = CMG_CONVEX, .vertices = (points), .vertex_count = (count)}
#define AT(x, y, z) {{x, y, z}, {1, 0, 0, 0}}
#define ALONG_X(x, y, z) {{x, y, z}, {HALF_ROOT_TWO, 0, HALF_ROOT_TWO, 0}}
#define HOME AT(0, 0, 0)
/* clang-format on */

static const known_case ON_PAPER[] = {
    {"faces touch", HULL(CUBE, 10), AT(0.5, 0.25, 2), HULL(CUBE, 10), HOME, 0},
    {"vertices touch", HULL(CUBE, 10), AT(2, 2, 2), BOX(1, 1, 1), HOME, 0},
    {"faces a hair apart", HULL(CUBE, 10), AT(0, 0, 2.00003), BOX(1, 1, 1), HOME, 3e-5},
    {"faces a hair deep", HULL(CUBE, 10), AT(0, 0, 1.99997), BOX(1, 1, 1), HOME, -3e-5},
    {"one hull twice", HULL(CUBE, 10), HOME, HULL(CUBE, 10), HOME, -2},
    {"sphere amid a hull", SPHERE(0.25), HOME, HULL(CUBE, 10), HOME, -1.25},
    {"sphere amid a cylinder", SPHERE(0.25), HOME, CYLINDER(0.5, 1), HOME, -0.75},
    {"stacked cylinders", CYLINDER(0.5, 1), AT(0, 0, 2), CYLINDER(0.5, 1), HOME, 0},
    {"coaxial cylinders", CYLINDER(0.25, 1), HOME, CYLINDER(0.5, 1), HOME, -0.75},
    {"rims apart", CYLINDER(0.5, 1), AT(1.3, 0, 2.4), CYLINDER(0.5, 1), HOME, 0.5},
    {"crossed cylinders", CYLINDER(0.25, 1), ALONG_X(0, 0, 0), CYLINDER(0.5, 1), HOME, -0.75},
    {"cylinder lies on a box", CYLINDER(0.5, 2), ALONG_X(0, 0, 1.5), BOX(1, 1, 1), HOME, 0},
    {"cylinder amid a box", CYLINDER(0.25, 0.5), HOME, BOX(1, 1, 1), HOME, -1.25},
    {"capsule in a cylinder", CAPSULE(0.1, 1), HOME, CYLINDER(0.5, 1), HOME, -0.6},
    {"crossing cores", CAPSULE(0.1, 1), ALONG_X(0, 0, 0.5), CAPSULE(0.2, 1), HOME, -0.3},
    {"cores on one line", CAPSULE(0.1, 1), AT(0, 0, 0.5), CAPSULE(0.2, 1), HOME, -0.3},
    {"parallel cores", CAPSULE(0.1, 1), AT(0.5, 0, 0.5), CAPSULE(0.2, 1), HOME, 0.2},
    {"flat hulls in one plane", HULL(SQUARE, 4), AT(0.5, 0, 0), HULL(SQUARE, 4), HOME, 0},
    {"flat hulls side by side", HULL(SQUARE, 4), AT(2.5, 0, 0), HULL(SQUARE, 4), HOME, 0.5},
    {"capsule through a flat hull", CAPSULE(0.1, 1), AT(0, 0, 0.7), HULL(SQUARE, 4), HOME, -0.4},
    {"one point on a cylinder's axis", HULL(SQUARE, 1), AT(-1, -1, 0), CYLINDER(0.5, 1), HOME,
     -0.5},
    {"sphere and one point", SPHERE(0.25), AT(1, 1, 1), HULL(SQUARE, 1), HOME, 0.75},
};

static double least_of(const double *gaps, int count) {
    double least = INFINITY;
    for (int i = 0; i < count; i++)
        least = fmin(least, gaps[i]);
    return least;
}

/* In both orders, with boxes whole and split, at home and far away, directly and as labels. */
static void check_known(const known_case *known) {
    uint64_t seed = 1;
    for (int variant = 0; variant < 8; variant++) {
        convex_specimen pair[2];
        pair[variant % 2] = (convex_specimen){.shape = known->a, .pose = known->pose_a};
        pair[1 - variant % 2] = (convex_specimen){.shape = known->b, .pose = known->pose_b};
        cmg_pose away = convex_random_pose(&seed, 1000);
        for (int side = 0; side < 2; side++) {
            pair[side].split = variant & 2 && pair[side].shape.type == CMG_BOX;
            assert_true(cmg_normalize_pose(&pair[side].pose));
            if (variant & 4)
                pair[side].pose = convex_carry(&away, &pair[side].pose);
        }
        double gaps[36] = {0};
        int count = (pair[0].split ? 6 : 1) * (pair[1].split ? 6 : 1);
        assert_int_equal(count, plain_gaps(pair, gaps));
        double found[2] = {least_of(gaps, count)};
        found[1] = has_plane(pair) ? found[0] : direct_distance(pair, INFINITY);
        for (int i = 0; i < 2; i++)
            if (!(fabs(found[i] - known->distance) <= pair_tolerance(pair)))
                fail_msg("%s, variant %d: %.9g, not %.9g", known->name, variant, found[i],
                         known->distance);
    }
}

static void test_reported_distances(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof REPORTED / sizeof *REPORTED; i++)
        check_known(&REPORTED[i]);
}

static void test_degenerate_poses(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof ON_PAPER / sizeof *ON_PAPER; i++)
        check_known(&ON_PAPER[i]);
}

static void test_faces_stand_back_from_a_sunk_cylinder(void **state) {
    (void)state;
    convex_specimen pair[2] = {
        {.shape = CYLINDER(0.1, 0.2), .pose = AT(0.5, 0, 1.15)},
        {.shape = BOX(1, 1, 1), .pose = HOME, .split = true},
    };
    const double expected[6] = {0.35, 1.35, 0.85, 0.85, -0.05, 1.95};
    double gaps[6] = {0};
    plain_gaps(pair, gaps);
    for (int face = 0; face < 6; face++)
        assert_true(gaps[face] == (float)expected[face]);
}

/* A prism that lacks one edge: each of its many sides is nearly as shallow as the wide one. */
static void test_sphere_amid_a_round_mesh(void **state) {
    (void)state;
    enum { SIDES = 400 };
    static double vertices[2 * SIDES][3];
    for (int missing = 0; missing < SIDES; missing += 37) {
        int count = 0;
        for (int i = 0; i < 2 * SIDES; i++) {
            if (i / 2 == missing)
                continue;
            int side = i / 2;
            vertices[count][0] = cos(2 * M_PI * side / SIDES);
            vertices[count][1] = sin(2 * M_PI * side / SIDES);
            vertices[count++][2] = i % 2 ? 1.25 : -1.25;
        }
        convex_specimen pair[2] = {{.shape = SPHERE(0.5), .pose = HOME},
                                   {.shape = HULL(vertices[0], count), .pose = HOME}};
        assert_true(fabs(direct_distance(pair, INFINITY) + 0.5 + cos(2 * M_PI / SIDES)) < 1e-6);
    }
}

static void test_touching_is_exactly_zero(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 100; i++) {
        cmg_pose turn = convex_random_pose(&seed, 1);
        convex_specimen pair[2] = {
            {.shape = HULL(CUBE, 10), .pose = convex_carry(&turn, &(cmg_pose)AT(0.3, 0.1, 2))},
            {.shape = CYLINDER(0.5, 1), .pose = turn}};
        assert_true(direct_distance(pair, INFINITY) == 0);
        double gaps[6] = {NAN};
        plain_gaps(pair, gaps);
        assert_true(gaps[0] == 0);
        /* The hull overhangs the box, so it touches the top and all four sides. */
        pair[1] = (convex_specimen){.shape = BOX(0.5, 0.5, 1), .pose = turn, .split = true};
        plain_gaps(pair, gaps);
        for (int face = 0; face < 6; face++)
            assert_true(gaps[face] == (face == 5 ? 2 : 0));
    }
}

static void test_a_resting_capsule_is_exactly_zero(void **state) {
    (void)state;
    const cmg_shape floors[] = {
        {.type = CMG_PLANE}, BOX(1, 1, 0.3), CYLINDER(1, 0.3), HULL(SQUARE, 4)};
    uint64_t seed = 3;
    for (int i = 0; i < 200; i++) {
        int radius = 1 + random_below(&seed, 300), length = 1 + random_below(&seed, 300);
        int top = i % 4 == 1 || i % 4 == 2 ? 300 : 0;
        convex_specimen pair[2] = {{.shape = CAPSULE(radius / 1e3, length / 1e3),
                                    .pose = AT(0.1, 0.2, (top + radius + length) / 1e3)},
                                   {.shape = floors[i % 4], .pose = HOME}};
        double gaps[1] = {NAN};
        plain_gaps(pair, gaps);
        assert_true(gaps[0] == 0);
    }
}

static void test_hull_needs_a_vertex(void **state) {
    (void)state;
    cmg_error error;
    assert_null(cmg_hull_new(CUBE, 0, &error));
    assert_contains(error.message, "no vertices");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reported_distances),
        cmocka_unit_test(test_degenerate_poses),
        cmocka_unit_test(test_faces_stand_back_from_a_sunk_cylinder),
        cmocka_unit_test(test_sphere_amid_a_round_mesh),
        cmocka_unit_test(test_touching_is_exactly_zero),
        cmocka_unit_test(test_a_resting_capsule_is_exactly_zero),
        cmocka_unit_test(test_hull_needs_a_vertex),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
