/* Mesh files in STL, OBJ, DAE and GLB, through Assimp. */
#ifndef CMG_IO_SCENE_MESH_FILE_H
#define CMG_IO_SCENE_MESH_FILE_H

#include "core/cmg.h"

/* By the ending of its name. */
bool cmg_is_mesh_file(const char *path);

/* Adds a convex shape to the scene's last body: `shape`, with the hull of the file's vertices times
 * `scale`. Its nodes' transforms and a DAE's unit count. A DAE's up axis does not, as in ROS and
 * the simulators. */
bool cmg_add_mesh_file(cmg_scene *scene, const cmg_shape *shape, const char *path,
                       const double scale[3], cmg_error *error);

/* Of the Assimp that the build found. */
const char *cmg_assimp_version(void);

#endif
