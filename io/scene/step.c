/* The built-in scene: a disk pushes a box along a floor, up a riser and onto a platform. */
#include "io/scene/step.h"

#include <math.h>
#include <string.h>

static const char STEP[] =
    "{\n"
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

const char *cmg_built_in_scene(const char *name) {
    return strcmp(name, "step") == 0 ? STEP : NULL;
}

bool cmg_moves_like_step(const cmg_scene *scene) {
    for (int i = 0; i < scene->body_count; i++)
        if (scene->bodies[i].fixed != (i >= 2))
            return false;
    return cmg_scene_find_body(scene, "M") == 0 && cmg_scene_find_body(scene, "B") == 1;
}

/* Box x, box z, the box's angle about +y, disk x, disk z. */
void cmg_step_poses(const double qpos[5], cmg_pose poses[2]) {
    poses[0] = (cmg_pose){{qpos[3], 0, qpos[4]}, {1, 0, 0, 0}};
    poses[1] = (cmg_pose){{qpos[0], 0, qpos[1]}, {cos(qpos[2] / 2), 0, sin(qpos[2] / 2), 0}};
}
