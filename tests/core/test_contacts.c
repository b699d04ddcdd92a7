/* Principal contacts, from poses through cmg_label_rows and cmg_find_contacts to their names. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/core/shape_pair.h"

#define HALF 0.0625
#define STEP_HEIGHT 0.03125

typedef struct {
    char name[CMG_CONTACT_NAME_BYTES]; /* empty without a contact */
    const char *type;
} contact;

/* The contact of one pair in one row. Frees the scene. */
static contact find(cmg_scene *scene, const cmg_options *options, const cmg_pose *row, int pair) {
    cmg_error error;
    cmg_catalog *catalog = cmg_catalog_new(scene, options, &error);
    assert_non_null(catalog);
    cmg_scratch *scratch = cmg_scratch_new(catalog, &error);
    assert_non_null(scratch);
    cmg_poses poses = {row, CMG_FLOAT64, 14, NULL};
    float gaps[36];
    int32_t codes[4];
    cmg_label_rows(catalog, &poses, 1, scratch, &(cmg_labels){.gap = gaps});
    cmg_find_contacts(catalog, &poses, 1, gaps, codes);
    contact found = {"", ""};
    if (codes[pair] >= 0) {
        cmg_contact_name(scene->bodies[catalog->pairs[pair].a].name,
                         scene->bodies[catalog->pairs[pair].b].name, codes[pair], found.name);
        found.type = cmg_contact_type(codes[pair]);
    }
    cmg_scratch_free(scratch);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
    return found;
}

static void assert_contact(contact found, const char *name, const char *type) {
    assert_string_equal(found.name, name);
    assert_string_equal(found.type, type);
}

static cmg_pose pitched(double x, double z, double angle) {
    return (cmg_pose){{x, 0, z}, {cos(angle / 2), 0, sin(angle / 2), 0}};
}

/* The height at which a pitched cube's lowest edge is on the floor. */
static double standing(double half, double angle) {
    return half * (cos(angle) + fabs(sin(angle)));
}

/* ---- The step scene ---- */

enum { DISK_BOX, BOX_FLOOR, BOX_RISER, BOX_PLATFORM };

static contact on_step(cmg_pose box, int pair) {
    cmg_error error;
    cmg_options options = cmg_default_options();
    cmg_pose disk = pitched(box.position[0] - HALF - 0.015625, box.position[2], 0);
    return find(cmg_scene_step(&error), &options, (cmg_pose[]){disk, box}, pair);
}

static void test_flat_on_the_floor(void **state) {
    (void)state;
    const double lifts[] = {0, 0.0009, -0.005, -0.0099};
    for (size_t i = 0; i < sizeof lifts / sizeof *lifts; i++)
        assert_contact(on_step(pitched(-0.5, HALF + lifts[i], 0), BOX_FLOOR), "B:zn-L:face",
                       "face-face");
    assert_contact(on_step(pitched(-0.5, HALF, 0), DISK_BOX), "M:boundary-B:xn", "boundary-face");
}

static void test_none_outside_the_band(void **state) {
    (void)state;
    assert_contact(on_step(pitched(-0.5, HALF + 0.0011, 0), BOX_FLOOR), "", "");
    assert_contact(on_step(pitched(-0.5, HALF - 0.011, 0), BOX_FLOOR), "", "");
    assert_contact(on_step(pitched(NAN, HALF, 0), BOX_FLOOR), "", "");
}

static void test_edge_and_vertex(void **state) {
    (void)state;
    assert_contact(on_step(pitched(-0.5, standing(HALF, 0.3), 0.3), BOX_FLOOR), "B:xp.zn-L:face",
                   "edge-face");
    assert_contact(on_step(pitched(-0.5, standing(HALF, 0.3) - 0.005, -0.3), BOX_FLOOR),
                   "B:xn.zn-L:face", "edge-face");
    /* Turned 0.6 rad about (-1, 1, 0), which lowers the corner at +x and +y. */
    double sine = sin(0.3) / sqrt(2), height = HALF * (cos(0.6) + sqrt(2) * sin(0.6));
    assert_contact(on_step((cmg_pose){{-0.5, 0, height}, {cos(0.3), -sine, sine, 0}}, BOX_FLOOR),
                   "B:xp.yp.zn-L:face", "vertex-face");
}

static void test_against_the_step(void **state) {
    (void)state;
    cmg_pose leaning = pitched(-HALF * sin(0.4), STEP_HEIGHT + HALF * cos(0.4), -0.4);
    assert_contact(on_step(leaning, BOX_PLATFORM), "B:zn-P:xn", "face-edge");
    assert_contact(on_step(leaning, BOX_RISER), "B:zn-S:xp", "face-edge");
    assert_contact(on_step(pitched(-HALF, HALF, 0), BOX_RISER), "B:xp-S:face", "face-face");
}

/* ---- Scenes of two bodies ---- */

static cmg_shape box_at(double x, double z, double half_x, double half_y, double half_z) {
    cmg_shape shape = cmg_default_shape(CMG_BOX);
    memcpy(shape.half_extents, (double[]){half_x, half_y, half_z}, sizeof shape.half_extents);
    shape.offset = pitched(x, z, 0);
    return shape;
}

/* Body A has one shape. */
static cmg_scene *two_bodies(cmg_shape a, cmg_features features, const cmg_shape *b, int count) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    cmg_body first = cmg_default_body("A"), second = cmg_default_body("B");
    first.features = features;
    assert_true(cmg_scene_add_body(scene, &first, &error) &&
                cmg_scene_add_shape(scene, &a, &error));
    assert_true(cmg_scene_add_body(scene, &second, &error));
    for (int i = 0; i < count; i++)
        assert_true(cmg_scene_add_shape(scene, &b[i], &error));
    return scene;
}

/* Body B stands at the origin. */
static contact between(cmg_shape a, cmg_features features, cmg_pose pose, const cmg_shape *b,
                       int count, double length) {
    cmg_scene *scene = two_bodies(a, features, b, count);
    cmg_options options = cmg_default_options();
    options.min_contact_length = length;
    return find(scene, &options, (cmg_pose[]){pose, CMG_IDENTITY_POSE}, 0);
}

static double angle_where_flat_ends(double half, double depth, cmg_shape floor, double length) {
    double low = 0, high = 0.5;
    while (high - low > 1e-5) {
        double angle = (low + high) / 2;
        contact found =
            between(box_at(0, 0, half, half, half), CMG_FEATURES_AUTO,
                    pitched(0, standing(half, angle) - depth, angle), &floor, 1, length);
        bool flat = strncmp(found.name, "A:zn-", 5) == 0;
        assert_true(flat || strncmp(found.name, "A:xp.zn-", 8) == 0);
        *(flat ? &low : &high) = angle;
    }
    return low;
}

static void test_flat_ends_at_one_angle(void **state) {
    (void)state;
    const double halves[] = {0.02, 0.0625, 0.25};
    const cmg_shape floors[] = {cmg_default_shape(CMG_PLANE), box_at(0, -0.1, 1, 1, 0.1)};
    for (int i = 0; i < 12; i++) {
        double angle =
            angle_where_flat_ends(halves[i / 4], i & 1 ? 0.005 : 0, floors[i / 2 % 2], 0.01);
        assert_true(fabs(angle - asin(0.1)) < 1e-4);
    }
    assert_true(fabs(angle_where_flat_ends(0.25, 0, floors[0], 0.05) - asin(0.02)) < 1e-4);
    /* The length is at most the half extent. */
    assert_true(fabs(angle_where_flat_ends(0.005, 0, floors[0], 0.01) - asin(0.2)) < 1e-4);
}

static void test_which_bodies_have_parts(void **state) {
    (void)state;
    cmg_shape cube = box_at(0, 0, 0.1, 0.1, 0.1),
              table[2] = {box_at(0, -0.1, 1, 1, 0.1), box_at(5, 0, 1, 1, 1)};
    cmg_pose resting = pitched(0, 0.1, 0);
    assert_contact(between(cube, CMG_FEATURES_SHAPES, resting, table, 1, 0.01), "A:zn-B:zp",
                   "face-face");
    assert_contact(between(cube, CMG_FEATURES_BOUNDARY, resting, table, 1, 0.01), "A:boundary-B:zp",
                   "boundary-face");
    assert_contact(between(cube, CMG_FEATURES_FACES, resting, table, 2, 0.01), "A:zn-B:boundary",
                   "face-boundary");
    assert_contact(between(cube, CMG_FEATURES_BOUNDARY, resting, table, 2, 0.01),
                   "A:boundary-B:boundary", "boundary-boundary");
    table[1].collide = false;
    assert_contact(between(cube, CMG_FEATURES_AUTO, resting, table, 2, 0.01), "A:zn-B:zp",
                   "face-face");
}

static void test_contact_set_spans_all_shapes_of_the_partner(void **state) {
    (void)state;
    cmg_shape cube = box_at(0, 0, 0.1, 0.1, 0.1);
    cmg_shape rails[2] = {box_at(0.145, -0.05, 0.05, 1, 0.05),
                          box_at(-0.145, -0.05, 0.05, 1, 0.05)};
    cmg_pose resting = pitched(0, 0.098, 0);
    assert_contact(between(cube, CMG_FEATURES_AUTO, resting, rails, 2, 0.01), "A:zn-B:boundary",
                   "face-boundary");
    rails[1].group = 0;
    assert_contact(between(cube, CMG_FEATURES_AUTO, resting, rails, 2, 0.01), "A:xp.zn-B:boundary",
                   "edge-boundary");
}

static void test_face_turned_most_when_at_no_end(void **state) {
    (void)state;
    cmg_shape jaws[2] = {box_at(0.15, 0, 0.05, 0.05, 0.05), box_at(-0.15, 0, 0.0503, 0.05, 0.05)};
    assert_contact(
        between(box_at(0, 0, 0.1, 0.1, 0.1), CMG_FEATURES_AUTO, CMG_IDENTITY_POSE, jaws, 2, 0.01),
        "A:xn-B:boundary", "face-boundary");
    cmg_shape floor = cmg_default_shape(CMG_PLANE);
    assert_contact(between(box_at(0, 0, 0.1, 0.1, 0.0002), CMG_FEATURES_AUTO,
                           pitched(0, 0.0002, M_PI), &floor, 1, 0.01),
                   "A:zp-B:face", "face-face");
}

static void test_rectangle_on_its_corner(void **state) {
    (void)state;
    cmg_shape sheet = box_at(0, 0, 0.1, 0.1, 0), floor = cmg_default_shape(CMG_PLANE);
    sheet.type = CMG_RECTANGLE;
    cmg_pose pose = {{0, 0, 0.1 * sqrt(2) * sin(0.6)},
                     {cos(0.3), -sin(0.3) / sqrt(2), -sin(0.3) / sqrt(2), 0}};
    assert_contact(between(sheet, CMG_FEATURES_AUTO, pose, &floor, 1, 0.01), "A:xn.yp-B:face",
                   "vertex-face");
}

/* A cube on its edge, at `x_a`, on a body at `x_b`. */
static contact far_along_x(double x_a, double x_b, const cmg_shape *b, int count) {
    cmg_scene *scene = two_bodies(box_at(0, 0, 0.1, 0.1, 0.1), CMG_FEATURES_AUTO, b, count);
    cmg_options options = cmg_default_options();
    cmg_pose row[2] = {pitched(x_a, standing(0.1, 0.3) - 0.002, 0.3), pitched(x_b, 0, 0)};
    return find(scene, &options, row, 0);
}

static void test_far_from_the_origin(void **state) {
    (void)state;
    const double distances[] = {1e3, 1e9, 1e11};
    /* The cube's lowest edge is 5 mm from the table's. */
    double edge = 0.1 * (cos(0.3) - sin(0.3));
    const cmg_shape table = box_at(edge + 0.995, -0.1, 1, 1, 0.1);
    const cmg_shape room[2] = {box_at(0, 0, 1, 1, 1), cmg_default_shape(CMG_PLANE)};
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        double x = distances[i];
        assert_contact(far_along_x(x, x, &table, 1), "A:xp.zn-B:xn.zp", "edge-edge");
        assert_contact(far_along_x(x, -x, &room[1], 1), "A:xp.zn-B:face", "edge-face");
        assert_contact(far_along_x(x, -x, room, 2), "A:xp.zn-B:boundary", "edge-boundary");
    }
}

/* ---- Against the reference ---- */

/* How far from the other shape a box or rectangle is, once one of its ends is cut off. */
static double distance_without_end(convex_specimen box, const convex_specimen *other, int axis,
                                   double sign) {
    double cut = fmin(0.01, box.shape.half_extents[axis]);
    cmg_pose shift = CMG_IDENTITY_POSE;
    shift.position[axis] = -sign * cut / 2;
    box.shape.half_extents[axis] -= cut / 2;
    box.pose = convex_carry(&box.pose, &shift);
    return convex_reference(&box, other).distance;
}

/* The ends that the contact set is at, such as "xp.zn", for two shapes that just touch. */
static void expected_ends(const convex_specimen *box, const convex_specimen *other, char ends[16]) {
    int length = 0;
    ends[0] = '\0';
    for (int axis = 0; axis < (box->shape.type == CMG_BOX ? 3 : 2); axis++)
        for (int end = 0; end < 2; end++)
            if (distance_without_end(*box, other, axis, end ? -1 : 1) > 0.001)
                length +=
                    snprintf(ends + length, 4, "%s%c%c", length ? "." : "", "xyz"[axis], "pn"[end]);
}

static void test_any_partner(void **state) {
    (void)state;
    uint64_t seed = 7;
    int compared = 0;
    for (int round = 0; round < 840; round++) {
        convex_specimen pair[2];
        convex_random_pair(&seed, CONVEX_ANYWHERE, round % 3 ? CMG_BOX : CMG_RECTANGLE,
                           round % CMG_HEIGHT_FIELD, pair);
        pair[0].split = pair[1].split = false;
        convex_answer answer = convex_reference(&pair[0], &pair[1]);
        convex_specimen touching = pair[0];
        double gap = random_between(&seed, -1e-4, 9e-4);
        for (int axis = 0; axis < 3; axis++) {
            touching.pose.position[axis] -= answer.distance * answer.normal[axis];
            pair[0].pose.position[axis] += (gap - answer.distance) * answer.normal[axis];
        }
        /* Sinking can bring in a shallower way out, and with it another contact. */
        convex_answer moved = convex_reference(&pair[0], &pair[1]);
        char ends[16], expected[32];
        expected_ends(&touching, &pair[1], ends);
        if (!ends[0] || moved.tied || fabs(moved.distance - gap) > 1e-9)
            continue;
        pair[0].split = true;
        cmg_error error;
        cmg_scene *scene = cmg_scene_new(&error);
        int side = round % 2;
        add_specimen(scene, &pair[side], CMG_IDENTITY_POSE);
        add_specimen(scene, &pair[1 - side], CMG_IDENTITY_POSE);
        cmg_options options = cmg_default_options();
        contact found =
            find(scene, &options, (cmg_pose[]){pair[side].pose, pair[1 - side].pose}, 0);
        char whole[sizeof found.name + 1];
        snprintf(whole, sizeof whole, "%s-", found.name);
        snprintf(expected, sizeof expected, "body%d:%s-", side, ends);
        assert_contains(whole, expected);
        compared++;
    }
    assert_true(compared > 600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_flat_on_the_floor),
        cmocka_unit_test(test_none_outside_the_band),
        cmocka_unit_test(test_edge_and_vertex),
        cmocka_unit_test(test_against_the_step),
        cmocka_unit_test(test_flat_ends_at_one_angle),
        cmocka_unit_test(test_which_bodies_have_parts),
        cmocka_unit_test(test_contact_set_spans_all_shapes_of_the_partner),
        cmocka_unit_test(test_face_turned_most_when_at_no_end),
        cmocka_unit_test(test_rectangle_on_its_corner),
        cmocka_unit_test(test_far_from_the_origin),
        cmocka_unit_test(test_any_partner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
