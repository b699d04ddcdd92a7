/* The lists of what is near hold the very bits and bands of a dense run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/contact/parts.h"
#include "core/near/near.h"
#include "core/row_pose.h"
#include "tests/core/kernel_testing.h"

enum { EVERYTHING = 2 * CMG_NEAR_CANDIDATES - 1 };

typedef struct {
    const cmg_catalog *dense, *catalog; /* the second gives the lists */
    cmg_poses poses;
    size_t rows;
    labelled expected;
    int32_t *contacts;
    cmg_near near;
} comparison;

static struct { size_t pairs, templates, shapes, candidates, touches, too_deep, invalid; } seen;

static cmg_catalog *new_catalog(const cmg_scene *scene, cmg_options options, cmg_storage storage) {
    cmg_error error;
    options.storage = storage;
    cmg_catalog *catalog = cmg_catalog_new(scene, &options, &error);
    if (!catalog)
        fail_msg("%s", error.message);
    return catalog;
}

/* The dense catalog's pair, which may have the two the other way round. */
static const cmg_catalog_pair *dense_pair(const comparison *run, int a, int b) {
    const cmg_body *bodies = run->catalog->scene->bodies;
    int index = cmg_find_pair(run->dense, a, b);
    if (run->catalog->sparse) {
        assert_true(strcmp(bodies[a].name, bodies[b].name) < 0);
        index = index < 0 ? cmg_find_pair(run->dense, b, a) : index;
    }
    assert_true(index >= 0);
    return &run->dense->pairs[index];
}

static int64_t pair_order(const comparison *run, int a, int b) {
    const cmg_catalog_body *bodies = run->catalog->bodies;
    return run->catalog->sparse ? (int64_t)bodies[a].rank * CMG_MAX_BODIES + bodies[b].rank
                                : cmg_find_pair(run->dense, a, b);
}

static void assert_rising(int64_t *last, int64_t pair, int a, int b) {
    int64_t order = pair << 32 | a << 16 | b;
    assert_true(order > *last);
    *last = order;
}

static const float *gaps_of(const comparison *run, size_t row) {
    return run->expected.labels.gap + row * run->expected.templates;
}

static float least_gap(const comparison *run, size_t row, const cmg_catalog_pair *pair) {
    float least = INFINITY;
    for (int i = 0; i < pair->template_count; i++)
        least = fminf(least, gaps_of(run, row)[pair->first_template + i]);
    return least;
}

static void check_pairs(const comparison *run, size_t row, const cmg_near_pair *found) {
    int expected = 0;
    for (int i = 0; i < run->dense->pair_count; i++)
        expected += least_gap(run, row, &run->dense->pairs[i]) < run->dense->max_gap;
    assert_int_equal(run->near.pair_count[row], expected);
    for (int64_t last = -1; expected-- > 0; found++) {
        const cmg_catalog_pair *pair = dense_pair(run, found->a, found->b);
        assert_rising(&last, pair_order(run, found->a, found->b), 0, 0);
        float least = least_gap(run, row, pair);
        assert_memory_equal(&found->gap, &least, sizeof least);
        int32_t code =
            (run->contacts + row * (size_t)run->dense->pair_count)[pair - run->dense->pairs];
        assert_int_equal(found->contact, pair->a == found->a ? code : cmg_swap_contact(code));
    }
}

static int template_of(const comparison *run, int a, int b, int feature_a, int feature_b) {
    const cmg_catalog_pair *pair = dense_pair(run, a, b);
    int stride = run->dense->bodies[pair->b].feature_count;
    return pair->first_template +
           (pair->a == a ? feature_a * stride + feature_b : feature_b * stride + feature_a);
}

static void check_templates(const comparison *run, size_t row, const cmg_near_template *found) {
    const uint8_t *band = run->expected.labels.band + row * run->expected.templates;
    const cmg_catalog_body *bodies = run->catalog->bodies;
    int expected = 0;
    for (size_t id = 0; id < run->expected.templates; id++)
        expected += band[id];
    assert_int_equal(run->near.template_count[row], expected);
    for (int64_t last = -1; expected-- > 0; found++) {
        assert_rising(&last, pair_order(run, found->a, found->b), found->feature_a,
                      found->feature_b);
        assert_true(band[template_of(run, found->a, found->b,
                                     found->feature_a - bodies[found->a].first_feature,
                                     found->feature_b - bodies[found->b].first_feature)]);
    }
}

/* The gap of two shapes, from a dense run over a scene that has only those. */
static float gap_alone(const comparison *run, size_t row, cmg_shape_pair shapes) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_copy(run->dense->scene, &error);
    for (int i = 0; i < scene->shape_count; i++)
        scene->shapes[i].collide = i == shapes.a || i == shapes.b;
    const int bodies[2] = {run->dense->shapes[shapes.a].body, run->dense->shapes[shapes.b].body};
    for (int side = 0; side < 2; side++)
        scene->bodies[bodies[side]].features = run->dense->shapes[side ? shapes.b : shapes.a].split
                                                   ? CMG_FEATURES_FACES
                                                   : CMG_FEATURES_SHAPES;
    scene->pair_count = 0;
    assert_true(cmg_scene_add_pair_of(scene, bodies[0], bodies[1], &error));
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    labelled alone = label(catalog, run->poses, row + 1);
    float least = INFINITY;
    for (size_t id = 0; id < alone.templates; id++)
        least = fminf(least, alone.labels.gap[row * alone.templates + id]);
    free_labels(&alone);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
    return least;
}

static void check_shapes(const comparison *run, size_t row, size_t first) {
    const cmg_catalog *dense = run->dense;
    const cmg_shape_pair *found = run->near.shapes + first;
    int count = run->near.shape_count[row], matched = 0;
    int64_t last = -1;
    for (int i = 0; i < count; i++)
        assert_rising(
            &last, pair_order(run, dense->shapes[found[i].a].body, dense->shapes[found[i].b].body),
            found[i].a, found[i].b);
    for (int k = 0; k < dense->shape_pair_count; k++) {
        cmg_shape_pair pair = dense->shape_pairs[k];
        float gap = gap_alone(run, row, pair);
        if (!cmg_in_band(gap, dense->epsilon_on, dense->epsilon_pen))
            continue;
        int at = 0;
        while (at < count && !(found[at].a == pair.a && found[at].b == pair.b) &&
               !(found[at].a == pair.b && found[at].b == pair.a))
            at++;
        assert_true(at < count);
        assert_memory_equal(&run->near.shape_gaps[first + (size_t)at], &gap, sizeof gap);
        matched++;
    }
    assert_int_equal(count, matched);
    seen.shapes += (size_t)matched;
}

static void check_candidates(const comparison *run) {
    cmg_error error;
    size_t total = run->near.candidate_total;
    int32_t *expected = zeroed(2 * total + 1, sizeof *expected);
    cmg_scratch *scratch = cmg_scratch_new(run->dense, &error);
    assert_int_equal(
        cmg_list_candidates(run->dense, &run->poses, run->rows, scratch, expected, total), total);
    assert_memory_equal(run->near.candidates, expected, 2 * total * sizeof *expected);
    assert_memory_equal(run->near.candidate_count, run->expected.labels.candidate_count,
                        run->rows * sizeof(int32_t));
    cmg_scratch_free(scratch);
    free(expected);
}

/* Checking a row's shapes is slow, so only `shape_row` has that done. */
static void check_rows(const comparison *run, size_t shape_row) {
    size_t pairs = 0, templates = 0, shapes = 0;
    assert_memory_equal(run->near.status, run->expected.labels.status, run->rows);
    for (size_t row = 0; row < run->rows; row++) {
        check_pairs(run, row, run->near.pairs + pairs);
        check_templates(run, row, run->near.templates + templates);
        if (row == shape_row)
            check_shapes(run, row, shapes);
        pairs += (size_t)run->near.pair_count[row];
        templates += (size_t)run->near.template_count[row];
        shapes += (size_t)run->near.shape_count[row];
        seen.too_deep += run->near.status[row] == CMG_ROW_TOO_DEEP;
        seen.invalid += run->near.status[row] == CMG_ROW_INVALID;
    }
    assert_true(pairs == run->near.pair_total && templates == run->near.template_total &&
                shapes == run->near.shape_total);
    seen.pairs += pairs;
    seen.templates += templates;
    seen.candidates += run->near.candidate_total;
}

/* Asking for less searches less far, and has to give the same. */
static void check_shapes_alone(const comparison *run) {
    cmg_error error;
    cmg_near alone;
    cmg_near_scratch *scratch = cmg_near_scratch_new(&error);
    assert_true(cmg_label_near(run->catalog, &run->poses, run->rows, CMG_NEAR_SHAPES, scratch,
                               &alone, &error));
    assert_memory_equal(alone.status, run->near.status, run->rows);
    assert_memory_equal(alone.shape_count, run->near.shape_count, run->rows * sizeof(int32_t));
    assert_memory_equal(alone.shapes, run->near.shapes, alone.shape_total * sizeof *alone.shapes);
    assert_memory_equal(alone.shape_gaps, run->near.shape_gaps, alone.shape_total * sizeof(float));
    cmg_near_scratch_free(scratch);
}

static cmg_touch_list touches_from(const cmg_catalog *catalog, cmg_poses poses, size_t first,
                                   size_t rows) {
    cmg_error error;
    cmg_touch_list list = {0};
    poses = cmg_poses_from(&poses, first);
    assert_true(cmg_list_touches(catalog, &poses, rows, &(cmg_timing){NULL, 20, CMG_DEFAULT_SLIP},
                                 &list, &error));
    return list;
}

/* What earlier rows and other lanes leave behind, and the instruction set, change no bit. */
static void check_touches(const comparison *run) {
    cmg_touch_list all = touches_from(run->catalog, run->poses, 0, run->rows);
    for (size_t row = 0, at = 0; row + 1 < run->rows; row++) {
        cmg_touch_list two = touches_from(run->catalog, run->poses, row, 2);
        for (size_t i = 0; i < two.count && two.items[i].row == 0; i++, at++, seen.touches++) {
            assert_true(at < all.count && all.items[at].row == (int64_t)row);
            assert_memory_equal(two.items[i].point, all.items[at].point,
                                offsetof(cmg_touch, mode) + 1 - offsetof(cmg_touch, point));
        }
        cmg_touch_list_free(&two);
    }
    cmg_touch_list best = touches_from(run->dense, run->poses, 0, run->rows);
    assert_int_equal(best.count, all.count);
    for (size_t i = 0; !run->catalog->sparse && i < all.count; i++)
        assert_memory_equal(best.items[i].point, all.items[i].point,
                            offsetof(cmg_touch, mode) + 1 - offsetof(cmg_touch, point));
    cmg_touch_list_free(&best);
    cmg_touch_list_free(&all);
}

/* One scratch serves every catalog of a test. */
static void compare(const cmg_scene *scene, cmg_options options, cmg_storage storage,
                    const double *values, size_t rows, size_t shape_row,
                    cmg_near_scratch *scratch) {
    cmg_error error;
    cmg_catalog *catalog = new_catalog(scene, options, storage);
    options.isa = CMG_ISA_BEST;
    cmg_catalog *dense = new_catalog(scene, options, CMG_DENSE);
    int *columns = zeroed((size_t)scene->body_count, sizeof *columns);
    for (int body = 0; body < scene->body_count; body++)
        columns[body] = scene->bodies[body].fixed ? -1 : 7 * body;
    comparison run = {dense,
                      catalog,
                      {values, CMG_FLOAT64, 7 * (size_t)scene->body_count, columns},
                      .rows = rows};
    run.expected = label(dense, run.poses, rows);
    run.contacts = zeroed(rows * (size_t)dense->pair_count, sizeof *run.contacts);
    cmg_find_contacts(dense, &run.poses, rows, run.expected.labels.gap, run.contacts);
    cmg_near near;
    assert_true(cmg_label_near(catalog, &run.poses, rows, EVERYTHING, scratch, &near, &error));
    run.near = near;
    check_rows(&run, shape_row);
    check_candidates(&run);
    check_shapes_alone(&run);
    check_touches(&run);
    free(run.contacts);
    free(columns);
    free_labels(&run.expected);
    cmg_catalog_free(dense);
    cmg_catalog_free(catalog);
}

/* Bodies stand, creep, drift and jump by turns, and some rows are invalid. */
static double *recorded_rows(uint64_t *seed, size_t rows, int bodies, double reach) {
    static const double steps[] = {0, 0, 1e-9, 3e-4, 0.01};
    double *values = random_rows(seed, rows, bodies, reach);
    size_t width = 7 * (size_t)bodies;
    for (size_t body = 0; body < (size_t)bodies; body++) {
        double step = steps[random_below(seed, 5)], turn[4];
        for (size_t row = 1; row < rows; row++) {
            double *pose = values + row * width + 7 * body;
            if (random_below(seed, 40) == 0)
                step = steps[random_below(seed, 5)];
            if (random_below(seed, 100) == 0)
                continue;
            memcpy(pose, pose - width, 7 * sizeof *pose);
            for (int k = 0; k < 3; k++)
                pose[k] += random_between(seed, -step, 2 * step);
            small_turn(seed, 5 * step, turn);
            if (step > 0)
                apply_turn(turn, pose + 3);
        }
    }
    size_t first = (size_t)random_below(seed, (int)rows), count = (size_t)random_below(seed, 20);
    for (size_t row = first; random_below(seed, 20) && row < rows && row < first + count; row++)
        values[row * width] = NAN;
    return values;
}

static cmg_options random_options(uint64_t *seed) {
    cmg_options options = cmg_default_options();
    options.epsilon_on = random_below(seed, 8) ? random_scale(seed, 0.001, 0.03) : 0;
    options.epsilon_pen = random_below(seed, 2) ? INFINITY : random_scale(seed, 0.005, 0.05);
    options.max_gap =
        options.epsilon_on + (random_below(seed, 4) ? random_scale(seed, 0.004, 0.3) : 0);
    do
        options.isa = (cmg_isa)random_below(seed, CMG_ISA_COUNT);
    while (!cmg_isa_available(options.isa));
    return options;
}

/* Gives the scene a rule in place of its list. */
static void weld_at_random(uint64_t *seed, cmg_scene *scene) {
    cmg_error error;
    scene->lists_pairs = false;
    scene->pair_count = 0;
    for (int body = 2; body < scene->body_count; body++) {
        scene->bodies[body].weld = 1 + random_below(seed, scene->body_count);
        scene->bodies[body].parent_weld = random_below(seed, scene->body_count);
        assert_true(cmg_scene_exclude(scene, body, random_below(seed, body), &error));
        assert_true(cmg_scene_join_shapes(scene, scene->first_shape[body],
                                          random_below(seed, scene->first_shape[body]), &error));
    }
}

static void random_scenes_give_the_dense_bits(void **state) {
    (void)state;
    enum { ROUNDS = 240, ROWS = 75 };
    uint64_t seed = 15;
    cmg_error error;
    cmg_near_scratch *scratch = cmg_near_scratch_new(&error);
    for (int round = 0; round < ROUNDS; round++) {
        int bodies = round % 3 ? 3 + random_below(&seed, 4) : 12;
        cmg_scene *scene =
            random_scene(&seed, bodies, round % 2 ? CMG_ELLIPSOID + 1 : CMG_PLANE + 1);
        if (round % 4 < 2)
            weld_at_random(&seed, scene);
        double *values = recorded_rows(&seed, ROWS, bodies, 0.06 * bodies);
        compare(scene, random_options(&seed), round % 5 ? CMG_SPARSE : CMG_DENSE, values, ROWS,
                bodies < 12 ? (size_t)random_below(&seed, 40) : ROWS, scratch);
        free(values);
        cmg_scene_free(scene);
    }
    cmg_near_scratch_free(scratch);
    assert_true(seen.pairs > 5000 && seen.templates > 2000 && seen.shapes > 30 &&
                seen.candidates > 5000 && seen.touches > 5000 && seen.too_deep > 100 &&
                seen.invalid > 100);
}

/* Enough bodies for the sweep, in rows that follow one another and in rows that do not. */
static void crowds_give_the_dense_bits(void **state) {
    (void)state;
    enum { BODIES = 320, ROWS = 40 };
    uint64_t seed = 16;
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    for (int body = 0; body < BODIES; body++) {
        add_body(scene, CMG_FEATURES_BOUNDARY);
        cmg_shape shape = cmg_default_shape(body % 4 ? CMG_SPHERE : CMG_BOX);
        shape.radius = shape.half_extents[0] = shape.half_extents[1] = shape.half_extents[2] = 0.04;
        add_shape(scene, &shape);
    }
    cmg_options options = cmg_default_options();
    options.max_gap = 0.02;
    cmg_near_scratch *scratch = cmg_near_scratch_new(&error);
    for (int scattered = 0; scattered < 2; scattered++) {
        double *values = (scattered ? random_rows : recorded_rows)(&seed, ROWS, BODIES, 0.6);
        seen.pairs = 0;
        compare(scene, options, CMG_SPARSE, values, ROWS, ROWS, scratch);
        assert_true(seen.pairs > 1000);
        free(values);
    }
    cmg_near_scratch_free(scratch);
    cmg_scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_give_the_dense_bits),
        cmocka_unit_test(crowds_give_the_dense_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
