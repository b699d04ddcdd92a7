/* Compound bodies, max_gap and candidates: skipping work changes no label. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/row_pose.h"
#include "tests/core/kernel_testing.h"

enum { BODIES = 4, ROWS = 21, SCENES = 60, MOST_PAIRS = 4096 };

typedef struct {
    cmg_scene *scene;
    cmg_catalog *catalog;
    double *values;
    cmg_poses poses;
    labelled result;
} trial;

/* Bodies of many small boxes, whose pairs take the queue. */
static cmg_scene *scene_of_boxes(uint64_t *seed) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    for (int body = 0; body < BODIES; body++) {
        add_body(scene, CMG_FEATURES_AUTO);
        for (int i = 0; i < (body == 0 ? 1 : 7); i++) {
            polytope box = {.kind = POLYTOPE_BOX};
            for (int k = 0; k < 3; k++)
                box.size[k] = random_between(seed, 0.005, body == 0 ? 0.5 : 0.05);
            random_pose(seed, 0.1, box.offset);
            cmg_shape shape = shape_of(&box);
            add_shape(scene, &shape);
        }
    }
    return scene;
}

static trial new_trial(uint64_t *seed, int number) {
    int types = number % 2 ? CMG_SHAPE_TYPE_COUNT : CMG_PLANE + 1;
    trial test = {.scene = number % 6 ? random_scene(seed, BODIES, types) : scene_of_boxes(seed)};
    test.catalog = make_catalog(test.scene, INFINITY, CMG_ISA_BEST);
    test.values = random_rows(seed, ROWS, BODIES, random_between(seed, 0.05, 0.4));
    /* Body 1 keeps its fixed pose where it has one. */
    static const int columns[BODIES] = {0, -1, 14, 21};
    test.poses = all_recorded(test.catalog, test.values, CMG_FLOAT64);
    if (test.scene->bodies[1].fixed)
        test.poses.columns = columns;
    test.result = label(test.catalog, test.poses, ROWS);
    return test;
}

static void for_each_trial(void (*check)(const trial *test)) {
    uint64_t seed = 8;
    for (int number = 0; number < SCENES; number++) {
        trial test = new_trial(&seed, number);
        check(&test);
        free_labels(&test.result);
        free(test.values);
        cmg_catalog_free(test.catalog);
        cmg_scene_free(test.scene);
    }
}

/* The gaps of one shape pair in a scene of its own, where there is nothing to skip. */
static labelled label_alone(const trial *test, cmg_shape_pair pair) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    int columns[2];
    for (int side = 0; side < 2; side++) {
        int index = side ? pair.b : pair.a;
        const cmg_catalog_shape *entry = &test->catalog->shapes[index];
        add_body(scene, entry->split ? CMG_FEATURES_AUTO : CMG_FEATURES_BOUNDARY);
        add_shape(scene, &test->scene->shapes[index]);
        /* Adding a shape normalises its offset again, which may move a last bit. */
        scene->shapes[side].offset = test->catalog->scene->shapes[index].offset;
        scene->bodies[side].pose = test->catalog->scene->bodies[entry->body].pose;
        columns[side] = test->poses.columns[entry->body];
    }
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    cmg_poses poses = test->poses;
    poses.columns = columns;
    labelled result = label(catalog, poses, ROWS);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
    return result;
}

/* The template of a shape pair's gap number `index`. */
static size_t template_of(const cmg_catalog *catalog, const cmg_catalog_pair *pair,
                          cmg_shape_pair shapes, int index) {
    const cmg_catalog_shape *a = &catalog->shapes[shapes.a], *b = &catalog->shapes[shapes.b];
    int columns = b->split ? CMG_FACE_COUNT : 1;
    int id = pair->first_template +
             (a->feature + index / columns) * catalog->bodies[pair->b].feature_count + b->feature +
             index % columns;
    return (size_t)id;
}

static void check_least(const trial *test) {
    const cmg_catalog *catalog = test->catalog;
    size_t templates = test->result.templates;
    float *least = zeroed(ROWS * templates, sizeof *least);
    for (size_t at = 0; at < ROWS * templates; at++)
        least[at] = INFINITY;
    for (int p = 0; p < catalog->pair_count; p++) {
        const cmg_catalog_pair *pair = &catalog->pairs[p];
        for (int i = 0; i < pair->shape_pair_count; i++) {
            cmg_shape_pair shapes = catalog->shape_pairs[pair->first_shape_pair + i];
            labelled alone = label_alone(test, shapes);
            for (size_t at = 0; at < ROWS * alone.templates; at++) {
                size_t id = template_of(catalog, pair, shapes, (int)(at % alone.templates));
                float *gap = &least[at / alone.templates * templates + id];
                *gap = fminf(*gap, alone.labels.gap[at]);
            }
            free_labels(&alone);
        }
    }
    assert_memory_equal(least, test->result.labels.gap, ROWS * templates * sizeof *least);
    free(least);
}

static void a_gap_is_the_least_over_its_shape_pairs(void **state) {
    (void)state;
    for_each_trial(check_least);
}

static void check_max_gap(const trial *test) {
    size_t count = ROWS * test->result.templates;
    labelled expected = test->result;
    expected.labels.gap = zeroed(count, sizeof(float));
    /* The last is a hair above a gap that occurs, where a bound has the least room. */
    float occurring = nextafterf(test->result.labels.gap[0], INFINITY);
    const double limits[] = {test->catalog->epsilon_on, 0.01, 0.1, fmax(occurring, 0.002)};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        cmg_catalog *catalog = make_catalog(test->scene, limits[i], CMG_ISA_BEST);
        labelled clipped = label(catalog, test->poses, ROWS);
        for (size_t at = 0; at < count; at++)
            expected.labels.gap[at] = fminf(test->result.labels.gap[at], cmg_round_up(limits[i]));
        assert_same_rows(&expected, 0, &clipped, 0, ROWS);
        free_labels(&clipped);
        cmg_catalog_free(catalog);
    }
    free(expected.labels.gap);
}

static void max_gap_only_clips(void **state) {
    (void)state;
    for_each_trial(check_max_gap);
}

static size_t list(const trial *test, int32_t *pairs, size_t capacity) {
    cmg_error error;
    cmg_scratch *scratch = cmg_scratch_new(test->catalog, &error);
    size_t count = cmg_list_candidates(test->catalog, &test->poses, ROWS, scratch, pairs, capacity);
    cmg_scratch_free(scratch);
    return count;
}

static polytope placed_polytope(const trial *test, size_t row, int index) {
    cmg_pose pose;
    double values[7];
    assert_true(
        cmg_row_pose(test->catalog, &test->poses, row, test->catalog->shapes[index].body, &pose));
    memcpy(values, &pose, sizeof values);
    return polytope_of(&test->scene->shapes[index], false, values);
}

/* How far a shape reaches along a unit direction of its own frame. A height field has its box. */
static double reach_along(const cmg_shape *shape, double x, double y, double z) {
    const double *half = shape->half_extents;
    if (shape->type == CMG_ELLIPSOID)
        return hypot(hypot(x * half[0], y * half[1]), z * half[2]);
    if (shape->type == CMG_HEIGHT_FIELD) {
        double top = -INFINITY;
        for (int i = 0; i < shape->height_rows * shape->height_columns; i++)
            top = fmax(top, shape->heights[i]);
        return fabs(x) * half[0] + fabs(y) * half[1] + z * (z > 0 ? top : -shape->base);
    }
    if (shape->type != CMG_CONVEX)
        return fabs(z) * shape->half_length +
               shape->radius * (shape->type == CMG_CAPSULE ? 1 : sqrt(x * x + y * y));
    double reach = -INFINITY;
    for (size_t i = 0; i < (size_t)shape->vertex_count; i++) {
        const double *vertex = &shape->vertices[3 * i];
        reach = fmax(reach, x * vertex[0] + y * vertex[1] + z * vertex[2]);
    }
    return reach;
}

static void exact_bounds(const trial *test, size_t row, int index, double bounds[2][3]) {
    const cmg_shape *shape = &test->scene->shapes[index];
    polytope simple = placed_polytope(test, row, index);
    if (shape->type < CMG_PLANE) {
        polytope_bounds(&simple, bounds[0], bounds[1]);
        return;
    }
    cmg_pose body;
    memcpy(&body, simple.pose, sizeof body);
    cmg_pose pose = cmg_compose_poses(&body, &shape->offset);
    cmg_frame frame = cmg_pose_frame(&pose);
    for (int k = 0; k < 3; k++) {
        const double *axis = frame.rotation[k];
        bounds[0][k] = frame.origin[k] - reach_along(shape, -axis[0], -axis[1], -axis[2]);
        bounds[1][k] = frame.origin[k] + reach_along(shape, axis[0], axis[1], axis[2]);
    }
}

/* How far the two shapes' exact bounds are from meeting, once grown by their cutoffs. */
static double clearance(const trial *test, size_t row, cmg_shape_pair pair) {
    if (test->scene->shapes[pair.b].type == CMG_PLANE)
        pair = (cmg_shape_pair){pair.b, pair.a};
    double cutoff = test->catalog->shapes[pair.a].cutoff + test->catalog->shapes[pair.b].cutoff;
    double a[2][3], b[2][3], apart = -INFINITY;
    exact_bounds(test, row, pair.b, b);
    if (test->scene->shapes[pair.a].type == CMG_PLANE) {
        polytope plane = placed_polytope(test, row, pair.a);
        double lowest = INFINITY;
        for (int i = 0; i < 8; i++) {
            double corner[3] = {b[i & 1][0], b[i >> 1 & 1][1], b[i >> 2][2]};
            lowest = fmin(lowest, polytope_height(&plane, corner));
        }
        return lowest - cutoff;
    }
    exact_bounds(test, row, pair.a, a);
    for (int k = 0; k < 3; k++)
        apart = fmax(apart, fmax(a[0][k] - b[1][k], b[0][k] - a[1][k]));
    return apart - cutoff;
}

static bool is_listed(const int32_t *pairs, size_t count, cmg_shape_pair pair) {
    for (size_t i = 0; i < count; i++)
        if ((pairs[2 * i] == pair.a && pairs[2 * i + 1] == pair.b) ||
            (pairs[2 * i] == pair.b && pairs[2 * i + 1] == pair.a))
            return true;
    return false;
}

static void check_row_candidates(const trial *test, size_t row, const int32_t *pairs,
                                 size_t count) {
    const double padding = 2.2e-5;
    for (size_t i = 0; i < count; i++) {
        const int32_t *pair = pairs + 2 * i;
        assert_true(pair[0] < pair[1]);
        assert_true(i == 0 || pair[-2] < pair[0] || (pair[-2] == pair[0] && pair[-1] < pair[1]));
    }
    size_t found = 0;
    for (int i = 0; i < test->catalog->shape_pair_count; i++) {
        cmg_shape_pair pair = test->catalog->shape_pairs[i];
        bool listed = is_listed(pairs, count, pair);
        assert_true(listed ? clearance(test, row, pair) <= padding
                           : clearance(test, row, pair) > 0);
        found += listed;
    }
    assert_int_equal(found, count);
}

static void check_candidates(const trial *test) {
    int32_t pairs[2 * MOST_PAIRS];
    size_t total = list(test, pairs, MOST_PAIRS), start = 0;
    assert_true(total <= MOST_PAIRS);
    for (size_t row = 0; row < ROWS; row++) {
        size_t count = (size_t)test->result.labels.candidate_count[row];
        check_row_candidates(test, row, pairs + 2 * start, count);
        start += count;
    }
    assert_int_equal(start, total);
    assert_int_equal(list(test, NULL, 0), total);
    for (size_t capacity = 1; capacity < total; capacity += 1 + total / 3) {
        int32_t *first = zeroed(2 * capacity, sizeof *first);
        assert_int_equal(list(test, first, capacity), total);
        assert_memory_equal(first, pairs, 2 * capacity * sizeof *first);
        free(first);
    }
}

static void candidates_are_the_pairs_whose_tight_bounds_meet(void **state) {
    (void)state;
    for_each_trial(check_candidates);
}

/* Face on at a gap of about epsilon_on, where the bounds have no room but their padding. */
static int count_marginal_contacts(uint64_t *seed, cmg_shape_type type, double distance) {
    enum { MARGINAL_ROWS = 200 };
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    double size = random_between(seed, 0.01, 1), rows[MARGINAL_ROWS][2][7] = {{{0}}};
    for (int side = 0; side < 2; side++) {
        cmg_shape shape = cmg_default_shape(side ? CMG_BOX : type);
        shape.radius = shape.half_length = size;
        shape.half_extents[0] = shape.half_extents[1] = shape.half_extents[2] = size;
        add_body(scene, CMG_FEATURES_BOUNDARY);
        add_shape(scene, &shape);
    }
    double top = type == CMG_RECTANGLE || type == CMG_PLANE ? 0
                 : type == CMG_CAPSULE                      ? 2 * size
                                                            : size;
    for (int row = 0; row < MARGINAL_ROWS; row++) {
        rows[row][0][2] = random_between(seed, -distance, distance);
        rows[row][0][3] = 1;
        rows[row][1][2] = rows[row][0][2] + top + size + 0.001 + random_between(seed, -3e-7, 3e-7);
        square_turn(seed, rows[row][1] + 3);
    }
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    cmg_catalog *clipping = make_catalog(scene, 0.001, CMG_ISA_BEST);
    labelled full = label(catalog, all_recorded(catalog, rows, CMG_FLOAT64), MARGINAL_ROWS);
    labelled clipped = label(clipping, all_recorded(catalog, rows, CMG_FLOAT64), MARGINAL_ROWS);
    int contacts = 0;
    for (int row = 0; row < MARGINAL_ROWS; row++) {
        contacts += full.labels.band[row];
        assert_true(full.labels.candidate_count[row] >= full.labels.band[row]);
        full.labels.gap[row] = fminf(full.labels.gap[row], clipping->max_gap);
    }
    assert_same_rows(&full, 0, &clipped, 0, MARGINAL_ROWS);
    free_labels(&full);
    free_labels(&clipped);
    cmg_catalog_free(catalog);
    cmg_catalog_free(clipping);
    cmg_scene_free(scene);
    return contacts;
}

static void a_pair_at_the_edge_of_the_band_is_a_candidate(void **state) {
    (void)state;
    uint64_t seed = 9;
    for (cmg_shape_type type = CMG_SPHERE; type < CMG_CONVEX; type++) {
        assert_in_range(count_marginal_contacts(&seed, type, 1), 20, 180);
        assert_in_range(count_marginal_contacts(&seed, type, 1e4), 20, 180);
    }
}

/* So many shapes that the kernels fall back on narrower vectors. */
static void a_vast_catalog_is_labelled(void **state) {
    (void)state;
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    cmg_shape ball = cmg_default_shape(CMG_SPHERE);
    ball.radius = 0.25;
    for (int i = 0; i < 50000; i++) {
        if (i % 100 == 0) {
            add_body(scene, CMG_FEATURES_AUTO);
            scene->bodies[i / 100].fixed = i > 0;
        }
        ball.offset.position[0] = i;
        add_shape(scene, &ball);
    }
    assert_true(cmg_scene_add_pair_of(scene, 0, 499, &error));
    double rows[2][7] = {{49999, 0, 1, 1}, {49801, 0.5, 0, 1}};
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    labelled result = label(catalog, (cmg_poses){rows, CMG_FLOAT64, 7, NULL}, 2);
    assert_near(result.labels.gap[0], 0.5, 2e-6);
    assert_near(result.labels.gap[1], 0, 2e-6);
    assert_int_equal(result.labels.candidate_count[1], 1);
    free_labels(&result);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gap_is_the_least_over_its_shape_pairs),
        cmocka_unit_test(max_gap_only_clips),
        cmocka_unit_test(candidates_are_the_pairs_whose_tight_bounds_meet),
        cmocka_unit_test(a_pair_at_the_edge_of_the_band_is_a_candidate),
        cmocka_unit_test(a_vast_catalog_is_labelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
