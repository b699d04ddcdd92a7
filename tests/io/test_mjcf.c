#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/load.h"
#include "io/scene/xml/xml.h"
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

static cmg_scene_request request_of(const char *text) {
    return (cmg_scene_request){text, "m.xml", ".", .skip_missing = true};
}

static void xml_is_told_from_json(void **state) {
    (void)state;
    assert_true(cmg_is_mjcf("\r\n <mujoco/>"));
    assert_false(cmg_is_mjcf("{\"bodies\": \"<\"}"));
    assert_false(cmg_is_mjcf(""));
}

static void numbers_are_read_as_strtod_reads_them(void **state) {
    (void)state;
    static const char letters[] = "00112233445566778899..-e ";
    uint64_t seed = 1;
    for (int trial = 0; trial < 200000; trial++) {
        char text[20] = "", *end, *expected_end;
        for (int i = 0; i < trial % (int)sizeof text; i++)
            text[i] = letters[random_below(&seed, sizeof letters - 1)];
        double number = cmg_read_number(text, &end), expected = strtod(text, &expected_end);
        assert_memory_equal(&number, &expected, sizeof number);
        assert_ptr_equal(end, expected_end);
    }
}

#ifdef CMG_WITH_MUJOCO

static cmg_loaded_scene *load(void) {
    cmg_scene_request request = request_of(MODEL);
    cmg_error error;
    cmg_loaded_scene *model = cmg_load_scene(&request, &error);
    if (!model)
        fail_msg("%s", error.message);
    return model;
}

static void a_survey_lists_each_skipped_shape_once(void **state) {
    (void)state;
    cmg_scene_request request = request_of(MODEL);
    cmg_scene_survey survey = {0};
    cmg_error error;
    for (int i = 0; i < 2; i++)
        assert_true(cmg_survey_scene(&request, &survey, &error));
    assert_true(survey.files.count == 0 && survey.missing_count == 1);
    assert_string_equal(survey.missing[0].line, "arm:shape0 (the mesh C:/a/gone.stl is missing)");
    cmg_scene_survey_free(&survey);
}

static void a_mesh_keeps_only_its_hull_also_when_remembered(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        cmg_loaded_scene *model = load();
        const cmg_scene *scene = model->scene;
        assert_true(scene->body_count == 3);
        assert_true(scene->bodies[0].fixed && scene->bodies[0].pose.position[2] == 1);
        assert_true(scene->shapes[1].type == CMG_CONVEX && scene->shapes[1].vertex_count == 8);
        cmg_loaded_scene_free(model);
    }
}

static void what_is_missing_is_refused_without_a_flag_named(void **state) {
    (void)state;
    cmg_scene_request request = request_of(MODEL);
    request.skip_missing = false;
    cmg_error error;
    assert_null(cmg_load_scene(&request, &error));
    assert_contains(error.message, "arm:shape0 (the mesh C:/a/gone.stl is missing)");
    assert_null(strstr(error.message, "--"));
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
        cmg_scene_request request = request_of(text);
        cmg_error error;
        cmg_loaded_scene *model = cmg_load_scene(&request, &error);
        if (!model) {
            assert_contains(error.message, "m.xml");
            assert_int_equal(error.status, CMG_BAD_INPUT);
            refused++;
        }
        cmg_loaded_scene_free(model);
    }
    assert_in_range(refused, 150, 299);
}

static void assert_same_bodies(const cmg_scene *a, const cmg_scene *b) {
    assert_int_equal(a->body_count, b->body_count);
    assert_int_equal(a->shape_count, b->shape_count);
    for (int i = 0; i < a->body_count; i++)
        assert_memory_equal(&a->bodies[i].pose, &b->bodies[i].pose, sizeof(cmg_pose));
    for (int i = 0; i < a->shape_count; i++) {
        assert_memory_equal(&a->shapes[i].offset, &b->shapes[i].offset, sizeof(cmg_pose));
        assert_memory_equal(a->shapes[i].half_extents, b->shapes[i].half_extents,
                            sizeof a->shapes[i].half_extents);
        assert_true(a->shapes[i].radius == b->shapes[i].radius);
        assert_true(a->shapes[i].half_length == b->shapes[i].half_length);
    }
}

/* Each text is the first with one digit changed, and comes after the first. */
static void a_model_does_not_depend_on_the_one_before(void **state) {
    (void)state;
    static const char first[] =
        "<mujoco><!-- <geom size='1'/> --><default><geom size='1 1'/></default><worldbody>"
        "<light pos='1 1 1'/><body pos='0 0 1' quat='1 0 0 0'><site pos='1 0 0'/>"
        "<geom size='1' contype='0' conaffinity='0'/><geom type='box' size='1 2 3' pos='1 0 0'/>"
        "<geom type='capsule' size='1' fromto='0 0 0 0 0 1'/></body>\n<body pos=\"1 0 0\">"
        "<inertial pos='0 0 0' mass='1' diaginertia='1 1 1'/><joint pos='0 1 0'/>"
        "<geom size = '2' quat='0 1 0 0'/><geom size='1 0 0'/></body></worldbody></mujoco>";
    cmg_read_model *last = NULL;
    int refused = 0, loaded = 0;
    for (const char *at = first; (at = strpbrk(at, "0123")); at++) {
        for (const char *letter = "07 "; *letter; letter++) {
            char text[sizeof first];
            memcpy(text, first, sizeof text);
            text[at - first] = *letter;
            cmg_scene_request before = request_of(first), request = request_of(text);
            cmg_error error, expected_error;
            cmg_loaded_scene *expected = cmg_load_scene(&request, &expected_error);
            before.place = "first.xml";
            before.last_model = request.last_model = &last;
            cmg_scene_survey survey = {0};
            assert_true(cmg_survey_scene(&before, &survey, &error));
            cmg_scene_survey_free(&survey);
            cmg_loaded_scene *model = cmg_load_scene(&request, &error);
            assert_int_equal(model != NULL, expected != NULL);
            if (model && expected) {
                assert_same_bodies(model->scene, expected->scene);
                assert_true(cmg_digests_equal(model->survey.outline, expected->survey.outline));
                loaded++;
            } else {
                assert_string_equal(error.message, expected_error.message);
                refused++;
            }
            cmg_loaded_scene_free(model);
            cmg_loaded_scene_free(expected);
        }
    }
    cmg_forget_model(&last);
    assert_in_range(refused, 10, 100);
    assert_in_range(loaded, 50, 150);
}

#else

static void a_build_without_mujoco_says_what_is_missing(void **state) {
    (void)state;
    cmg_scene_request request = request_of(MODEL);
    cmg_error error;
    assert_null(cmg_load_scene(&request, &error));
    assert_contains(error.message, "m.xml is an MJCF model, and this build has no MuJoCo");
    assert_contains(error.message, "libmujoco-dev");
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xml_is_told_from_json),
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
#ifdef CMG_WITH_MUJOCO
        cmocka_unit_test(a_survey_lists_each_skipped_shape_once),
        cmocka_unit_test(a_mesh_keeps_only_its_hull_also_when_remembered),
        cmocka_unit_test(what_is_missing_is_refused_without_a_flag_named),
        cmocka_unit_test(a_damaged_model_loads_or_is_refused_by_name),
        cmocka_unit_test(a_model_does_not_depend_on_the_one_before),
#else
        cmocka_unit_test(a_build_without_mujoco_says_what_is_missing),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
