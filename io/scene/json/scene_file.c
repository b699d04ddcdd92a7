#include "io/scene/json/scene_file.h"

#include <stdlib.h>
#include <string.h>

#include "io/scene/json/body_parts.h"

enum { MOST_ROBOTS = 256 };

static bool read_shapes(const json_t *body, cmg_assembly *assembly, cmg_error *error) {
    const json_t *list = cmg_json_get(body, "shapes");
    if (list && cmg_json_get(body, "shape"))
        return cmg_fail(error, "it has both \"shape\" and \"shapes\"; keep one");
    if (!list)
        return cmg_read_shape(json_object_get(body, "shape"), assembly, error) ||
               cmg_fail_at(error, "shape");
    if (json_array_size(list) == 0)
        return cmg_json_fail(
            list, "shapes", "a list of shapes; one with \"collide\": false touches nothing", error);
    if (json_array_size(list) > CMG_MAX_SHAPES)
        return cmg_fail(error, "it has %zu shapes, and a scene may have at most %d; use fewer",
                        json_array_size(list), CMG_MAX_SHAPES);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!cmg_read_shape(json_array_get(list, i), assembly, error))
            return cmg_fail_at(error, "shapes[%zu]", i);
    return true;
}

static bool bind_body(const json_t *source, cmg_assembly *assembly, cmg_error *error) {
    cmg_binding binding = {.kind = CMG_BINDING_BODY,
                           .body = assembly->loaded->scene->body_count - 1};
    if (cmg_read_source(source, &binding.source, error))
        return cmg_add_binding(assembly, &binding, error);
    cmg_binding_free(&binding);
    return cmg_fail_at(error, "source");
}

static bool read_body(const json_t *object, cmg_assembly *assembly, cmg_error *error) {
    static const char *const keys[] = {"name",   "shape",    "shapes", "pose",
                                       "source", "features", "loose",  NULL};
    static const char *const levels[] = {"boundary", "shapes", "faces", NULL};
    static const cmg_features features[] = {CMG_FEATURES_BOUNDARY, CMG_FEATURES_SHAPES,
                                            CMG_FEATURES_FACES};
    if (!json_is_object(object))
        return cmg_json_fail(object, "it", "an object with a name and a shape", error);
    cmg_body body = cmg_default_body(NULL);
    body.loose = true;
    int level = -1;
    if (!cmg_json_check_keys(object, keys, error) ||
        !cmg_json_string(object, "name", &body.name, error) ||
        !cmg_json_pose(object, "pose", &body.pose, error) ||
        !cmg_json_choice(object, "features", levels, &level, error) ||
        !cmg_json_bool(object, "loose", &body.loose, error))
        return false;
    body.fixed = cmg_json_get(object, "pose") != NULL;
    body.loose &= !body.fixed;
    body.features = level < 0 ? CMG_FEATURES_AUTO : features[level];
    const json_t *source = cmg_json_get(object, "source");
    if (source && body.fixed)
        return cmg_fail(error, "it has both a fixed \"pose\" and a \"source\"; keep one, and move "
                               "a shape within its body with \"offset\"");
    return cmg_scene_add_body(assembly->loaded->scene, &body, error) &&
           read_shapes(object, assembly, error) && (!source || bind_body(source, assembly, error));
}

static bool fail_at_body(const json_t *list, size_t index, cmg_error *error) {
    const char *name = json_string_value(json_object_get(json_array_get(list, index), "name"));
    if (name)
        return cmg_fail_at(error, "bodies[%zu] (\"%.80s\")", index, name);
    return cmg_fail_at(error, "bodies[%zu]", index);
}

static bool read_bodies(const json_t *list, cmg_assembly *assembly, cmg_error *error) {
    size_t count = json_array_size(list);
    if (count == 0)
        return cmg_json_fail(list, "bodies", "a list of bodies, each with a name and a shape",
                             error);
    if (count > CMG_MAX_BODIES)
        return cmg_fail(error, "it has %zu bodies, and a scene may have at most %d; split it",
                        count, CMG_MAX_BODIES);
    for (size_t i = 0; i < count; i++)
        if (!read_body(json_array_get(list, i), assembly, error))
            return fail_at_body(list, i, error);
    for (size_t i = 0; assembly->loaded->binding_count > 0 && i < count; i++) {
        const json_t *body = json_array_get(list, i);
        if (!cmg_json_get(body, "pose") && !cmg_json_get(body, "source")) {
            cmg_fail(error, "other bodies have a \"source\", but it has none; give it one, or a "
                            "fixed \"pose\"");
            return fail_at_body(list, i, error);
        }
    }
    return true;
}

/* Whether a model has such a body, none of whose shapes can be labelled. */
static bool is_left_out(const cmg_assembly *assembly, const char *name) {
    const cmg_scene_survey *survey = assembly->survey;
    size_t length = strlen(name);
    for (size_t i = 0; i < survey->missing_count; i++)
        if (strncmp(survey->missing[i].line, name, length) == 0 &&
            survey->missing[i].line[length] == ':')
            return cmg_scene_find_body(assembly->loaded->scene, name) < 0;
    return false;
}

static bool read_pair(const json_t *pair, cmg_assembly *assembly, cmg_error *error) {
    const char *a = json_string_value(json_array_get(pair, 0));
    const char *b = json_string_value(json_array_get(pair, 1));
    if (json_array_size(pair) != 2 || !a || !b)
        return cmg_json_fail(pair, "it", "two body names, as in [\"cube\", \"table\"]", error);
    return is_left_out(assembly, a) || is_left_out(assembly, b) ||
           cmg_scene_add_pair(assembly->loaded->scene, a, b, error);
}

static bool read_pairs(const json_t *list, cmg_assembly *assembly, cmg_error *error) {
    if (!list)
        return true;
    if (!json_is_array(list))
        return cmg_json_fail(list, "pairs", "a list such as [[\"cube\", \"table\"]]", error);
    if (json_array_size(list) > CMG_MAX_TEMPLATES)
        return cmg_fail(error, "it has %zu pairs, and a catalog at most %d templates; list fewer",
                        json_array_size(list), CMG_MAX_TEMPLATES);
    assembly->loaded->scene->lists_pairs = true;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_pair(json_array_get(list, i), assembly, error))
            return cmg_fail_at(error, "pairs[%zu]", i);
    return true;
}

static bool read_thresholds(const json_t *root, cmg_scene *scene, cmg_error *error) {
    if (!cmg_json_real(root, "epsilon_on", &scene->epsilon_on, error) ||
        !cmg_json_real(root, "epsilon_pen", &scene->epsilon_pen, error))
        return false;
    if (scene->epsilon_on < 0)
        return cmg_json_fail(json_object_get(root, "epsilon_on"), "epsilon_on",
                             "a distance in metres, 0 or more", error);
    return scene->epsilon_pen >= 0 ||
           cmg_json_fail(json_object_get(root, "epsilon_pen"), "epsilon_pen",
                         "a depth in metres, 0 or more", error);
}

static bool read_robots(const json_t *list, cmg_assembly *assembly, cmg_error *error) {
    const cmg_scene_request *request = assembly->request;
    size_t count = json_array_size(list);
    if (list && !json_is_array(list))
        return cmg_json_fail(list, "robots", "a list of robots, each with a model and its joints",
                             error);
    if (count > MOST_ROBOTS)
        return cmg_fail(error, "it has %zu robots, and a scene may have at most %d; split it",
                        count, MOST_ROBOTS);
    if (request->robot && count != 1)
        return cmg_fail(
            error,
            "%s stands in for the model of a scene's only robot, and this scene has %zu; "
            "name each model in \"robots\"",
            request->option_names.robot, count);
    for (size_t i = 0; i < count; i++)
        if (!cmg_read_robot(json_array_get(list, i), assembly, error))
            return cmg_fail_at(error, "robots[%zu]", i);
    return true;
}

static bool read_scene(const json_t *root, cmg_assembly *assembly, cmg_error *error) {
    static const char *const keys[] = {"bodies",      "robots", "pairs", "epsilon_on",
                                       "epsilon_pen", "note",   NULL};
    if (!json_is_object(root))
        return cmg_json_fail(root, "the scene", "an object with the key \"bodies\"", error);
    const json_t *robots = cmg_json_get(root, "robots"), *bodies = cmg_json_get(root, "bodies");
    bool has_robots = json_array_size(robots) > 0;
    bool only_robots =
        has_robots && (!bodies || (json_is_array(bodies) && !json_array_size(bodies)));
    const char *note = NULL;
    return cmg_json_check_keys(root, keys, error) && cmg_json_string(root, "note", &note, error) &&
           read_robots(robots, assembly, error) &&
           (only_robots || read_bodies(json_object_get(root, "bodies"), assembly, error)) &&
           ((has_robots && assembly->survey_only) ||
            read_pairs(cmg_json_get(root, "pairs"), assembly, error)) &&
           read_thresholds(root, assembly->loaded->scene, error);
}

bool cmg_json_scene_add(cmg_assembly *assembly, cmg_error *error) {
    const char *text = assembly->request->text, *place = assembly->request->place;
    if (strlen(text) > CMG_MAX_SCENE_BYTES)
        return cmg_fail(error, "%s is larger than the limit of %s bytes; use fewer vertices", place,
                        cmg_count_text(CMG_MAX_SCENE_BYTES).text);
    cmg_digest_add_text(&assembly->survey->outline, text);
    json_t *root = cmg_json_parse(text, place, error);
    bool ok = root && (read_scene(root, assembly, error) || cmg_fail_at(error, "%s", place));
    json_decref(root);
    return ok;
}
