#include <stdio.h>
#include <stdlib.h>

#include "io/scene/json/body_parts.h"

#define SHARED_KEYS "type", "name", "offset", "cutoff", "group", "world", "collide", NULL

/* Height fields come only from MJCF. */
enum { JSON_TYPE_COUNT = CMG_HEIGHT_FIELD };

static const char *const KEYS[JSON_TYPE_COUNT][10] = {
    [CMG_SPHERE] = {"radius", SHARED_KEYS},
    [CMG_BOX] = {"half_extents", SHARED_KEYS},
    [CMG_RECTANGLE] = {"half_extents", SHARED_KEYS},
    [CMG_PLANE] = {SHARED_KEYS},
    [CMG_CAPSULE] = {"radius", "half_length", SHARED_KEYS},
    [CMG_CYLINDER] = {"radius", "half_length", SHARED_KEYS},
    [CMG_CONVEX] = {"vertices", SHARED_KEYS},
    [CMG_ELLIPSOID] = {"half_extents", SHARED_KEYS},
};

static bool read_type(const json_t *object, int *type, cmg_error *error) {
    static const char *const any_key[] = {"radius", "half_extents", "half_length", "vertices",
                                          SHARED_KEYS};
    if (!cmg_json_get(object, "type"))
        return cmg_json_check_keys(object, any_key, error) &&
               cmg_json_fail(
                   json_object_get(object, "type"), "type",
                   "sphere, box, rectangle, plane, capsule, cylinder, ellipsoid or convex", error);
    const char *names[JSON_TYPE_COUNT + 1] = {0};
    for (int i = 0; i < JSON_TYPE_COUNT; i++)
        names[i] = cmg_shape_type_name((cmg_shape_type)i);
    return cmg_json_choice(object, "type", names, type, error) &&
           cmg_json_check_keys(object, KEYS[*type], error);
}

static bool read_vertices(const json_t *list, cmg_shape *shape, cmg_error *error) {
    size_t count = json_array_size(list);
    if (count == 0)
        return cmg_json_fail(list, "vertices", "a list of [x, y, z] points", error);
    if (count > CMG_MAX_HULL_VERTICES)
        return cmg_fail(error, "a convex shape has %zu vertices; give it at most %d", count,
                        CMG_MAX_HULL_VERTICES);
    double *vertices = cmg_allocate(count, sizeof(double[3]), error);
    shape->vertices = vertices;
    shape->vertex_count = (int)count;
    bool ok = vertices != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        char what[32];
        snprintf(what, sizeof what, "vertices[%zu]", i);
        ok = cmg_json_numbers(json_array_get(list, i), what, 3, &vertices[3 * i], error);
    }
    return ok;
}

static bool read_episode_values(const json_t *object, cmg_assembly *assembly, int count,
                                double *values, cmg_error *error) {
    static const char *const keys[] = {"dataset", "attribute", NULL};
    const cmg_scene_request *request = assembly->request;
    const char *attribute = NULL;
    if (!cmg_json_check_keys(object, keys, error) ||
        !cmg_json_string(object, "attribute", &attribute, error))
        return false;
    if (!attribute == !cmg_json_get(object, "dataset"))
        return cmg_fail(error, "it has %s of \"dataset\" and \"attribute\"; give one",
                        attribute ? "both" : "neither");
    if (!request->episode_values)
        return cmg_fail(error, "it is read from an episode, and here there is none; give numbers");
    assembly->survey->uses_episode = true;
    char *dataset = NULL;
    bool ok = (attribute || cmg_read_path(object, "dataset", &dataset, error)) &&
              request->episode_values(request->episode, dataset, attribute, values, count, error);
    free(dataset);
    return ok;
}

/* Numbers, of which the episode may give all or some. */
static bool read_values(const json_t *object, const char *key, cmg_assembly *assembly, int count,
                        double *values, cmg_error *error) {
    const json_t *value = json_object_get(object, key);
    if (json_is_object(value))
        return read_episode_values(value, assembly, count, values, error) ||
               cmg_fail_at(error, "%s", key);
    if (count == 1 || json_array_size(value) != (size_t)count)
        return cmg_json_numbers(value, key, count, values, error);
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        const json_t *item = json_array_get(value, (size_t)i);
        char what[32];
        snprintf(what, sizeof what, "%s[%d]", key, i);
        ok = json_is_object(item) ? read_episode_values(item, assembly, 1, &values[i], error) ||
                                        cmg_fail_at(error, "%s", what)
                                  : cmg_json_numbers(item, what, 1, &values[i], error);
    }
    return ok;
}

static bool read_sizes(const json_t *object, cmg_assembly *assembly, cmg_shape *shape,
                       cmg_error *error) {
    switch (shape->type) {
    case CMG_SPHERE:
        return read_values(object, "radius", assembly, 1, &shape->radius, error);
    case CMG_BOX:
    case CMG_ELLIPSOID:
        return read_values(object, "half_extents", assembly, 3, shape->half_extents, error);
    case CMG_RECTANGLE:
        return read_values(object, "half_extents", assembly, 2, shape->half_extents, error);
    case CMG_CAPSULE:
    case CMG_CYLINDER:
        return read_values(object, "radius", assembly, 1, &shape->radius, error) &&
               read_values(object, "half_length", assembly, 1, &shape->half_length, error);
    case CMG_CONVEX:
        return read_vertices(json_object_get(object, "vertices"), shape, error);
    default:
        return true;
    }
}

static bool read_offset(const json_t *object, cmg_assembly *assembly, cmg_pose *offset,
                        cmg_error *error) {
    const json_t *value = cmg_json_get(object, "offset");
    if (!json_is_object(value) && json_array_size(value) != 7)
        return cmg_json_pose(object, "offset", offset, error);
    double v[7] = {0};
    bool ok = read_values(object, "offset", assembly, 7, v, error);
    *offset = (cmg_pose){{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}};
    return ok;
}

bool cmg_read_shape(const json_t *object, cmg_assembly *assembly, cmg_error *error) {
    if (!json_is_object(object))
        return cmg_json_fail(object, "it",
                             "an object such as {\"type\": \"sphere\", \"radius\": 0.02}", error);
    int type = 0;
    if (!read_type(object, &type, error))
        return false;
    cmg_shape shape = cmg_default_shape((cmg_shape_type)type);
    shape.has_cutoff = cmg_json_get(object, "cutoff") != NULL;
    bool ok = read_sizes(object, assembly, &shape, error) &&
              cmg_json_string(object, "name", &shape.name, error) &&
              read_offset(object, assembly, &shape.offset, error) &&
              cmg_json_real(object, "cutoff", &shape.cutoff, error) &&
              cmg_json_integer(object, "group", &shape.group, error) &&
              cmg_json_integer(object, "world", &shape.world, error) &&
              cmg_json_bool(object, "collide", &shape.collide, error) &&
              cmg_scene_add_shape(assembly->loaded->scene, &shape, error);
    free((void *)shape.vertices);
    return ok;
}
