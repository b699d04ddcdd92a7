#include "io/scene/json/scene_file.h"

#include <stdlib.h>
#include <string.h>

#include "io/scene/json/body_parts.h"

static bool read_shapes(const json_t *body, cmg_scene *scene, cmg_error *error) {
    const json_t *list = cmg_json_get(body, "shapes");
    if (list && cmg_json_get(body, "shape"))
        return cmg_fail(error, "it has both \"shape\" and \"shapes\"; keep one");
    if (!list)
        return cmg_read_shape(json_object_get(body, "shape"), scene, error) ||
               cmg_fail_at(error, "shape");
    if (json_array_size(list) == 0)
        return cmg_json_fail(
            list, "shapes", "a list of shapes; one with \"collide\": false touches nothing", error);
    if (json_array_size(list) > CMG_MAX_SHAPES)
        return cmg_fail(error, "it has %zu shapes, and a scene may have at most %d; use fewer",
                        json_array_size(list), CMG_MAX_SHAPES);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!cmg_read_shape(json_array_get(list, i), scene, error))
            return cmg_fail_at(error, "shapes[%zu]", i);
    return true;
}

static bool read_body(const json_t *object, cmg_scene_file *file, cmg_error *error) {
    static const char *const keys[] = {"name",   "shape",    "shapes", "pose",
                                       "source", "features", NULL};
    static const char *const levels[] = {"boundary", "shapes", "faces", NULL};
    static const cmg_features features[] = {CMG_FEATURES_BOUNDARY, CMG_FEATURES_SHAPES,
                                            CMG_FEATURES_FACES};
    if (!json_is_object(object))
        return cmg_json_fail(object, "it", "an object with a name and a shape", error);
    cmg_body body = cmg_default_body(NULL);
    int level = -1;
    if (!cmg_json_check_keys(object, keys, error) ||
        !cmg_json_string(object, "name", &body.name, error) ||
        !cmg_json_pose(object, "pose", &body.pose, error) ||
        !cmg_json_choice(object, "features", levels, &level, error))
        return false;
    body.fixed = cmg_json_get(object, "pose") != NULL;
    body.features = level < 0 ? CMG_FEATURES_AUTO : features[level];
    const json_t *source = cmg_json_get(object, "source");
    if (source && body.fixed)
        return cmg_fail(error, "it has both a fixed \"pose\" and a \"source\"; keep one, and move "
                               "a shape within its body with \"offset\"");
    if (!cmg_scene_add_body(file->scene, &body, error) || !read_shapes(object, file->scene, error))
        return false;
    file->has_sources |= source != NULL;
    return !source || cmg_read_source(source, &file->sources[file->scene->body_count - 1], error) ||
           cmg_fail_at(error, "source");
}

static bool fail_at_body(const json_t *list, size_t index, cmg_error *error) {
    const char *name = json_string_value(json_object_get(json_array_get(list, index), "name"));
    if (name)
        return cmg_fail_at(error, "bodies[%zu] (\"%.80s\")", index, name);
    return cmg_fail_at(error, "bodies[%zu]", index);
}

static bool read_bodies(const json_t *list, cmg_scene_file *file, cmg_error *error) {
    size_t count = json_array_size(list);
    if (count == 0)
        return cmg_json_fail(list, "bodies", "a list of bodies, each with a name and a shape",
                             error);
    if (count > CMG_MAX_BODIES)
        return cmg_fail(error, "it has %zu bodies, and a scene may have at most %d; split it",
                        count, CMG_MAX_BODIES);
    file->sources = cmg_allocate(count, sizeof *file->sources, error);
    if (!file->sources)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!read_body(json_array_get(list, i), file, error))
            return fail_at_body(list, i, error);
    for (size_t i = 0; file->has_sources && i < count; i++) {
        if (!file->scene->bodies[i].fixed && file->sources[i].form == CMG_SOURCE_NONE) {
            cmg_fail(error, "other bodies have a \"source\", but it has none; give it one, or a "
                            "fixed \"pose\"");
            return fail_at_body(list, i, error);
        }
    }
    return true;
}

static bool read_pair(const json_t *pair, cmg_scene *scene, cmg_error *error) {
    const char *a = json_string_value(json_array_get(pair, 0));
    const char *b = json_string_value(json_array_get(pair, 1));
    if (json_array_size(pair) != 2 || !a || !b)
        return cmg_json_fail(pair, "it", "two body names, as in [\"cube\", \"table\"]", error);
    return cmg_scene_add_pair(scene, a, b, error);
}

static bool read_pairs(const json_t *list, cmg_scene *scene, cmg_error *error) {
    if (!list)
        return true;
    if (!json_is_array(list))
        return cmg_json_fail(list, "pairs", "a list such as [[\"cube\", \"table\"]]", error);
    if (json_array_size(list) > CMG_MAX_TEMPLATES)
        return cmg_fail(error, "it has %zu pairs, and a catalog at most %d templates; list fewer",
                        json_array_size(list), CMG_MAX_TEMPLATES);
    scene->lists_pairs = true;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_pair(json_array_get(list, i), scene, error))
            return cmg_fail_at(error, "pairs[%zu]", i);
    return true;
}

static bool read_thresholds(const json_t *root, cmg_scene *scene, cmg_error *error) {
    if (!cmg_json_real(root, "epsilon_on", &scene->epsilon_on, error) ||
        !cmg_json_real(root, "epsilon_pen", &scene->epsilon_pen, error))
        return false;
    if (scene->epsilon_on <= 0)
        return cmg_json_fail(json_object_get(root, "epsilon_on"), "epsilon_on",
                             "a positive distance in metres", error);
    return scene->epsilon_pen >= 0 ||
           cmg_json_fail(json_object_get(root, "epsilon_pen"), "epsilon_pen",
                         "a depth in metres, 0 or more", error);
}

static bool read_scene(const json_t *root, cmg_scene_file *file, cmg_error *error) {
    static const char *const keys[] = {"bodies", "pairs", "epsilon_on", "epsilon_pen", NULL};
    if (!json_is_object(root))
        return cmg_json_fail(root, "the scene", "an object with the key \"bodies\"", error);
    file->scene = cmg_scene_new(error);
    return file->scene && cmg_json_check_keys(root, keys, error) &&
           read_bodies(json_object_get(root, "bodies"), file, error) &&
           read_pairs(cmg_json_get(root, "pairs"), file->scene, error) &&
           read_thresholds(root, file->scene, error);
}

bool cmg_scene_file_parse(const char *text, const char *place, cmg_scene_file *file,
                          cmg_error *error) {
    *file = (cmg_scene_file){0};
    if (strlen(text) > CMG_MAX_SCENE_BYTES)
        return cmg_fail(error, "%s is larger than the limit of %s bytes; use fewer vertices", place,
                        cmg_count_text(CMG_MAX_SCENE_BYTES).text);
    json_t *root = cmg_json_parse(text, place, error);
    if (!root)
        return false;
    bool ok = read_scene(root, file, error) || cmg_fail_at(error, "%s", place);
    json_decref(root);
    if (!ok)
        cmg_scene_file_free(file);
    return ok;
}

void cmg_scene_file_free(cmg_scene_file *file) {
    for (int i = 0; file->scene && file->sources && i < file->scene->body_count; i++) {
        free(file->sources[i].dataset);
        free(file->sources[i].orientation);
    }
    free(file->sources);
    cmg_scene_free(file->scene);
    *file = (cmg_scene_file){0};
}

const char *cmg_step_scene_text(void) {
    return "{\n"
           "  \"bodies\": [\n"
           "    {\"name\": \"M\", \"shape\": {\"type\": \"sphere\", \"radius\": 0.015625}},\n"
           "    {\"name\": \"B\",\n"
           "     \"shape\": {\"type\": \"box\", \"half_extents\": [0.0625, 0.0625, 0.0625]}},\n"
           "    {\"name\": \"L\", \"shape\": {\"type\": \"rectangle\", \"half_extents\": [1, 1]},\n"
           "     \"pose\": [-1, 0, 0, 1, 0, 0, 0]},\n"
           "    {\"name\": \"S\",\n"
           "     \"shape\": {\"type\": \"rectangle\", \"half_extents\": [0.015625, 1]},\n"
           "     \"pose\": [0, 0, 0.015625, 0.7071067811865476, 0, -0.7071067811865476, 0]},\n"
           "    {\"name\": \"P\", \"shape\": {\"type\": \"rectangle\", \"half_extents\": [1, 1]},\n"
           "     \"pose\": [1, 0, 0.03125, 1, 0, 0, 0]}\n"
           "  ],\n"
           "  \"pairs\": [[\"M\", \"B\"], [\"B\", \"L\"], [\"B\", \"S\"], [\"B\", \"P\"]],\n"
           "  \"epsilon_on\": 0.001,\n"
           "  \"epsilon_pen\": 0.01\n"
           "}\n";
}
