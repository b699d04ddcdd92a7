/* The built-in scene: a disk pushes a box along a floor, up a riser and onto a platform. */
#include "core/scene.h"

#define HALF_ROOT_TWO 0.7071067811865476

static const struct {
    const char *name;
    cmg_shape_type type;
    double size[3];
    cmg_pose pose;
} BODIES[] = {
    {"M", CMG_SPHERE, {0.015625}, {{0}, {1}}},
    {"B", CMG_BOX, {0.0625, 0.0625, 0.0625}, {{0}, {1}}},
    {"L", CMG_RECTANGLE, {1, 1}, {{-1, 0, 0}, {1}}},
    {"S", CMG_RECTANGLE, {0.015625, 1}, {{0, 0, 0.015625}, {HALF_ROOT_TWO, 0, -HALF_ROOT_TWO, 0}}},
    {"P", CMG_RECTANGLE, {1, 1}, {{1, 0, 0.03125}, {1}}},
};

static const cmg_body_pair PAIRS[] = {{0, 1}, {1, 2}, {1, 3}, {1, 4}};

cmg_scene *cmg_scene_step(cmg_error *error) {
    cmg_scene *scene = cmg_scene_new(error);
    bool ok = scene != NULL;
    for (size_t i = 0; ok && i < sizeof BODIES / sizeof *BODIES; i++) {
        cmg_body body = cmg_default_body(BODIES[i].name);
        body.fixed = BODIES[i].type == CMG_RECTANGLE;
        body.pose = BODIES[i].pose;
        cmg_shape shape = cmg_default_shape(BODIES[i].type);
        if (shape.type == CMG_SPHERE)
            shape.radius = BODIES[i].size[0];
        for (int axis = 0; shape.type != CMG_SPHERE && axis < 3; axis++)
            shape.half_extents[axis] = BODIES[i].size[axis];
        ok = cmg_scene_add_body(scene, &body, error) && cmg_scene_add_shape(scene, &shape, error);
    }
    for (size_t i = 0; ok && i < sizeof PAIRS / sizeof *PAIRS; i++)
        ok = cmg_scene_add_pair_of(scene, PAIRS[i].a, PAIRS[i].b, error);
    if (!ok) {
        cmg_scene_free(scene);
        return NULL;
    }
    scene->epsilon_pen = 0.01;
    return scene;
}
