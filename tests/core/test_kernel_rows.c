/* Rows in and labels out: known answers, layouts, invalid and extreme values, band and status. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "tests/core/kernel_testing.h"

enum { STEP_TEMPLATES = 24, BODIES = 5, ROWS = 37, ROW_LENGTH = 7 * BODIES };

static cmg_catalog *step_catalog(void) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_step(&error);
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    cmg_scene_free(scene);
    return catalog;
}

static void check_step_case(const cmg_catalog *catalog, char *line) {
    char *next = strchr(line, ' ');
    double q[5];
    for (int i = 0; i < 5; i++)
        q[i] = strtod(next, &next);
    double tolerance = strtod(next, &next);
    const char *band = next + 1;
    next += 1 + STEP_TEMPLATES;
    double row[2][7] = {{q[3], 0, q[4], 1}, {q[0], 0, q[1], cos(q[2] / 2), 0, sin(q[2] / 2), 0}};
    labelled result = label(catalog, (cmg_poses){row, CMG_FLOAT64, 14, NULL}, 1);
    bool too_deep = false;
    for (int id = 0; id < STEP_TEMPLATES; id++) {
        double gap = strtod(next, &next);
        assert_near(result.labels.gap[id], gap, tolerance);
        assert_int_equal(result.labels.band[id], band[id] - '0');
        too_deep |= gap < -0.01;
    }
    assert_int_equal(result.labels.status[0], too_deep ? CMG_ROW_TOO_DEEP : 0);
    free_labels(&result);
}

static void the_step_cases_hold(void **state) {
    (void)state;
    cmg_catalog *catalog = step_catalog();
    FILE *file = fopen(TEST_DATA "/step_gaps.txt", "r");
    assert_non_null(file);
    int cases = 0;
    for (char line[1024]; fgets(line, sizeof line, file);) {
        if (line[0] != '#') {
            check_step_case(catalog, line);
            cases++;
        }
    }
    assert_int_equal(cases, 9);
    assert_int_equal(fclose(file), 0);
    cmg_catalog_free(catalog);
}

/* Bodies stand still for stretches of rows, as recorded furniture does, and some rows are odd. */
static double *varied_rows(uint64_t *seed) {
    double *values = random_rows(seed, ROWS, BODIES, 0.25);
    for (size_t body = 0; body < BODIES; body++) {
        size_t still = (size_t)random_below(seed, ROWS + 1), changing = random_bits(seed) % 14;
        for (size_t row = 1; row < still; row++)
            memcpy(values + row * ROW_LENGTH + 7 * body, values + 7 * body, 7 * sizeof *values);
        if (changing < 7)
            values[still / 2 * ROW_LENGTH + 7 * body + changing] += 0x1p-6;
    }
    values[random_below(seed, ROWS * ROW_LENGTH)] = NAN;
    values[(size_t)random_below(seed, ROWS * BODIES) * 7] = 0x1p70;
    return values;
}

static void a_row_does_not_depend_on_its_neighbours(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < 40; i++) {
        cmg_scene *scene = random_scene(&seed, BODIES, i % 2 ? CMG_SHAPE_TYPE_COUNT : CMG_PLANE);
        cmg_catalog *catalog = make_catalog(scene, i % 3 ? INFINITY : 0.02, CMG_ISA_BEST);
        double *values = varied_rows(&seed);
        float narrowed[ROWS * ROW_LENGTH];
        for (int at = 0; at < ROWS * ROW_LENGTH; at++)
            values[at] = narrowed[at] = (float)values[at];
        labelled together = label(catalog, all_recorded(catalog, values, CMG_FLOAT64), ROWS);
        labelled narrow = label(catalog, all_recorded(catalog, narrowed, CMG_FLOAT32), ROWS);
        assert_same_rows(&together, 0, &narrow, 0, ROWS);
        for (size_t row = 0; row < ROWS; row++) {
            cmg_poses poses = all_recorded(catalog, values + row * ROW_LENGTH, CMG_FLOAT64);
            labelled alone = label(catalog, poses, 1);
            assert_same_rows(&together, row, &alone, 0, 1);
            free_labels(&alone);
        }
        free_labels(&together);
        free_labels(&narrow);
        free(values);
        cmg_catalog_free(catalog);
        cmg_scene_free(scene);
    }
}

static void columns_say_where_poses_are(void **state) {
    (void)state;
    enum { PADDED = 19 };
    uint64_t seed = 6;
    cmg_catalog *catalog = step_catalog();
    double *all = random_rows(&seed, ROWS, BODIES, 0.1), moving[ROWS][14], padded[ROWS][PADDED];
    labelled elsewhere = label(catalog, all_recorded(catalog, all, CMG_FLOAT64), ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        double *poses = all + row * ROW_LENGTH;
        for (size_t body = 2; body < BODIES; body++)
            memcpy(poses + 7 * body, &catalog->scene->bodies[body].pose, sizeof(cmg_pose));
        memcpy(moving[row], poses, sizeof moving[row]);
        for (int i = 0; i < PADDED; i++)
            padded[row][i] = NAN;
        memcpy(padded[row] + 12, poses, sizeof(cmg_pose));
        memcpy(padded[row] + 2, poses + 7, sizeof(cmg_pose));
    }
    const cmg_poses layouts[] = {{moving, CMG_FLOAT64, 14, NULL},
                                 {padded, CMG_FLOAT64, PADDED, (int[]){12, 2, -1, -1, -1}}};
    labelled expected = label(catalog, all_recorded(catalog, all, CMG_FLOAT64), ROWS);
    for (int i = 0; i < 2; i++) {
        labelled result = label(catalog, layouts[i], ROWS);
        assert_same_rows(&expected, 0, &result, 0, ROWS);
        free_labels(&result);
    }
    /* A recorded pose overrides the fixed one. */
    assert_true(elsewhere.labels.gap[0] == expected.labels.gap[0]);
    assert_true(elsewhere.labels.gap[6] != expected.labels.gap[6]);
    free_labels(&elsewhere);
    free_labels(&expected);
    free(all);
    cmg_catalog_free(catalog);
}

static void only_gaps_have_to_be_asked_for(void **state) {
    (void)state;
    uint64_t seed = 7;
    cmg_error error;
    cmg_scene *scene = random_scene(&seed, BODIES, CMG_SHAPE_TYPE_COUNT);
    cmg_catalog *catalog = make_catalog(scene, 0.05, CMG_ISA_BEST);
    double *values = varied_rows(&seed);
    cmg_poses poses = all_recorded(catalog, values, CMG_FLOAT64);
    labelled full = label(catalog, poses, ROWS), bare = new_labels(catalog, ROWS);
    cmg_scratch *scratch = cmg_scratch_new(catalog, &error);
    cmg_label_rows(catalog, &poses, 0, scratch, &(cmg_labels){0});
    cmg_label_rows(catalog, &poses, ROWS, scratch, &(cmg_labels){.gap = bare.labels.gap});
    assert_memory_equal(full.labels.gap, bare.labels.gap, ROWS * full.templates * sizeof(float));
    cmg_scratch_free(scratch);
    free_labels(&full);
    free_labels(&bare);
    free(values);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
}

static void invalid_rows_are_marked(void **state) {
    (void)state;
    static const struct {
        double value;
        int column;
        bool valid;
    } cases[] = {{NAN, 0, false},         {-NAN, 9, false},   {INFINITY, 2, false},
                 {-INFINITY, 8, false},   {NAN, 6, false},    {INFINITY, 11, false},
                 {0, 3, false},           {0.9, 10, true},    {0.9 - 1e-15, 10, false},
                 {1.1, 3, true},          {-1.1, 10, true},   {1.1 + 1e-15, 3, false},
                 {1e200, 4, false},       {-1e12, 0, true},   {DBL_TRUE_MIN, 5, true},
                 {1e12 + 1e-3, 0, false}, {DBL_MAX, 8, false}};
    enum { CASES = sizeof cases / sizeof *cases };
    double rows[CASES][14];
    for (int i = 0; i < CASES; i++) {
        memcpy(rows[i], (double[14]){-0.3, 0, 0.1, 1, 0, 0, 0, -0.1, 0, 0.0625, 1}, sizeof rows[i]);
        rows[i][cases[i].column] = cases[i].value;
    }
    cmg_catalog *catalog = step_catalog();
    labelled result = label(catalog, (cmg_poses){rows, CMG_FLOAT64, 14, NULL}, CASES);
    for (size_t i = 0; i < CASES; i++) {
        assert_int_equal(result.labels.status[i], cases[i].valid ? 0 : CMG_ROW_INVALID);
        assert_int_equal(result.labels.candidate_count[i], cases[i].valid);
        int in_band = 0;
        for (size_t at = i * STEP_TEMPLATES; at < (i + 1) * STEP_TEMPLATES; at++) {
            uint32_t bits;
            memcpy(&bits, &result.labels.gap[at], sizeof bits);
            assert_true(cases[i].valid ? !isnan(result.labels.gap[at]) : bits == 0x7fc00000);
            in_band += result.labels.band[at];
        }
        assert_int_equal(in_band, cases[i].valid ? 5 : 0);
    }
    free_labels(&result);
    cmg_catalog_free(catalog);
}

/* Two bodies of one shape each. */
static cmg_scene *scene_of(cmg_shape a, cmg_shape b) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    add_body(scene, CMG_FEATURES_AUTO);
    add_shape(scene, &a);
    add_body(scene, CMG_FEATURES_AUTO);
    add_shape(scene, &b);
    return scene;
}

/* A shape that reaches `size` from its centre along z, or 0 if it is flat. */
static cmg_shape sized(int type, double size) {
    static double vertices[6][3];
    cmg_shape shape = cmg_default_shape((cmg_shape_type)type);
    shape.radius = shape.half_length = type == CMG_CAPSULE ? size / 2 : size;
    for (int k = 0; k < 3; k++) {
        shape.half_extents[k] = vertices[k][k] = size;
        vertices[3 + k][k] = -size;
    }
    static double heights[4];
    for (int i = 0; i < 4; i++)
        heights[i] = size;
    shape.heights = heights;
    shape.height_rows = shape.height_columns = 2;
    shape.base = size;
    shape.vertices = type == CMG_CONVEX ? vertices[0] : NULL;
    shape.vertex_count = type == CMG_CONVEX ? 6 : 0;
    return shape;
}

/* Returns the row's least gap. */
static double label_one(const cmg_scene *scene, const double row[14]) {
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    labelled result = label(catalog, all_recorded(catalog, row, CMG_FLOAT64), 1);
    double least = INFINITY;
    assert_false(result.labels.status[0] & CMG_ROW_INVALID);
    for (size_t id = 0; id < result.templates; id++) {
        assert_false(isnan(result.labels.gap[id]));
        least = fmin(least, result.labels.gap[id]);
    }
    free_labels(&result);
    cmg_catalog_free(catalog);
    return least;
}

static void check_huge_values(int type_a, int type_b) {
    static const double sizes[] = {1e6, 1e9, CMG_MAX_POSITION};
    cmg_shape b = sized(type_b, 0.25);
    b.offset.position[2] = 1;
    cmg_scene *scene = scene_of(sized(type_a, 0.25), b);
    bool flat_a = type_a == CMG_PLANE || type_a == CMG_RECTANGLE;
    double gap = 1 - (flat_a ? 0 : 0.25) - (type_b == CMG_RECTANGLE ? 0 : 0.25);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        double far = sizes[i];
        double together[14] = {far, -far, far, 1, 0, 0, 0, far, -far, far, 1};
        double opposite[14] = {0, 0, -far, 1, 0, 0, 0, 0, 0, far, 0.5, 0.5, 0.5, 0.5};
        double sideways[14] = {-far, far, 0, 1, 0, 0, 0, far, -far, 0, 1};
        assert_near(label_one(scene, together), gap, 1e-5);
        assert_near(label_one(scene, opposite), 2 * far, 2e-5 * far);
        if (type_a == CMG_PLANE)
            assert_near(label_one(scene, sideways), gap, 1e-5);
        else
            assert_true(label_one(scene, sideways) > far);
    }
    cmg_scene_free(scene);
}

static void huge_values_give_true_gaps(void **state) {
    (void)state;
    for (int a = 0; a < CMG_SHAPE_TYPE_COUNT; a++)
        for (int b = 0; b < CMG_SHAPE_TYPE_COUNT; b++)
            if (b != CMG_PLANE && (b != CMG_HEIGHT_FIELD || (a != CMG_PLANE && a != b)))
                check_huge_values(a, b);
}

static void coplanar_rectangles_touch_without_depth(void **state) {
    (void)state;
    cmg_shape strip = sized(CMG_RECTANGLE, 0.125);
    strip.half_extents[1] = 2;
    cmg_scene *scene = scene_of(sized(CMG_RECTANGLE, 1), strip);
    static const double places[][2] = {{0, 0}, {1, 0}, {1.125, 0}, {1.5, 0.375}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        assert_near(label_one(scene, (double[14]){0, 0, 0, 1, 0, 0, 0, places[i][0], 0, 0, 1}),
                    places[i][1], 0);
    cmg_scene_free(scene);
}

/* B leaves along A's first axis, to the positive side, whatever the sign of a zero. */
static void a_tie_goes_to_the_first_face(void **state) {
    (void)state;
    const double rows[2][14] = {{0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1},
                                {0, 0, 0, 1, 0, -0.0, 0, -0.0, -0.0, -0.0, 1, -0.0}};
    for (int type = CMG_SPHERE; type <= CMG_BOX; type++) {
        cmg_scene *scene = scene_of(sized(CMG_BOX, 0.5), sized(type, 0.25));
        scene->bodies[1].features = CMG_FEATURES_BOUNDARY;
        cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
        labelled result = label(catalog, all_recorded(catalog, rows, CMG_FLOAT64), 2);
        assert_near(result.labels.gap[0], -0.75, 0);
        assert_near(result.labels.gap[1], 0.25, 0);
        assert_same_rows(&result, 0, &result, 1, 1);
        free_labels(&result);
        cmg_catalog_free(catalog);
        cmg_scene_free(scene);
    }
}

/* A rectangle over a plane has exactly its height as its gap. */
static void check_band_ends(double on, double pen) {
    enum { HEIGHTS = 7 };
    const float ends[2] = {(float)on, (float)-pen};
    float rows[HEIGHTS][14] = {{0}};
    for (int i = 0; i < HEIGHTS; i++) {
        float end = i < 6 ? ends[i / 3] : -0.0F;
        rows[i][3] = rows[i][10] = 1;
        rows[i][9] = i % 3 == 0 ? end : nextafterf(end, i % 3 == 1 ? 1 : -1);
    }
    cmg_scene *scene = scene_of(sized(CMG_PLANE, 1), sized(CMG_RECTANGLE, 1));
    scene->epsilon_on = on;
    scene->epsilon_pen = pen;
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    labelled result = label(catalog, all_recorded(catalog, rows, CMG_FLOAT32), HEIGHTS);
    for (int i = 0; i < HEIGHTS; i++) {
        double gap = result.labels.gap[i];
        assert_near(gap, rows[i][9], 0);
        assert_false(gap == 0 && signbit(gap));
        assert_int_equal(result.labels.band[i], gap >= -pen && gap < on);
        assert_int_equal(result.labels.status[i], gap < -pen ? CMG_ROW_TOO_DEEP : 0);
    }
    free_labels(&result);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
}

static void the_band_compares_the_stored_gap_in_double(void **state) {
    (void)state;
    check_band_ends(0.001, 0.01);
    check_band_ends(0.01, 0.001);
    check_band_ends(0.25, 0.125);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_step_cases_hold),
        cmocka_unit_test(a_row_does_not_depend_on_its_neighbours),
        cmocka_unit_test(columns_say_where_poses_are),
        cmocka_unit_test(only_gaps_have_to_be_asked_for),
        cmocka_unit_test(invalid_rows_are_marked),
        cmocka_unit_test(huge_values_give_true_gaps),
        cmocka_unit_test(coplanar_rectangles_touch_without_depth),
        cmocka_unit_test(a_tie_goes_to_the_first_face),
        cmocka_unit_test(the_band_compares_the_stored_gap_in_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
