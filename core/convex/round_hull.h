/* Deep within a hull that is nearly a ball, thousands of directions are nearly as shallow as the
 * best. Such a hull has its faces listed, so that each can be tried once. */
#ifndef CMG_CORE_CONVEX_ROUND_HULL_H
#define CMG_CORE_CONVEX_ROUND_HULL_H

#include "core/convex/depth_search.h"

typedef struct {
    vec3 normal;
    double distance; /* from the hull's centre */
    int32_t neighbours[3];
} cmg_hull_face;

/* Triangles, in an order that keeps their normals close. */
struct cmg_hull_faces {
    double inradius;
    int32_t count;
    cmg_hull_face items[];
};

/* Sets `faces` if the hull is large and round. Fails only when memory runs out. */
bool cmg_list_round_faces(cmg_hull *hull, cmg_error *error);

/* Improves `best` to the depth of two cores that overlap. False, with nothing done, unless one has
 * its faces listed and the other has too, or is a box. */
bool cmg_find_round_depth(const cmg_cores *cores, cmg_depth *best);

#endif
