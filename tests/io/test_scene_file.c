#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/load.h"
#include "io/text_file.h"
#include "tests/support/testing.h"

/* Single quotes stand for double ones. */
static cmg_loaded_scene *load(const char *text, cmg_error *error) {
    char json[1024];
    assert_true(snprintf(json, sizeof json, "%s", text) < (int)sizeof json);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return cmg_load_scene(&(cmg_scene_request){json, "a.json", .directory = "."}, error);
}

static void the_step_scene_takes_qpos(void **state) {
    (void)state;
    cmg_error error;
    cmg_loaded_scene *step = load("step", &error);
    assert_true(step->scene->body_count == 5 && step->scene->epsilon_pen == 0.01);
    assert_true(step->binding_count == 1 && step->bindings->takes_step_qpos);
    cmg_loaded_scene_free(step);
    cmg_loaded_scene *other = load("{'bodies': [{'shape': {'type': 'plane'}}]}", &error);
    assert_true(other->bindings->kind == CMG_BINDING_POSES && !other->bindings->takes_step_qpos);
    cmg_loaded_scene_free(other);
}

static const char EVERY_KEY[] =
    "{'epsilon_on': 0.002, 'epsilon_pen': 0.03, 'pairs': [['body1', 'a']], 'bodies': ["
    "{'name': 'a', 'features': 'faces', 'source': {'dataset': '/s/', 'column': 4, "
    "'quaternion': 'XYZW'}, 'shapes': [{'type': 'Capsule', 'name': 'c', 'radius': 1, "
    "'half_length': 2, 'offset': [1, 2, 3, 0, 1, 0, 0], 'cutoff': 0.5, 'group': -3.0, 'world': 7, "
    "'collide': false}, {'type': 'convex', 'vertices': [[0, 0, 0], [4, 5, 6]]}]},"
    "{'shape': {'type': 'plane'}, 'pose': [0, 0, 9, 1, 0, 0, 0]},"
    "{'shape': {'type': 'plane'}, 'source': {'position': 'p', 'orientation': 'q'}},"
    "{'shape': {'type': 'box', 'half_extents': [1, 2, 3]}, 'source': {'matrix': 'm'}}]}";

static void reads_every_key(void **state) {
    (void)state;
    cmg_error error;
    cmg_loaded_scene *loaded = load(EVERY_KEY, &error);
    assert_non_null(loaded);
    const cmg_scene *scene = loaded->scene;
    const cmg_binding *bindings = loaded->bindings;
    const cmg_shape *capsule = &scene->shapes[0];
    assert_true(scene->epsilon_on == 0.002 && scene->epsilon_pen == 0.03);
    assert_true(scene->pair_count == 1 && scene->pairs[0].a == 1 && scene->pairs[0].b == 0);
    assert_int_equal(scene->bodies[0].features, CMG_FEATURES_FACES);
    assert_true(capsule->type == CMG_CAPSULE && capsule->radius == 1 && capsule->half_length == 2);
    assert_true(capsule->offset.position[2] == 3 && capsule->offset.quaternion[1] == 1);
    assert_true(capsule->has_cutoff && capsule->cutoff == 0.5 && !capsule->collide);
    assert_true(capsule->group == -3 && capsule->world == 7);
    assert_string_equal(scene->shapes[1].name, "shape1");
    assert_true(scene->shapes[1].vertex_count == 2 && scene->shapes[1].vertices[4] == 5);
    assert_true(scene->bodies[1].fixed && scene->bodies[1].pose.position[2] == 9);
    assert_true(loaded->binding_count == 3 && bindings[1].body == 2);
    assert_string_equal(bindings[0].source.dataset, "s");
    assert_true(bindings[0].source.column == 4 && bindings[0].source.order == CMG_ORDER_XYZW);
    assert_true(bindings[1].source.form == CMG_SOURCE_SPLIT && !bindings[1].source.order);
    assert_string_equal(bindings[1].source.orientation, "q");
    assert_int_equal(bindings[2].source.form, CMG_SOURCE_MATRIX);
    cmg_loaded_scene_free(loaded);
}

#define BODY(keys) "{'bodies': [{'name': 'a', " keys "}]}"
#define SHAPE(keys) BODY("'shape': {" keys "}")
#define PLANE "'shape': {'type': 'plane'}"

static void faults_name_their_place_and_remedy(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty or cut short"},
        {"[]", "a.json: the scene is a list of 0; give an object"},
        {"{'bodies': [],\n'bodies': []}", "a.json, line 2, column 8: duplicate object key"},
        {"{'body': []}", "unknown key \"body\"; the nearest is \"bodies\""},
        {"{}", "bodies is missing"},
        {SHAPE("'type': 'sphere', 'radius': NaN"), "give a finite number"},
        {SHAPE("'type': 'sphere', 'radius': -Infinity"), "give a finite number"},
        {SHAPE("'type': 'sphere', 'radius': 1e999"), "give a finite number"},
        {SHAPE("'type': 'sphere', 'radius': 0"), "a.json: bodies[0] (\"a\"): shape: radius is 0"},
        {SHAPE("'type': 'sphere', 'radius': '1'"), "radius is the string \"1\"; give a number"},
        {SHAPE("'type': 'sphere', 'radius': null"), "radius is still null; fill it in"},
        {SHAPE("'type': 'box', 'half_extents': [1, null, 1]"), "half_extents[1] is still null"},
        {SHAPE("'type': 'box', 'half_extents': [1, 1]"), "give a list of 3 numbers"},
        {SHAPE("'type': 'box', 'radius': 1"), "unknown key \"radius\""},
        {SHAPE("'type': 'cilinder'"), "the nearest is \"cylinder\""},
        {SHAPE("'typ': 'box'"), "the nearest is \"type\""},
        {SHAPE("'type': null"), "type is still null"},
        {SHAPE("'type': 'plane', 'group': 1.5"), "group is 1.5; give a whole number"},
        {SHAPE("'type': 'plane', 'world': 4294967296"), "world is 4294967296"},
        {SHAPE("'type': 'plane', 'collide': 'no'"), "give true or false"},
        {SHAPE("'type': 'convex', 'vertices': [[0, 0, 0], [1]]"), "vertices[1] is a list of 1"},
        {BODY("'pose': [0, 0, 0]"), "x y z qw qx qy qz"},
        {BODY("'features': 'faces'"), "shape: it is missing"},
        {BODY("'shapes': []"), "shapes is a list of 0"},
        {BODY(PLANE ", 'shapes': []"), "both \"shape\" and \"shapes\""},
        {BODY(PLANE ", 'pose': [0, 0, 0, 1, 0, 0, 0], 'source': {}"), "both a fixed \"pose\""},
        {BODY(PLANE ", 'source': {}"), "source: it has none of"},
        {BODY(PLANE ", 'source': {'dataset': 'a', 'matrix': 'b'}"), "it has several of"},
        {BODY(PLANE ", 'source': {'matrix': 'a', 'column': 1}"), "unknown key \"column\""},
        {BODY(PLANE ", 'source': {'dataset': 'a', 'column': -1}"), "column is -1"},
        {BODY(PLANE ", 'source': {'dataset': '/'}"), "give a dataset's path"},
        {BODY(PLANE ", 'source': {'dataset': 'a'}}, {" PLANE), "bodies[1]: other bodies have"},
        {BODY(PLANE "}, {'name': 'a', " PLANE), "two bodies are named \"a\""},
        {"{'bodies': [{" PLANE "}], 'pairs': [['body0', 'b']]}", "pairs[0]: there is no body"},
        {"{'bodies': [{" PLANE "}], 'pairs': ['body0', 'b']}", "give two body names"},
        {"{'bodies': [{" PLANE "}], 'epsilon_pen': -1}", "a.json: epsilon_pen is -1"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested deeper than the limit of 32"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cmg_error error;
        assert_null(load(cases[i][0], &error));
        assert_contains(error.message, cases[i][1]);
        assert_int_equal(error.status, CMG_BAD_INPUT);
    }
}

#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }

typedef struct {
    const char *data;
    size_t size;
} bytes;

static void encodings_give_the_same_text(void **state) {
    (void)state;
    static const bytes forms[] = {
        BYTES("{\xc3\xa9"),           BYTES("\xef\xbb\xbf{\xc3\xa9"), BYTES("{\xc3\xa9\0\0\0"),
        BYTES("\xff\xfe{\0\xe9\0"),   BYTES("\xfe\xff\0{\0\xe9"),     BYTES("{\0\xe9\0"),
        BYTES("\xff\xfe{\0\xe9\0\0"), BYTES("\xff\xfe{\0\xe9"),       BYTES("\0{\0\xe9")};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        cmg_error error;
        char *text = cmg_decode_text(forms[i].data, forms[i].size, "a", &error);
        assert_non_null(text);
        assert_string_equal(text, "{\xc3\xa9");
        free(text);
    }
}

static void other_bytes_are_refused_by_line(void **state) {
    (void)state;
    static const bytes forms[] = {BYTES("{\n\xe9}"), BYTES("{\n}\0{}"), BYTES("{\0\n\0\0\xd8}\0")};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        cmg_error error;
        assert_null(cmg_decode_text(forms[i].data, forms[i].size, "a", &error));
        assert_contains(error.message, "a, line 2: this is not UTF-8");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_step_scene_takes_qpos),
        cmocka_unit_test(reads_every_key),
        cmocka_unit_test(faults_name_their_place_and_remedy),
        cmocka_unit_test(encodings_give_the_same_text),
        cmocka_unit_test(other_bytes_are_refused_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
