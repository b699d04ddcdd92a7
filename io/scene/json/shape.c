#include <stdio.h>
#include <stdlib.h>

#include "io/scene/json/body_parts.h"

#define SHARED_KEYS "type", "name", "offset", "cutoff", "group", "world", "collide", NULL

static const char *const KEYS[CMG_SHAPE_TYPE_COUNT][10] = {
    [CMG_SPHERE] = {"radius", SHARED_KEYS},
    [CMG_BOX] = {"half_extents", SHARED_KEYS},
    [CMG_RECTANGLE] = {"half_extents", SHARED_KEYS},
    [CMG_PLANE] = {SHARED_KEYS},
    [CMG_CAPSULE] = {"radius", "half_length", SHARED_KEYS},
    [CMG_CYLINDER] = {"radius", "half_length", SHARED_KEYS},
    [CMG_CONVEX] = {"vertices", SHARED_KEYS},
};

static bool read_type(const json_t *object, int *type, cmg_error *error) {
    static const char *const any_key[] = {"radius", "half_extents", "half_length", "vertices",
                                          SHARED_KEYS};
    if (!cmg_json_get(object, "type"))
        return cmg_json_check_keys(object, any_key, error) &&
               cmg_json_fail(json_object_get(object, "type"), "type",
                             "sphere, box, rectangle, plane, capsule, cylinder or convex", error);
    const char *names[CMG_SHAPE_TYPE_COUNT + 1] = {0};
    for (int i = 0; i < CMG_SHAPE_TYPE_COUNT; i++)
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

static bool read_size(const json_t *object, const char *key, int count, double *values,
                      cmg_error *error) {
    return cmg_json_numbers(json_object_get(object, key), key, count, values, error);
}

static bool read_sizes(const json_t *object, cmg_shape *shape, cmg_error *error) {
    switch (shape->type) {
    case CMG_SPHERE:
        return read_size(object, "radius", 1, &shape->radius, error);
    case CMG_BOX:
        return read_size(object, "half_extents", 3, shape->half_extents, error);
    case CMG_RECTANGLE:
        return read_size(object, "half_extents", 2, shape->half_extents, error);
    case CMG_CAPSULE:
    case CMG_CYLINDER:
        return read_size(object, "radius", 1, &shape->radius, error) &&
               read_size(object, "half_length", 1, &shape->half_length, error);
    case CMG_CONVEX:
        return read_vertices(json_object_get(object, "vertices"), shape, error);
    default:
        return true;
    }
}

bool cmg_read_shape(const json_t *object, cmg_scene *scene, cmg_error *error) {
    if (!json_is_object(object))
        return cmg_json_fail(object, "it",
                             "an object such as {\"type\": \"sphere\", \"radius\": 0.02}", error);
    int type = 0;
    if (!read_type(object, &type, error))
        return false;
    cmg_shape shape = cmg_default_shape((cmg_shape_type)type);
    shape.has_cutoff = cmg_json_get(object, "cutoff") != NULL;
    bool ok = read_sizes(object, &shape, error) &&
              cmg_json_string(object, "name", &shape.name, error) &&
              cmg_json_pose(object, "offset", &shape.offset, error) &&
              cmg_json_real(object, "cutoff", &shape.cutoff, error) &&
              cmg_json_integer(object, "group", &shape.group, error) &&
              cmg_json_integer(object, "world", &shape.world, error) &&
              cmg_json_bool(object, "collide", &shape.collide, error) &&
              cmg_scene_add_shape(scene, &shape, error);
    free((void *)shape.vertices);
    return ok;
}
