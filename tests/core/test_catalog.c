#include <math.h>
#include <string.h>

#include "core/catalog.h"
#include "tests/support/testing.h"

static cmg_error error;

static cmg_shape shape_of(cmg_shape_type type, const char *name) {
    cmg_shape shape = cmg_default_shape(type);
    shape.name = name;
    shape.radius = shape.half_extents[0] = shape.half_extents[1] = shape.half_extents[2] = 0.1;
    return shape;
}

static void add(cmg_scene *scene, const char *name, cmg_shape shape, bool fixed) {
    cmg_body body = cmg_default_body(name);
    body.fixed = fixed;
    assert_true(cmg_scene_add_body(scene, &body, &error));
    assert_true(cmg_scene_add_shape(scene, &shape, &error));
}

/* The names, joined by spaces, or else the refusal. Frees the scene. */
static void expect(cmg_scene *scene, cmg_options options, bool templates, const char *expected) {
    cmg_catalog *catalog = cmg_catalog_new(scene, &options, &error);
    cmg_scene_free(scene);
    if (!catalog) {
        assert_int_equal(error.status, CMG_BAD_INPUT);
        assert_int_equal(expected[0], '!');
        assert_contains(error.message, expected + 1);
        return;
    }
    const cmg_strings *names = templates ? &catalog->template_names : &catalog->pair_names;
    cmg_bytes joined = {0};
    for (size_t i = 0; i < names->count; i++)
        assert_true(cmg_bytes_print(&joined, &error, "%s%s", i ? " " : "", names->items[i]));
    assert_string_equal(joined.data, expected);
    cmg_bytes_free(&joined);
    cmg_catalog_free(catalog);
}

static void expect_features(cmg_features level, bool sphere_collides, const char *expected) {
    cmg_scene *scene = cmg_scene_new(&error);
    add(scene, "A", shape_of(CMG_BOX, "lid"), false);
    scene->bodies[0].features = level;
    cmg_shape sphere = shape_of(CMG_SPHERE, NULL);
    sphere.collide = sphere_collides;
    assert_true(cmg_scene_add_shape(scene, &sphere, &error));
    add(scene, NULL, shape_of(CMG_PLANE, "f"), true);
    scene->bodies[1].features = CMG_FEATURES_SHAPES;
    expect(scene, cmg_default_options(), true, expected);
}

static void features_follow_the_level(void **state) {
    (void)state;
    expect_features(CMG_FEATURES_AUTO, true, "A:boundary-body1:f");
    expect_features(CMG_FEATURES_BOUNDARY, false, "A:boundary-body1:f");
    expect_features(CMG_FEATURES_SHAPES, true, "A:lid-body1:f A:shape1-body1:f");
    expect_features(
        CMG_FEATURES_AUTO, false,
        "A:xp-body1:f A:xn-body1:f A:yp-body1:f A:yn-body1:f A:zp-body1:f A:zn-body1:f");
    expect_features(CMG_FEATURES_FACES, true,
                    "A:lid.xp-body1:f A:lid.xn-body1:f A:lid.yp-body1:f A:lid.yn-body1:f "
                    "A:lid.zp-body1:f A:lid.zn-body1:f A:shape1-body1:f");
}

static cmg_scene *mixed_scene(void) {
    cmg_scene *scene = cmg_scene_new(&error);
    cmg_shape ball = shape_of(CMG_SPHERE, NULL);
    add(scene, "floor", shape_of(CMG_PLANE, NULL), true);
    add(scene, "post", ball, true);
    ball.world = 0;
    add(scene, "a0", ball, false);
    ball.world = 1;
    add(scene, "a[1]", ball, false);
    ball.group = 2;
    add(scene, "loner", ball, false);
    return scene;
}

static cmg_options with_globs(const char *const *globs, int count) {
    cmg_options options = cmg_default_options();
    options.pair_globs = globs;
    options.pair_glob_count = count;
    return options;
}

static void pairs_follow_the_filter_and_the_globs(void **state) {
    (void)state;
    expect(mixed_scene(), cmg_default_options(), false, "floor-a0 floor-a[1] post-a0 post-a[1]");
    expect(mixed_scene(), with_globs((const char *[]){"a*,post", "a0,*"}, 2), false,
           "floor-a0 post-a0 post-a[1]");
    expect(mixed_scene(), with_globs((const char *[]){"a[1],floor"}, 1), false, "floor-a[1]");
    expect(mixed_scene(), with_globs((const char *[]){"a0,*", "loner,*"}, 2), false,
           "!--pair loner,* matches no two bodies");
    expect(mixed_scene(), with_globs((const char *[]){"a0"}, 1), false, "!has no comma");
}

static void expect_listed(const char *a, const char *b, const char *expected) {
    cmg_scene *scene = mixed_scene();
    assert_true(cmg_scene_add_pair(scene, "a0", "post", &error));
    assert_true(cmg_scene_add_pair(scene, a, b, &error));
    expect(scene, cmg_default_options(), false, expected);
}

static void listed_pairs_keep_their_order_and_are_checked(void **state) {
    (void)state;
    expect_listed("post", "floor", "a0-post post-floor");
    expect_listed("post", "a0", "!listed twice");
    expect_listed("a0", "a[1]", "!can never touch");
}

static void names_that_collide_are_refused(void **state) {
    (void)state;
    cmg_scene *scene = cmg_scene_new(&error);
    const char *names[] = {"a", "a-b", "b-c", "c"};
    for (int i = 0; i < 4; i++)
        add(scene, names[i], shape_of(CMG_SPHERE, NULL), false);
    expect(scene, cmg_default_options(), false, "!both be named \"a-b-c\"");
}

static void max_gap_rounds_up_and_covers_the_band(void **state) {
    (void)state;
    assert_true(cmg_round_up(0.01) == nextafterf(0.01F, 1) && cmg_round_up(0.5) == 0.5F);
    cmg_options options = cmg_default_options();
    options.max_gap = 0.00099;
    expect(cmg_scene_step(&error), options, false, "!below epsilon_on");
    options.max_gap = 0.001;
    expect(cmg_scene_step(&error), options, false, "M-B B-L B-S B-P");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(features_follow_the_level),
        cmocka_unit_test(pairs_follow_the_filter_and_the_globs),
        cmocka_unit_test(listed_pairs_keep_their_order_and_are_checked),
        cmocka_unit_test(names_that_collide_are_refused),
        cmocka_unit_test(max_gap_rounds_up_and_covers_the_band),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
