/* Meshes' convex hulls. Episodes' models differ in their sizes but share their meshes, which take
 * most of the time to compile, so each mesh is compiled alone and remembered. */
#ifndef CMG_IO_MJCF_HULLS_H
#define CMG_IO_MJCF_HULLS_H

#include "io/scene/mjcf/outline.h"

typedef struct {
    double *vertices; /* [count, 3] */
    int count;
    cmg_pose frame; /* of the vertices, in the frame of a geom that uses the mesh */
} cmg_mesh_hull;

/* The caller frees the vertices. Safe on any thread. */
bool cmg_mesh_hull_of(const cmg_mesh *mesh, cmg_mesh_hull *hull, cmg_error *error);

#endif
