/* A scene's shapes, for the page to draw. */
#include <math.h>

#include "io/report/page.h"

/* A larger hull is drawn from its outermost vertices in so many directions. */
enum { MOST_VERTICES = 160 };

json_t *cmg_pose_json(const cmg_pose *pose) {
    json_t *values = json_array();
    for (int i = 0; i < 7; i++)
        cmg_json_push(&values,
                      cmg_number_json(i < 3 ? pose->position[i] : pose->quaternion[i - 3]));
    return values;
}

/* The directions spiral evenly over the sphere, by the golden angle. */
static int outermost_vertex(const cmg_shape *shape, int direction) {
    double z = 1 - (2.0 * direction + 1) / MOST_VERTICES, across = sqrt(1 - z * z);
    double angle = direction * M_PI * (3 - sqrt(5));
    double x = across * cos(angle), y = across * sin(angle), reach = -INFINITY;
    int outermost = 0;
    for (int i = 0; i < shape->vertex_count; i++) {
        const double *vertex = shape->vertices + 3 * i;
        double along = x * vertex[0] + y * vertex[1] + z * vertex[2];
        if (along > reach) {
            reach = along;
            outermost = i;
        }
    }
    return outermost;
}

static json_t *json_vertices(const cmg_shape *shape) {
    bool all = shape->vertex_count <= MOST_VERTICES;
    int kept[MOST_VERTICES], count = 0;
    json_t *values = json_array();
    for (int i = 0; i < shape->vertex_count && i < MOST_VERTICES; i++) {
        int vertex = all ? i : outermost_vertex(shape, i), at = 0;
        while (at < count && kept[at] != vertex)
            at++;
        if (at < count)
            continue;
        kept[count++] = vertex;
        for (int axis = 0; axis < 3; axis++)
            cmg_json_push(&values,
                          cmg_number_json(round(shape->vertices[3 * vertex + axis] * 1e6) / 1e6));
    }
    return values;
}

static json_t *json_size(const cmg_shape *shape) {
    const double *half = shape->half_extents;
    switch (shape->type) {
    case CMG_BOX:
    case CMG_RECTANGLE:
        return json_pack("[fff]", half[0], half[1], shape->type == CMG_BOX ? half[2] : 0.0);
    case CMG_CONVEX:
        return json_vertices(shape);
    case CMG_PLANE:
        return json_array();
    default:
        return json_pack("[ff]", shape->radius,
                         shape->type == CMG_SPHERE ? 0.0 : shape->half_length);
    }
}

static json_t *json_shapes(const cmg_scene *scene, int body) {
    json_t *shapes = json_array();
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++) {
        const cmg_shape *shape = &scene->shapes[i];
        if (shape->collide)
            cmg_json_push(&shapes,
                          json_pack("{so ss so so}", "name", cmg_json_text(shape->name), "type",
                                    cmg_shape_type_name(shape->type), "size", json_size(shape),
                                    "offset", cmg_pose_json(&shape->offset)));
    }
    return shapes;
}

json_t *cmg_scene_json(const cmg_scene *scene, const cmg_strings *bodies) {
    json_t *list = json_array();
    for (size_t i = 0; i < bodies->count; i++) {
        int body = cmg_scene_find_body(scene, bodies->items[i]);
        cmg_json_push(&list, json_pack("{so sb so}", "name", cmg_json_text(bodies->items[i]),
                                       "fixed", body >= 0 && scene->bodies[body].fixed, "shapes",
                                       body < 0 ? json_array() : json_shapes(scene, body)));
    }
    return list;
}
