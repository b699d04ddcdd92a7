/* The built-in scene `step`, and its joints. */
#ifndef CMG_IO_SCENE_STEP_H
#define CMG_IO_SCENE_STEP_H

#include "core/scene.h"

/* The text of the built-in scene of that name, or NULL. */
const char *cmg_built_in_scene(const char *name);

/* The step scene with other sizes, fixed bodies or thresholds has the same joints. */
bool cmg_moves_like_step(const cmg_scene *scene);
/* The poses of the step scene's M and B, from a row of its qpos. */
void cmg_step_poses(const double qpos[5], cmg_pose poses[2]);

#endif
