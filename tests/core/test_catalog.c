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
           "!the pair loner,* matches no two bodies");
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

/* A chain world - arm - hand - finger, a pad welded to the hand, and a free cube. The masks of the
 * ghost meet nothing. */
static cmg_scene *model_scene(void) {
    static const struct {
        const char *name;
        int32_t weld, parent_weld;
    } BODIES[] = {{"world", 1, 0},  {"arm", 2, 0},  {"hand", 3, 2}, {"pad", 3, 2},
                  {"finger", 4, 3}, {"cube", 5, 0}, {"ghost", 6, 0}};
    cmg_scene *scene = cmg_scene_new(&error);
    for (int i = 0; i < 7; i++) {
        cmg_shape shape = shape_of(CMG_SPHERE, NULL);
        shape.contype = shape.conaffinity = i < 6;
        add(scene, BODIES[i].name, shape, i == 0);
        assert_true(cmg_scene_add_shape(scene, &shape, &error));
        scene->bodies[i].weld = BODIES[i].weld;
        scene->bodies[i].parent_weld = BODIES[i].parent_weld;
    }
    assert_true(cmg_scene_exclude(scene, 5, 1, &error));
    return scene;
}

static void a_models_pairs_follow_its_welds(void **state) {
    (void)state;
    expect(model_scene(), cmg_default_options(), false,
           "world-arm world-hand world-pad world-finger world-cube arm-finger hand-cube pad-cube "
           "finger-cube");
    expect(model_scene(), with_globs((const char *[]){"arm,*"}, 1), false, "world-arm arm-finger");
    expect(model_scene(), with_globs((const char *[]){"han?,pad"}, 1), false, "!matches no two");
    expect(model_scene(), with_globs((const char *[]){"pad,hand", "cube,arm", "ghost,cube"}, 3),
           false, "arm-cube hand-pad cube-ghost");
}

static void joined_shapes_meet_whatever_else_holds(void **state) {
    (void)state;
    cmg_scene *scene = model_scene();
    const cmg_shape_pair joined[] = {{3, 10}, {4, 7}, {11, 12}};
    for (int i = 0; i < 3; i++)
        assert_true(cmg_scene_join_shapes(scene, joined[i].b, joined[i].a, &error));
    cmg_options options = with_globs((const char *[]){"a*,c*", "h*,p*", "c*,g*"}, 3);
    cmg_catalog *catalog = cmg_catalog_new(scene, &options, &error);
    assert_int_equal(catalog->shape_pair_count, 3);
    assert_memory_equal(catalog->shape_pairs, joined, sizeof joined);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
}

static void pairs_are_taken_out_or_given_exactly(void **state) {
    (void)state;
    cmg_options options = cmg_default_options();
    options.no_pair_globs = (const char *[]){"*,world", "nothing,*", "?,B"};
    options.no_pair_glob_count = 2;
    expect(model_scene(), options, false, "arm-finger hand-cube pad-cube finger-cube");
    options.no_pair_glob_count = 3;
    expect(cmg_scene_step(&error), options, false, "!no body pairs are left");
    options.no_pair_globs = (const char *[]){"S,B"};
    options.no_pair_glob_count = 1;
    expect(cmg_scene_step(&error), options, false, "M-B B-L B-P");
    options.exact_pairs = (const char *[]){"cube", "arm", "world", "hand"};
    options.exact_pair_count = 2;
    expect(model_scene(), options, false, "cube-arm world-hand");
    expect(mixed_scene(), options, false, "!there is no body \"cube\"");
}

static void only_dense_catalogs_are_bound_by_their_templates(void **state) {
    (void)state;
    cmg_scene *scene = cmg_scene_new(&error);
    cmg_options options = cmg_default_options();
    options.storage = CMG_STORAGE_AUTO;
    for (int count = 1; count <= CMG_MAX_BODIES; count++) {
        add(scene, NULL, shape_of(CMG_BOX, NULL), false);
        if (count != 30 && count != 31 && count != CMG_MAX_BODIES)
            continue;
        cmg_catalog *catalog = cmg_catalog_new(scene, &options, &error);
        assert_int_equal(catalog->template_count, count == 30 ? 36 * 435 : 0);
        assert_int_equal(catalog->sparse, count > 30);
        assert_true(catalog->max_gap == (count == 30 ? INFINITY : cmg_round_up(0.005)));
        cmg_catalog_free(catalog);
    }
    assert_int_equal(cmg_count_templates(scene, &options, 100, &error), 108);
    expect(scene, cmg_default_options(), false, "!dense storage takes at most 1048576 templates");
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
        cmocka_unit_test(a_models_pairs_follow_its_welds),
        cmocka_unit_test(joined_shapes_meet_whatever_else_holds),
        cmocka_unit_test(pairs_are_taken_out_or_given_exactly),
        cmocka_unit_test(only_dense_catalogs_are_bound_by_their_templates),
        cmocka_unit_test(names_that_collide_are_refused),
        cmocka_unit_test(max_gap_rounds_up_and_covers_the_band),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
