#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/mjcf/mjcf.h"
#include "tests/support/testing.h"

static const char MODEL[] =
    "<mujoco><!-- -- --><default><default class='hull'><geom type='mesh' mesh='cube'/></default>"
    "</default><asset><mesh file='C:\\a\\.\\b\\..\\gone.stl'/><mesh name='cube' scale='.1 .1 .1' "
    "vertex='0 0 0  -1 -1 -1  -1 -1 1  -1 1 -1  -1 1 1  1 -1 -1  1 -1 1  1 1 -1  1 1 1'/></asset>"
    "<worldbody><body name='post' pos='0 0 1'><geom name='p' size='.1' contype='0' "
    "conaffinity='0'/>"
    "</body><body name='arm'><joint type='slide'/><geom type='mesh' mesh='gone'/><body name='hand' "
    "pos='1 0 0'><geom name='h' class='hull'/></body></body>"
    "<body name='ball'><freejoint/><geom size='.1'/></body></worldbody>"
    "<contact><pair geom1='p' geom2='h'/></contact></mujoco>";

static cmg_mjcf source_of(const char *text) {
    return (cmg_mjcf){.text = text, .place = "m.xml", .directory = "."};
}

static void xml_is_told_from_json(void **state) {
    (void)state;
    assert_true(cmg_is_mjcf("\r\n <mujoco/>"));
    assert_false(cmg_is_mjcf("{\"bodies\": \"<\"}"));
    assert_false(cmg_is_mjcf(""));
}

#ifdef CMG_WITH_MUJOCO

static cmg_model *load(void) {
    cmg_mjcf mjcf = source_of(MODEL);
    cmg_error error;
    cmg_model *model = cmg_model_load(&mjcf, &error);
    if (!model)
        fail_msg("%s", error.message);
    return model;
}

static void a_survey_lists_each_skipped_shape_once(void **state) {
    (void)state;
    cmg_mjcf mjcf = source_of(MODEL);
    cmg_strings files = {0}, skipped = {0};
    cmg_error error;
    for (int i = 0; i < 2; i++)
        assert_true(cmg_mjcf_survey(&mjcf, &files, &skipped, &error));
    assert_true(files.count == 0 && skipped.count == 1);
    assert_string_equal(skipped.items[0], "arm:shape0 (the mesh C:/a/gone.stl is missing)");
    cmg_strings_free(&skipped);
}

static void a_mesh_keeps_only_its_hull_also_when_remembered(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        cmg_model *model = load();
        const cmg_scene *scene = cmg_model_scene(model);
        assert_true(scene->body_count == 3 && scene->pair_count == 2);
        assert_true(scene->bodies[0].fixed && scene->bodies[0].pose.position[2] == 1);
        assert_true(scene->shapes[1].type == CMG_CONVEX && scene->shapes[1].vertex_count == 8);
        cmg_model_free(model);
    }
}

static void an_invalid_joint_marks_the_body_that_it_moves(void **state) {
    (void)state;
    const double qpos[3][8] = {{0.5, 1, 2, 3, 1.05}, {NAN, 1, 2, 3, 1}, {0.5, 1, 2, 3, 0.8}};
    double poses[3][2][7];
    cmg_error error;
    cmg_model *model = load();
    cmg_kinematics *kinematics = cmg_kinematics_new(model, &error);
    cmg_kinematics_run(kinematics, qpos[0], 8, 3, poses[0][0]);
    assert_true(poses[0][0][0] == 1 && poses[0][0][2] == 0.5 && poses[0][1][1] == 2);
    assert_true(isnan(poses[1][0][0]) && poses[1][1][0] == 1);
    assert_true(poses[2][0][0] == 1 && isnan(poses[2][1][0]));
    assert_int_equal(cmg_model_qpos_column(model, true, 16, &error), 1);
    assert_int_equal(cmg_model_qpos_column(model, false, 8, &error), 0);
    assert_int_equal(cmg_model_qpos_column(model, false, 16, &error), -1);
    cmg_kinematics_free(kinematics);
    cmg_model_free(model);
}

static void a_damaged_model_loads_or_is_refused_by_name(void **state) {
    (void)state;
    static const char letters[] = "<>/'= 0-9xe";
    uint64_t seed = 1;
    int refused = 0;
    for (int trial = 0; trial < 300; trial++) {
        char text[sizeof MODEL];
        memcpy(text, MODEL, sizeof text);
        text[random_below(&seed, sizeof text - 1)] = letters[random_below(&seed, sizeof letters)];
        cmg_mjcf mjcf = source_of(text);
        cmg_error error;
        cmg_model *model = cmg_model_load(&mjcf, &error);
        if (!model) {
            assert_contains(error.message, "m.xml");
            assert_int_equal(error.status, CMG_BAD_INPUT);
            refused++;
        }
        cmg_model_free(model);
    }
    assert_in_range(refused, 150, 299);
}

#else

static void a_build_without_mujoco_says_what_is_missing(void **state) {
    (void)state;
    cmg_mjcf mjcf = source_of(MODEL);
    cmg_error error;
    assert_null(cmg_model_load(&mjcf, &error));
    assert_contains(error.message, "m.xml is an MJCF model, and this build has no MuJoCo");
    assert_contains(error.message, "libmujoco-dev");
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xml_is_told_from_json),
#ifdef CMG_WITH_MUJOCO
        cmocka_unit_test(a_survey_lists_each_skipped_shape_once),
        cmocka_unit_test(a_mesh_keeps_only_its_hull_also_when_remembered),
        cmocka_unit_test(an_invalid_joint_marks_the_body_that_it_moves),
        cmocka_unit_test(a_damaged_model_loads_or_is_refused_by_name),
#else
        cmocka_unit_test(a_build_without_mujoco_says_what_is_missing),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
