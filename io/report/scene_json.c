#include "io/report/scene_json.h"

#include <math.h>
#include <stdlib.h>

#include "io/report/page.h"

/* A larger hull is drawn from its outermost vertices in so many directions, and a larger height
 * field from so many of its rows and columns. */
enum { MOST_VERTICES = 160, MOST_HEIGHTS = 65 };

static json_t *json_pose(const cmg_pose *pose) {
    const double *at = pose->position, *turn = pose->quaternion;
    if (isnan(at[0]))
        return json_null();
    return cmg_numbers_json((double[]){at[0], at[1], at[2], turn[0], turn[1], turn[2], turn[3]}, 7);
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
    double values[3 * MOST_VERTICES];
    for (int i = 0; i < shape->vertex_count && i < MOST_VERTICES; i++) {
        int vertex = all ? i : outermost_vertex(shape, i), at = 0;
        while (at < count && kept[at] != vertex)
            at++;
        if (at < count)
            continue;
        for (int axis = 0; axis < 3; axis++)
            values[3 * count + axis] = shape->vertices[3 * vertex + axis];
        kept[count++] = vertex;
    }
    return cmg_numbers_json(values, 3 * count);
}

static json_t *json_heights(const cmg_shape *shape) {
    int rows = shape->height_rows < MOST_HEIGHTS ? shape->height_rows : MOST_HEIGHTS;
    int columns = shape->height_columns < MOST_HEIGHTS ? shape->height_columns : MOST_HEIGHTS;
    json_t *grid = json_array();
    for (int i = 0; i < rows; i++) {
        long row = lround((double)i * (shape->height_rows - 1) / (rows - 1));
        double values[MOST_HEIGHTS];
        for (int j = 0; j < columns; j++)
            values[j] =
                shape->heights[row * shape->height_columns +
                               lround((double)j * (shape->height_columns - 1) / (columns - 1))];
        cmg_json_push(&grid, cmg_numbers_json(values, columns));
    }
    return grid;
}

static json_t *json_size(const cmg_shape *shape) {
    const double *half = shape->half_extents;
    switch (shape->type) {
    case CMG_BOX:
    case CMG_ELLIPSOID:
        return cmg_numbers_json(half, 3);
    case CMG_RECTANGLE:
    case CMG_HEIGHT_FIELD:
        return cmg_numbers_json((double[]){half[0], half[1], 0}, 3);
    case CMG_CONVEX:
        return json_vertices(shape);
    case CMG_PLANE:
        return json_array();
    default:
        return cmg_numbers_json(
            (double[]){shape->radius, shape->type == CMG_SPHERE ? 0 : shape->half_length}, 2);
    }
}

static bool has_hand(const cmg_scene *scene) {
    for (int i = 0; i < scene->body_count; i++)
        if (scene->bodies[i].hand)
            return true;
    return false;
}

/* A robot's recorder may give a table poses of its own, though nothing moves it. */
static bool is_scenery(const cmg_scene *scene, const cmg_body *body) {
    return body->fixed || (!body->loose && !body->weld && !body->hand && has_hand(scene));
}

static json_t *json_body(const cmg_scene *scene, int body) {
    const cmg_body *own = &scene->bodies[body];
    json_t *shapes = json_array();
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++) {
        const cmg_shape *shape = &scene->shapes[i];
        if (shape->collide)
            cmg_json_push(&shapes,
                          json_pack("{so ss so so so*}", "name", cmg_json_text(shape->name), "type",
                                    cmg_shape_type_name(shape->type), "size", json_size(shape),
                                    "offset", json_pose(&shape->offset), "heights",
                                    shape->type == CMG_HEIGHT_FIELD ? json_heights(shape) : NULL));
    }
    return json_pack("{so sb sb so}", "name", cmg_json_text(own->name), "fixed",
                     is_scenery(scene, own), "hand", own->hand != NULL, "shapes", shapes);
}

/* The table's entry for the item's text. A new one is `entry`, which this takes. */
static json_t *find_or_add(json_t *table, const json_t *item, json_t *entry) {
    char *text = json_dumps(item, JSON_COMPACT);
    json_t *found = text ? json_object_get(table, text) : NULL;
    if (text && !found && json_object_set(table, text, entry) == 0)
        found = entry;
    free(text);
    json_decref(entry);
    return found;
}

/* The scene's entry. `bodies` gets each body that the page lacks, and the number of any other. */
static json_t *find_scene(cmg_sent_scenes *sent, const cmg_scene *scene, json_t *poses,
                          json_t **bodies) {
    json_t *numbers = json_array();
    for (int i = 0; i < scene->body_count; i++) {
        size_t known = json_object_size(sent->bodies);
        json_t *body = json_body(scene, i);
        json_t *number = find_or_add(sent->bodies, body, json_integer((json_int_t)known));
        cmg_json_push(&numbers, json_incref(number));
        cmg_json_push(bodies, json_incref(json_object_size(sent->bodies) > known ? body : number));
        json_decref(body);
    }
    json_int_t next = (json_int_t)json_object_size(sent->scenes);
    json_t *entry = find_or_add(sent->scenes, numbers, json_pack("[IO]", next, poses));
    json_decref(numbers);
    return entry;
}

static json_t *json_changed_poses(const json_t *poses, const json_t *first) {
    json_t *changed = json_array();
    for (size_t i = 0; i < json_array_size(poses); i++) {
        json_t *pose = json_array_get(poses, i);
        cmg_json_push(&changed, json_equal(pose, json_array_get(first, i)) ? json_integer(0)
                                                                           : json_incref(pose));
    }
    return changed;
}

static bool add_scene(cmg_sent_scenes *sent, const cmg_posed_row *row, json_t *poses,
                      json_t *picture) {
    cmg_word episode = cmg_count_text(row->place.episode);
    json_t *entry = json_object_get(sent->episodes, episode.text), *bodies = json_array();
    bool ok = entry || ((entry = find_scene(sent, row->scene, poses, &bodies)) &&
                        json_object_set(sent->episodes, episode.text, entry) == 0);
    const json_t *first = json_array_get(entry, 1);
    bool is_new = first == poses;
    ok = ok && json_object_set(picture, "scene", is_new ? bodies : json_array_get(entry, 0)) == 0 &&
         json_object_set_new(picture, "poses",
                             is_new ? json_incref(poses) : json_changed_poses(poses, first)) == 0;
    json_decref(bodies);
    return ok;
}

bool cmg_add_scene_json(cmg_sent_scenes *sent, const cmg_posed_row *row, json_t *picture) {
    if (!sent->bodies)
        *sent = (cmg_sent_scenes){json_object(), json_object(), .episodes = json_object()};
    sent->bodies_before = json_object_size(sent->bodies);
    sent->scenes_before = json_object_size(sent->scenes);
    json_t *poses = json_array();
    for (int i = 0; i < row->scene->body_count; i++)
        cmg_json_push(&poses, json_pose(&row->poses[i]));
    bool ok = poses && add_scene(sent, row, poses, picture);
    json_decref(poses);
    return ok;
}

/* An object keeps its keys in the order of their arrival. */
static void keep_first(json_t *table, size_t count) {
    const char *key;
    json_t *value;
    void *next;
    size_t index = 0;
    json_object_foreach_safe(table, next, key, value) {
        if (index++ >= count)
            json_object_del(table, key);
    }
}

void cmg_unsend_scene(cmg_sent_scenes *sent) {
    keep_first(sent->bodies, sent->bodies_before);
    keep_first(sent->scenes, sent->scenes_before);
    json_object_clear(sent->episodes);
}

void cmg_sent_scenes_free(cmg_sent_scenes *sent) {
    json_decref(sent->bodies);
    json_decref(sent->scenes);
    json_decref(sent->episodes);
}
