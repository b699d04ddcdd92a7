/* Every pairing of sphere, box, rectangle and plane against the float64 reference.
 * CMG_TEST_EFFORT multiplies the number of scenes, and prints each kind's worst error. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/core/kernel_testing.h"

enum { FORMS = 5, ROWS = 11, SCENES = 8 };

static const double TOLERANCE = 2e-6;

/* How the two shapes lie. */
typedef struct {
    enum { ANY_TURN, FLAT, NEARLY_FLAT } turn;
    enum { ANYWHERE, TOUCHING, SUNK } contact;
    double distance; /* of both from the origin */
    double scale;    /* the greatest half extent */
    bool offsets;
} arrangement;

typedef struct {
    polytope shape[2];
    double rows[ROWS][2][7];
} trial;

/* The forms are the four kinds of shape, and then a split box. */
static polytope random_shape(uint64_t *seed, int form, const arrangement *how) {
    polytope shape = {.kind = form == FORMS - 1 ? POLYTOPE_BOX : (polytope_kind)form,
                      .split = form == FORMS - 1,
                      .pose = {0, 0, 0, 1},
                      .offset = {0, 0, 0, 1}};
    double least = random_below(seed, 2) ? 0.3 : 0.001;
    for (int k = 0; k < 3; k++)
        shape.size[k] = how->scale * random_scale(seed, least, 1);
    if (how->offsets)
        random_pose(seed, random_scale(seed, 0.01, 100), shape.offset);
    return shape;
}

static void turn_second(uint64_t *seed, const arrangement *how, double quaternion[4]) {
    if (how->turn == ANY_TURN) {
        random_turn(seed, quaternion);
        return;
    }
    square_turn(seed, quaternion);
    double turn[4];
    if (random_below(seed, 2)) {
        double slope = random_between(seed, -1, 1), norm = sqrt(1 + slope * slope);
        apply_turn((double[4]){1 / norm, 0, 0, slope / norm}, quaternion);
    }
    small_turn(seed, how->turn == FLAT ? 0 : random_scale(seed, 1e-7, 1e-2), turn);
    apply_turn(turn, quaternion);
}

/* Anywhere near the first shape, or with centres or sides in line, where roots are ill-defined. */
static double coordinate(uint64_t *seed, const polytope shape[2], int k) {
    double own = shape[0].size[k], other = shape[1].size[random_below(seed, 3)];
    double lined_up[] = {0, own, own + other, own - other};
    int choice = random_below(seed, 8);
    double value = choice < 4 ? lined_up[choice] : random_between(seed, 0, 1.3 * (own + other));
    return random_below(seed, 2) ? value : -value;
}

/* Moves the second shape along the gradient of their signed distance, until that is `wanted`. */
static void approach(polytope shape[2], double wanted) {
    const double step = 1e-7;
    double start = polytope_reference(&shape[0], &shape[1]).least, slope[3];
    for (int k = 0; k < 3; k++) {
        polytope moved = shape[1];
        moved.pose[k] += step;
        slope[k] = (polytope_reference(&shape[0], &moved).least - start) / step;
    }
    for (int k = 0; k < 3; k++)
        shape[1].pose[k] += slope[k] * (wanted - start);
}

/* The pose of the body that puts the shape, at its offset, at `pose`. */
static void body_pose(const polytope *shape, const double pose[7], double result[7]) {
    const double *offset = shape->offset;
    double inverse[7] = {0, 0, 0, offset[3], -offset[4], -offset[5], -offset[6]};
    polytope_transform(inverse, (double[3]){-offset[0], -offset[1], -offset[2]}, inverse);
    memcpy(result, inverse, sizeof inverse);
    apply_pose(pose, result);
}

static void arrange(uint64_t *seed, const arrangement *how, const polytope shapes[2],
                    double row[2][7]) {
    polytope bare[2] = {shapes[0], shapes[1]};
    for (int side = 0; side < 2; side++)
        memcpy(bare[side].offset, (double[7]){0, 0, 0, 1}, sizeof bare[side].offset);
    turn_second(seed, how, bare[1].pose + 3);
    for (int k = 0; k < 3; k++)
        bare[1].pose[k] = coordinate(seed, bare, k);
    if (how->contact != ANYWHERE)
        approach(bare, how->contact == SUNK ? -how->scale * random_scale(seed, 1e-6, 0.05) : 0);
    double world[7] = {0, 0, 0, 1};
    if (how->distance > 0 || random_below(seed, 3))
        random_pose(seed, 1 + how->distance, world);
    for (int side = 0; side < 2; side++) {
        double along[7] = {how->distance, -how->distance / 3, 0, 1};
        if (shapes[side].kind == POLYTOPE_PLANE) {
            apply_pose(bare[side].pose, along);
            memcpy(bare[side].pose, along, sizeof along);
        }
        apply_pose(world, bare[side].pose);
        body_pose(&shapes[side], bare[side].pose, row[side]);
        double norm = random_below(seed, 2) ? 1 : random_between(seed, 0.91, 1.09);
        for (int i = 3; i < 7; i++)
            row[side][i] *= norm;
    }
}

static labelled label_trial(const trial *test) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    for (int side = 0; side < 2; side++) {
        cmg_shape shape = shape_of(&test->shape[side]);
        add_body(scene, test->shape[side].split ? CMG_FEATURES_AUTO : CMG_FEATURES_BOUNDARY);
        add_shape(scene, &shape);
    }
    cmg_catalog *catalog = make_catalog(scene, INFINITY, CMG_ISA_BEST);
    labelled result = label(catalog, all_recorded(catalog, test->rows, CMG_FLOAT64), ROWS);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
    return result;
}

static polytope_gaps reference_row(const trial *test, int row) {
    polytope a = test->shape[0], b = test->shape[1];
    memcpy(a.pose, test->rows[row][0], sizeof a.pose);
    memcpy(b.pose, test->rows[row][1], sizeof b.pose);
    return polytope_reference(&a, &b);
}

static double least_of(const float *gaps, int count) {
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        assert_false(isnan(gaps[i]));
        least = fmin(least, gaps[i]);
    }
    return least;
}

/* Returns the greatest error, as a share of what is allowed. In a tie only the least gap counts. */
static double compare(const float *gaps, const polytope_gaps *expected, double scale) {
    bool tie = expected->runner_up - expected->depth <= TOLERANCE * scale;
    double least = least_of(gaps, expected->count), worst = 0;
    for (int i = 0; i < expected->count; i++) {

        double allowed = TOLERANCE * fmax(scale, fabs(expected->gap[i]) / 2);
        double error = fabs(gaps[i] - expected->gap[i]) / allowed;
        if (!tie && !(error <= worst))
            worst = error;
    }
    double allowed = TOLERANCE * fmax(scale, fabs(expected->least) / 2);
    return fmax(worst, fabs(least - expected->least) / allowed);
}

static trial random_trial(uint64_t *seed, const arrangement *how, int forms) {
    trial test = {.shape = {random_shape(seed, forms / FORMS, how)}};
    test.shape[1] = random_shape(seed, forms % FORMS, how);
    for (int row = 0; row < ROWS; row++)
        arrange(seed, how, test.shape, test.rows[row]);
    return test;
}

static bool is_two_planes(int forms) {
    return forms / FORMS == POLYTOPE_PLANE && forms % FORMS == POLYTOPE_PLANE;
}

static void matches_reference(void **state) {
    const arrangement *how = *state;
    const char *effort = getenv("CMG_TEST_EFFORT");
    long scenes = SCENES * (effort ? strtol(effort, NULL, 10) : 1);
    uint64_t seed = 1;
    double worst = 0;
    for (long i = 0; i < scenes * FORMS * FORMS; i++) {
        int forms = (int)(i % (long)(FORMS * FORMS));
        if (is_two_planes(forms))
            continue;
        trial test = random_trial(&seed, how, forms);
        labelled result = label_trial(&test);
        for (int row = 0; row < ROWS; row++) {
            polytope_gaps expected = reference_row(&test, row);
            assert_int_equal(expected.count, result.templates);
            double error = compare(result.labels.gap + (size_t)row * result.templates, &expected,
                                   fmax(1, how->scale));
            if (error > 1)
                print_error("trial %ld, forms %d and %d, row %d: %.2f times the tolerance\n", i,
                            forms / FORMS, forms % FORMS, row, error);
            worst = fmax(worst, error);
        }
        free_labels(&result);
    }
    if (effort)
        print_message("worst error: %.2f of the tolerance\n", worst);
    assert_true(worst <= 1);
}

static void exchange_bodies(uint64_t *seed, const trial *test, trial *changed) {
    (void)seed;
    for (int side = 0; side < 2; side++) {
        changed->shape[side] = test->shape[1 - side];
        for (int row = 0; row < ROWS; row++)
            memcpy(changed->rows[row][side], test->rows[row][1 - side], sizeof(double[7]));
    }
}

static void move_together(uint64_t *seed, const trial *test, trial *changed) {
    (void)test;
    for (int row = 0; row < ROWS; row++) {
        double motion[7];
        random_pose(seed, 500, motion);
        apply_pose(motion, changed->rows[row][0]);
        apply_pose(motion, changed->rows[row][1]);
    }
}

typedef void change_function(uint64_t *seed, const trial *test, trial *changed);

/* The changed rows are held to the kernels' own gaps for the rows as they were. */
static void assert_invariant(change_function *change, bool exchanged) {
    const arrangement how = {ANY_TURN, ANYWHERE, .scale = 0.5};
    uint64_t seed = 2;
    for (int i = 0; i < 4 * FORMS * FORMS; i++) {
        if (is_two_planes(i % (FORMS * FORMS)))
            continue;
        trial test = random_trial(&seed, &how, i % (FORMS * FORMS)), changed = test;
        change(&seed, &test, &changed);
        labelled before = label_trial(&test), after = label_trial(&changed);
        for (size_t row = 0; row < ROWS; row++) {
            polytope_gaps expected = reference_row(&test, (int)row);
            const float *gaps = before.labels.gap + row * before.templates;
            expected.least = least_of(gaps, expected.count);
            for (size_t id = 0; id < before.templates; id++) {
                size_t place = exchanged && before.templates == 36 ? id % 6 * 6 + id / 6 : id;
                expected.gap[place] = gaps[id];
            }
            assert_true(compare(after.labels.gap + row * after.templates, &expected, 1) <= 1);
        }
        free_labels(&before);
        free_labels(&after);
    }
}

static void exchanging_the_bodies_changes_only_rounding(void **state) {
    (void)state;
    assert_invariant(exchange_bodies, true);
}

static void moving_both_changes_only_rounding(void **state) {
    (void)state;
    assert_invariant(move_together, false);
}

static void negating_a_quaternion_changes_no_bit(void **state) {
    (void)state;
    const arrangement how = {FLAT, ANYWHERE, .scale = 0.5};
    uint64_t seed = 3;
    for (int forms = 0; forms < FORMS * FORMS; forms++) {
        if (is_two_planes(forms))
            continue;
        trial test = random_trial(&seed, &how, forms), changed = test;
        for (int row = 0; row < ROWS; row++)
            for (int i = 3; i < 7; i++)
                changed.rows[row][row % 2][i] = 0 - test.rows[row][row % 2][i];
        labelled before = label_trial(&test), after = label_trial(&changed);
        assert_same_rows(&before, 0, &after, 0, ROWS);
        free_labels(&before);
        free_labels(&after);
    }
}

static struct CMUnitTest arranged(const char *name, arrangement *how) {
    return (struct CMUnitTest){.name = name, .test_func = matches_reference, .initial_state = how};
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arranged("anywhere", &(arrangement){ANY_TURN, ANYWHERE, .scale = 1}),
        arranged("touching", &(arrangement){ANY_TURN, TOUCHING, .scale = 1}),
        arranged("sunk", &(arrangement){ANY_TURN, SUNK, .scale = 1}),
        arranged("flat", &(arrangement){FLAT, ANYWHERE, .scale = 1}),
        arranged("flat and touching", &(arrangement){FLAT, TOUCHING, .scale = 1}),
        arranged("flat and sunk", &(arrangement){FLAT, SUNK, .scale = 1}),
        arranged("nearly flat", &(arrangement){NEARLY_FLAT, ANYWHERE, .scale = 1}),
        arranged("nearly flat and touching", &(arrangement){NEARLY_FLAT, TOUCHING, .scale = 1}),
        arranged("nearly flat and sunk", &(arrangement){NEARLY_FLAT, SUNK, .scale = 1}),
        arranged("a kilometre away",
                 &(arrangement){NEARLY_FLAT, SUNK, .distance = 1000, .scale = 1}),
        arranged("with offsets",
                 &(arrangement){ANY_TURN, SUNK, .distance = 1000, .scale = 1, .offsets = true}),
        arranged("tiny", &(arrangement){NEARLY_FLAT, SUNK, .scale = 1e-3}),
        arranged("vast", &(arrangement){NEARLY_FLAT, ANYWHERE, .scale = 1e6}),
        cmocka_unit_test(exchanging_the_bodies_changes_only_rounding),
        cmocka_unit_test(moving_both_changes_only_rounding),
        cmocka_unit_test(negating_a_quaternion_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
