#include "core/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/convex/convex.h"
#include "core/pose.h"
#include "core/text.h"

/* Far above real use, and low enough that products of lengths stay finite in float32. */
static const double LONGEST = 1e6;

const char *cmg_shape_type_name(cmg_shape_type type) {
    static const char *const names[] = {"sphere",   "box",    "rectangle", "plane",       "capsule",
                                        "cylinder", "convex", "ellipsoid", "height_field"};
    return names[type];
}

cmg_shape cmg_default_shape(cmg_shape_type type) {
    return (cmg_shape){.type = type,
                       .offset = CMG_IDENTITY_POSE,
                       .group = 1,
                       .world = -1,
                       .collide = true,
                       .contype = 1,
                       .conaffinity = 1};
}

cmg_body cmg_default_body(const char *name) {
    return (cmg_body){.name = name, .pose = CMG_IDENTITY_POSE};
}

cmg_scene *cmg_scene_new(cmg_error *error) {
    cmg_scene *scene = cmg_allocate(1, sizeof *scene, error);
    if (!scene)
        return NULL;
    if (!cmg_reserve(&scene->first_shape, &scene->first_shape_capacity, 1, sizeof(int), error) ||
        !cmg_formations_init(&scene->name_keys, 64, error) ||
        !cmg_formations_init(&scene->marks, 64, error)) {
        cmg_scene_free(scene);
        return NULL;
    }
    scene->first_shape[0] = 0;
    scene->epsilon_on = 0.001;
    scene->epsilon_pen = INFINITY;
    return scene;
}

void cmg_scene_free(cmg_scene *scene) {
    if (!scene)
        return;
    for (int i = 0; i < scene->body_count; i++) {
        free((void *)scene->bodies[i].name);
        free((void *)scene->bodies[i].hand);
        free((void *)scene->bodies[i].object);
    }
    for (int i = 0; i < scene->shape_count; i++) {
        free((void *)scene->shapes[i].name);
        free((void *)scene->shapes[i].vertices);
        free((void *)scene->shapes[i].heights);
        cmg_hull_free(scene->shapes[i].hull);
    }
    free(scene->bodies);
    free(scene->first_shape);
    free(scene->shapes);
    free(scene->pairs);
    cmg_formations_free(&scene->name_keys);
    cmg_formations_free(&scene->marks);
    free(scene);
}

static char *make_name(const char *name, const char *kind, int index, cmg_error *error) {
    if (!name)
        return cmg_format(error, "%s%d", kind, index);
    if (!*name || strlen(name) > CMG_MAX_NAME_BYTES) {
        cmg_fail(error, "a %s's name has %zu bytes; give it 1 to %d", kind, strlen(name),
                 CMG_MAX_NAME_BYTES);
        return NULL;
    }
    return cmg_format(error, "%s", name);
}

static bool check_pose(cmg_pose *pose, const char *what, cmg_error *error) {
    return cmg_normalize_pose(pose) ||
           cmg_fail(error,
                    "%s is not a pose; give finite x y z qw qx qy qz, with a quaternion of norm 1",
                    what);
}

static bool check_size(double size, const char *what, cmg_error *error) {
    return (size > 0 && size <= LONGEST) ||
           cmg_fail(error, "%s is %g; give a positive, finite size in metres, at most %g", what,
                    size, LONGEST);
}

static bool check_coordinates(const double *values, size_t count, const char *what,
                              cmg_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) <= LONGEST))
            return cmg_fail(error, "%s holds %g; give finite coordinates in metres, within %g",
                            what, values[i], LONGEST);
    return true;
}

static bool check_vertices(const cmg_shape *shape, cmg_error *error) {
    if (!shape->vertices || shape->vertex_count < 1 || shape->vertex_count > CMG_MAX_HULL_VERTICES)
        return cmg_fail(error, "a convex shape has %d vertices; give it 1 to %d",
                        shape->vertex_count, CMG_MAX_HULL_VERTICES);
    return check_coordinates(shape->vertices, 3 * (size_t)shape->vertex_count, "vertices", error);
}

static bool check_heights(const cmg_shape *shape, cmg_error *error) {
    int64_t count = (int64_t)shape->height_rows * shape->height_columns;
    if (!shape->heights || shape->height_rows < 2 || shape->height_columns < 2 ||
        count > CMG_MAX_HEIGHTS)
        return cmg_fail(error,
                        "a height field has %d by %d heights; give it at least 2 by 2, and at "
                        "most %d in all",
                        shape->height_rows, shape->height_columns, CMG_MAX_HEIGHTS);
    if (!check_coordinates(shape->heights, (size_t)count, "heights", error) ||
        !check_coordinates(&shape->base, 1, "base", error))
        return false;
    for (int64_t i = 0; i < count; i++)
        if (shape->heights[i] < -shape->base)
            return cmg_fail(error, "the height %g is below the field's base; make that deeper",
                            shape->heights[i]);
    return true;
}

static bool check_sizes(const cmg_shape *shape, cmg_error *error) {
    const double *half = shape->half_extents;
    switch (shape->type) {
    case CMG_SPHERE:
        return check_size(shape->radius, "radius", error);
    case CMG_HEIGHT_FIELD:
        return check_size(half[0], "half_extents[0]", error) &&
               check_size(half[1], "half_extents[1]", error) && check_heights(shape, error);
    case CMG_BOX:
    case CMG_ELLIPSOID:
    case CMG_RECTANGLE:
        return check_size(half[0], "half_extents[0]", error) &&
               check_size(half[1], "half_extents[1]", error) &&
               (shape->type == CMG_RECTANGLE || check_size(half[2], "half_extents[2]", error));
    case CMG_PLANE:
        return true;
    case CMG_CAPSULE:
    case CMG_CYLINDER:
        return check_size(shape->radius, "radius", error) &&
               check_size(shape->half_length, "half_length", error);
    case CMG_CONVEX:
        return check_vertices(shape, error);
    default:
        return cmg_fail(error, "%d is not a shape type; use a cmg_shape_type", (int)shape->type);
    }
}

static bool check_shape(cmg_shape *shape, cmg_error *error) {
    if (shape->has_cutoff && !(shape->cutoff >= 0 && shape->cutoff <= LONGEST))
        return cmg_fail(error, "cutoff is %g; give a distance in metres from 0 to %g",
                        shape->cutoff, LONGEST);
    if (shape->world < -1)
        return cmg_fail(error, "world is %d; give 0 or more, or -1 for a shape in every world",
                        shape->world);
    return check_sizes(shape, error) && check_pose(&shape->offset, "offset", error) &&
           check_coordinates(shape->offset.position, 3, "offset", error);
}

/* The scope of a body's name is 0, and that of a shape's is its body's index plus 1. */
static uint64_t name_key(int scope, const char *name) {
    uint64_t key = cmg_mix((uint64_t)scope + 1);
    for (; *name; name++)
        key = (key ^ (unsigned char)*name) * 0x100000001b3U;
    return key;
}

static bool may_be_taken(const cmg_scene *scene, int scope, const char *name) {
    return cmg_formations_find(&scene->name_keys, &(uint64_t){name_key(scope, name)}) >= 0;
}

static bool take_name(cmg_scene *scene, int scope, const char *name, cmg_error *error) {
    return name &&
           cmg_formations_add(&scene->name_keys, &(uint64_t){name_key(scope, name)}, 1, error) >= 0;
}

/* Points `values` at a copy of what it points at, or at nothing if the count is 0. */
static bool own_values(const double **values, size_t count, cmg_error *error) {
    double *copy = count ? cmg_allocate(count, sizeof *copy, error) : NULL;
    if (copy)
        memcpy(copy, *values, count * sizeof *copy);
    *values = copy;
    return copy || !count;
}

static bool replace_name(const char **slot, const char *name, cmg_error *error) {
    char *copy = name ? cmg_format(error, "%s", name) : NULL;
    if (name && !copy)
        return false;
    free((void *)*slot);
    *slot = copy;
    return true;
}

bool cmg_scene_set_roles(cmg_scene *scene, int body, const char *hand, const char *object,
                         cmg_error *error) {
    return replace_name(&scene->bodies[body].hand, hand, error) &&
           replace_name(&scene->bodies[body].object, object, error);
}

/* The append functions copy what is already checked, and take over `name`. */
static bool append_body(cmg_scene *scene, cmg_body body, char *name, cmg_error *error) {
    size_t count = (size_t)scene->body_count + 1;
    if (!take_name(scene, 0, name, error) ||
        !cmg_reserve(&scene->bodies, &scene->body_capacity, count, sizeof body, error) ||
        !cmg_reserve(&scene->first_shape, &scene->first_shape_capacity, count + 1, sizeof(int),
                     error)) {
        free(name);
        return false;
    }
    const char *hand = body.hand, *object = body.object;
    body.name = name;
    body.hand = body.object = NULL;
    scene->bodies[scene->body_count++] = body;
    scene->first_shape[scene->body_count] = scene->shape_count;
    return cmg_scene_set_roles(scene, scene->body_count - 1, hand, object, error);
}

static bool append_shape(cmg_scene *scene, cmg_shape shape, char *name, cmg_error *error) {
    size_t count = (size_t)scene->shape_count + 1;
    if (shape.type != CMG_CONVEX)
        shape.vertex_count = 0;
    if (shape.type != CMG_HEIGHT_FIELD)
        shape.height_rows = shape.height_columns = 0;
    /* One of the two is empty, so a failure leaves no copy behind. */
    if (!take_name(scene, scene->body_count, name, error) ||
        !cmg_reserve(&scene->shapes, &scene->shape_capacity, count, sizeof shape, error) ||
        !own_values(&shape.vertices, 3 * (size_t)shape.vertex_count, error) ||
        !own_values(&shape.heights, (size_t)shape.height_rows * (size_t)shape.height_columns,
                    error)) {
        free(name);
        return false;
    }
    shape.name = name;
    shape.hull = shape.hull ? cmg_hull_share(shape.hull) : NULL;
    scene->shapes[scene->shape_count++] = shape;
    scene->first_shape[scene->body_count] = scene->shape_count;
    return true;
}

int cmg_scene_find_body(const cmg_scene *scene, const char *name) {
    for (int i = 0; i < scene->body_count; i++)
        if (strcmp(scene->bodies[i].name, name) == 0)
            return i;
    return -1;
}

bool cmg_scene_add_body(cmg_scene *scene, const cmg_body *body, cmg_error *error) {
    if (scene->body_count == CMG_MAX_BODIES)
        return cmg_fail(error, "a scene may have at most %d bodies; split it into several",
                        CMG_MAX_BODIES);
    cmg_body copy = *body;
    if (!copy.fixed)
        copy.pose = CMG_IDENTITY_POSE;
    if (!check_pose(&copy.pose, "pose", error))
        return false;
    char *name = make_name(body->name, "body", scene->body_count, error);
    if (name && may_be_taken(scene, 0, name) && cmg_scene_find_body(scene, name) >= 0) {
        cmg_fail(error, "two bodies are named \"%s\"; give each its own name", name);
        free(name);
        return false;
    }
    return append_body(scene, copy, name, error);
}

bool cmg_scene_add_shape(cmg_scene *scene, const cmg_shape *shape, cmg_error *error) {
    if (scene->body_count == 0)
        return cmg_fail(error, "a shape needs a body; add one first");
    if (scene->shape_count == CMG_MAX_SHAPES)
        return cmg_fail(error, "a scene may have at most %d shapes; split it into several",
                        CMG_MAX_SHAPES);
    cmg_shape copy = *shape;
    if (!check_shape(&copy, error))
        return false;
    int first = scene->first_shape[scene->body_count - 1];
    char *name = make_name(shape->name, "shape", scene->shape_count - first, error);
    bool suspect = name && may_be_taken(scene, scene->body_count, name);
    for (int i = first; suspect && i < scene->shape_count; i++) {
        if (strcmp(scene->shapes[i].name, name) == 0) {
            cmg_fail(error, "two shapes of one body are named \"%s\"; give each its own name",
                     name);
            free(name);
            return false;
        }
    }
    return append_shape(scene, copy, name, error);
}

bool cmg_scene_add_pair_of(cmg_scene *scene, int a, int b, cmg_error *error) {
    if (a == b)
        return cmg_fail(error, "\"%s\" is paired with itself; a pair needs two bodies",
                        scene->bodies[a].name);
    if (scene->pair_count == CMG_MAX_TEMPLATES)
        return cmg_fail(error, "a scene may list at most %d pairs; list fewer, or none",
                        CMG_MAX_TEMPLATES);
    if (!cmg_reserve(&scene->pairs, &scene->pair_capacity, (size_t)scene->pair_count + 1,
                     sizeof *scene->pairs, error))
        return false;
    scene->pairs[scene->pair_count++] = (cmg_body_pair){a, b};
    scene->lists_pairs = true;
    return true;
}

static uint64_t mark_key(cmg_mark mark, int a, int b) {
    return (uint64_t)mark << 48 | (uint64_t)(a < b ? a : b) << 24 | (uint64_t)(a < b ? b : a);
}

static bool add_mark(cmg_scene *scene, cmg_mark mark, int a, int b, cmg_error *error) {
    return cmg_formations_add(&scene->marks, &(uint64_t){mark_key(mark, a, b)}, 1, error) >= 0;
}

bool cmg_scene_has_mark(const cmg_scene *scene, cmg_mark mark, int a, int b) {
    return scene->marks.count > 0 &&
           cmg_formations_find(&scene->marks, &(uint64_t){mark_key(mark, a, b)}) >= 0;
}

bool cmg_scene_exclude(cmg_scene *scene, int body_a, int body_b, cmg_error *error) {
    return add_mark(scene, CMG_EXCLUDED_BODIES, body_a, body_b, error);
}

static int body_of(const cmg_scene *scene, int shape) {
    int body = 0;
    while (scene->first_shape[body + 1] <= shape)
        body++;
    return body;
}

bool cmg_scene_join_shapes(cmg_scene *scene, int shape_a, int shape_b, cmg_error *error) {
    return add_mark(scene, CMG_JOINED_SHAPES, shape_a, shape_b, error) &&
           add_mark(scene, CMG_JOINED_BODIES, body_of(scene, shape_a), body_of(scene, shape_b),
                    error);
}

static bool fail_unknown_body(const cmg_scene *scene, const char *name, cmg_error *error) {
    if (scene->body_count == 0)
        return cmg_fail(error, "there is no body \"%s\"; add the bodies first", name);
    const char **names = cmg_allocate((size_t)scene->body_count, sizeof *names, error);
    if (!names)
        return false;
    for (int i = 0; i < scene->body_count; i++)
        names[i] = scene->bodies[i].name;
    cmg_fail(error, "there is no body \"%s\"; the nearest name is \"%s\"", name,
             names[cmg_nearest_name(name, names, (size_t)scene->body_count)]);
    free(names);
    return false;
}

bool cmg_scene_find_pair(const cmg_scene *scene, const char *body_a, const char *body_b,
                         cmg_body_pair *pair, cmg_error *error) {
    *pair = (cmg_body_pair){cmg_scene_find_body(scene, body_a), cmg_scene_find_body(scene, body_b)};
    return (pair->a >= 0 && pair->b >= 0) ||
           fail_unknown_body(scene, pair->a < 0 ? body_a : body_b, error);
}

bool cmg_scene_add_pair(cmg_scene *scene, const char *body_a, const char *body_b,
                        cmg_error *error) {
    cmg_body_pair pair;
    return cmg_scene_find_pair(scene, body_a, body_b, &pair, error) &&
           cmg_scene_add_pair_of(scene, pair.a, pair.b, error);
}

cmg_scene *cmg_scene_copy(const cmg_scene *scene, cmg_error *error) {
    cmg_scene *copy = cmg_scene_new(error);
    bool ok = copy != NULL;
    for (int body = 0; ok && body < scene->body_count; body++) {
        const cmg_body *original = &scene->bodies[body];
        ok = append_body(copy, *original, cmg_format(error, "%s", original->name), error);
        for (int i = scene->first_shape[body]; ok && i < scene->first_shape[body + 1]; i++)
            ok = append_shape(copy, scene->shapes[i],
                              cmg_format(error, "%s", scene->shapes[i].name), error);
    }
    for (int i = 0; ok && i < scene->pair_count; i++)
        ok = cmg_scene_add_pair_of(copy, scene->pairs[i].a, scene->pairs[i].b, error);
    if (!ok || !cmg_formations_add_entries(&copy->marks, scene->marks.entries,
                                           (size_t)scene->marks.count, error)) {
        cmg_scene_free(copy);
        return NULL;
    }
    copy->lists_pairs = scene->lists_pairs;
    copy->epsilon_on = scene->epsilon_on;
    copy->epsilon_pen = scene->epsilon_pen;
    return copy;
}
