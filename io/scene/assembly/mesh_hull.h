/* A mesh's convex hull. Episodes share their meshes, so a hull is worked out once and remembered.
 */
#ifndef CMG_IO_SCENE_MESH_HULL_H
#define CMG_IO_SCENE_MESH_HULL_H

#include "core/cmg.h"
#include "io/scene/assembly/cache.h"

enum { CMG_MAX_MESH_BYTES = 256 << 20 };

/* Adds a convex shape to the scene's last body: `shape`, with the hull of the points that `read`
 * gives as doubles [count, 3]. The key covers all that decides them, such as the file's bytes and
 * the scale. */
bool cmg_add_mesh_hull(cmg_scene *scene, const cmg_shape *shape, cmg_digest key,
                       cmg_cache_maker *read, const void *context, cmg_error *error);

const char *cmg_qhull_version(void);

#endif
