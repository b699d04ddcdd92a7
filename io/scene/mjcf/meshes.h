/* A model's meshes as convex shapes. Their vertices are read here, as MuJoCo 3 reads them, since
 * MuJoCo 2 loses parts of some files and each version rounds them in a frame of its own. */
#ifndef CMG_IO_MJCF_MESHES_H
#define CMG_IO_MJCF_MESHES_H

#include "io/scene/mjcf/outline.h"

/* Adds `shape` to the scene's last body, with the mesh's hull. */
bool cmg_add_model_mesh(cmg_scene *scene, const cmg_shape *shape, const cmg_asset *mesh,
                        cmg_error *error);

#endif
