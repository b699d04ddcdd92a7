/* A convex shape's vertices, laid out for finding the farthest in a direction. */
#ifndef CMG_CORE_CONVEX_HULL_H
#define CMG_CORE_CONVEX_HULL_H

#include "core/convex/convex.h"

/* Two doubles: the width that every x86-64 and AArch64 processor has. */
typedef double cmg_twin __attribute__((vector_size(16)));

typedef struct {
    cmg_twin x, y, z;
} cmg_vertex_twin;

/* A patch is a run of this many twins that lie close together. The last one may be shorter.
 *
 * A search skips a patch whose box falls short of some vertex. The box's height is summed in the
 * same order as a vertex's, and rounding keeps the order of sums and products, so no vertex that is
 * skipped could have won. */
enum { CMG_PATCH_TWINS = 8 };
/* Up to this many patches, testing them costs more than it saves. */
enum { CMG_FEW_PATCHES = 3 };

typedef struct {
    vec3 low, high;
} cmg_patch_box;

/* Vertices and patches are measured from the centre. */
struct cmg_hull {
    vec3 centre, half; /* the bounding box, in the shape's frame */
    int twin_count, patch_count;
    cmg_patch_box *patches;
    cmg_vertex_twin twins[]; /* the last vertex fills any spare place */
};

/* The vertex that lies farthest along a direction, measured from the centre. */
vec3 cmg_hull_support(const cmg_hull *hull, vec3 direction);

#endif
