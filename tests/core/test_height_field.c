/* Height fields against the reference's least gap over their prisms, and their touches. */
#include "tests/core/shape_pair.h"

enum { MOST_LINES = 4, MOST_PRISMS = 2 * (MOST_LINES - 1) * (MOST_LINES - 1) };

typedef struct {
    double gaps[6], least;
    bool tied;
    convex_specimen nearest; /* prism */
} least_over_prisms;

static least_over_prisms reference_for(const convex_specimen *other, const convex_specimen *field) {
    convex_specimen prisms[MOST_PRISMS];
    least_over_prisms result = {.least = INFINITY};
    for (int i = 0, count = convex_prisms(field, prisms); i < count; i++) {
        convex_answer answer = convex_reference(other, &prisms[i]);
        for (int k = 0; k < 6; k++)
            result.gaps[k] = i == 0 ? answer.gaps[k] : fmin(result.gaps[k], answer.gaps[k]);
        result.tied |= answer.tied;
        if (answer.distance < result.least) {
            result.least = answer.distance;
            result.nearest = prisms[i];
        }
    }
    return result;
}

static void check_field(uint64_t seed, cmg_shape_type type) {
    convex_specimen pair[2];
    convex_random_pair(&seed, CONVEX_ANYWHERE, type, CMG_HEIGHT_FIELD, pair);
    double heights[MOST_LINES * MOST_LINES];
    for (int i = 0; i < MOST_LINES * MOST_LINES; i++)
        heights[i] = random_between(&seed, -0.1, 0.1);
    cmg_shape *field = &pair[1].shape;
    field->heights = heights;
    field->height_rows = 2 + random_below(&seed, MOST_LINES - 1);
    field->height_columns = type == CMG_ELLIPSOID ? 2 : 2 + random_below(&seed, MOST_LINES - 1);
    field->base = 0.15;
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < 3; k++)
            pair[side].pose.position[k] -= pair[1].pose.position[k];
    least_over_prisms expected = reference_for(&pair[0], &pair[1]);
    for (int swap = 0; swap < 2; swap++) {
        convex_specimen both[2] = {pair[swap], pair[1 - swap]};
        double gaps[6] = {0}, least = INFINITY;
        for (int i = 0, count = plain_gaps(both, gaps); i < count; i++) {
            assert_true(expected.tied || fabs(gaps[i] - expected.gaps[i]) <= 1e-5);
            least = fmin(least, gaps[i]);
        }
        assert_true(fabs(least - expected.least) <= 1e-5);
    }
    pair_touches touch = touch_of(pair);
    double normal[3], end[3];
    for (int k = 0; k < 3; k++) {
        normal[k] = touch.normal[0][k];
        end[k] = touch.point[0][k] + expected.least / 2 * normal[k];
    }
    assert_true(fabs(distance_from(&pair[0], end)) <= 2e-4);
    assert_true(expected.least < 0 ||
                fabs(convex_room(&pair[0], &expected.nearest, normal) - expected.least) <= 1e-4);
}

static void every_shape_gets_its_least_gap_over_the_prisms(void **state) {
    (void)state;
    for (cmg_shape_type type = 0; type < CMG_HEIGHT_FIELD; type++)
        for (int round = 0; type != CMG_PLANE && round < (type == CMG_ELLIPSOID ? 6 : 20); round++)
            check_field(100ULL * round + type, type);
}

/* Two metres square, level at a height of 0.25, but for a trench along x = 0.5. */
static convex_specimen plain_with_trench(void) {
    enum { LINES = 41 };
    static double heights[LINES][LINES];
    for (int i = 0; i < LINES * LINES; i++)
        heights[i / LINES][i % LINES] = i % LINES == 30 ? 0.1 : 0.25;
    return (convex_specimen){.shape = {.type = CMG_HEIGHT_FIELD,
                                       .half_extents = {1, 1},
                                       .heights = heights[0],
                                       .height_rows = LINES,
                                       .height_columns = LINES,
                                       .base = 0.1},
                             .pose = CMG_IDENTITY_POSE};
}

static convex_specimen cube_at(double x, double y, double z) {
    return (convex_specimen){.shape = {.type = CMG_BOX, .half_extents = {0.1, 0.1, 0.1}},
                             .pose = {{x, y, z}, {1}},
                             .split = true};
}

static void a_patch_spans_prisms_but_no_hollow(void **state) {
    (void)state;
    convex_specimen pair[2] = {cube_at(-0.213, 0.117, 0.349), plain_with_trench()};
    pair_touches touch = touch_of(pair);
    assert_vector(touch.point[0], -0.213, 0.117, 0.2495, 1e-6);
    assert_vector(touch.normal[0], 0, 0, 1, 1e-6);
    pair[0] = cube_at(0.5, 0, 0.35);
    touch = touch_of(pair);
    assert_true(fabs(fabs(touch.point[0][0] - 0.5) - 0.075) <= 0.025 + 1e-6);
    assert_vector(touch.normal[0], 0, 0, 1, 1e-6);
}

static void a_box_on_a_field_has_a_principal_contact(void **state) {
    (void)state;
    const convex_specimen pair[2] = {cube_at(0, 0, 0), plain_with_trench()};
    const cmg_pose rows[2][2] = {
        {{{0.5, 0, 0.35}, {1}}, CMG_IDENTITY_POSE},
        {{{0, 0, 0.25 + 0.1 * (cos(0.3) + sin(0.3))}, {cos(0.15), 0, sin(0.15), 0}},
         CMG_IDENTITY_POSE}};
    cmg_options options = cmg_default_options();
    cmg_catalog *catalog = pair_catalog(pair, NULL, &options);
    int32_t codes[2];
    cmg_find_contacts(catalog, &(cmg_poses){rows, CMG_FLOAT64, 14, NULL}, 2, (float[12]){0}, codes);
    for (int row = 0; row < 2; row++) {
        char name[CMG_CONTACT_NAME_BYTES];
        cmg_contact_name("A", "B", codes[row], name);
        assert_string_equal(name, row ? "A:xp.zn-B:boundary" : "A:zn-B:boundary");
    }
    cmg_catalog_free(catalog);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_gets_its_least_gap_over_the_prisms),
        cmocka_unit_test(a_patch_spans_prisms_but_no_hollow),
        cmocka_unit_test(a_box_on_a_field_has_a_principal_contact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
