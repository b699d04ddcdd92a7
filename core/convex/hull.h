/* A convex shape's vertices, with a table for finding the farthest in a direction. */
#ifndef CMG_CORE_CONVEX_HULL_H
#define CMG_CORE_CONVEX_HULL_H

#include <stdatomic.h>

#include "core/convex/convex.h"

/* Directions are sorted by where they pierce a cube, each of whose faces has `side` by `side`
 * cells. A cell lists the vertices that are the farthest in some direction within it, and a few
 * more. Face 2k lies across axis k on the positive side, and face 2k + 1 on the negative; a face's
 * rows rise along the next axis, and its columns along the last. */
typedef struct {
    int side;         /* 0 for so few vertices that there is no table */
    uint32_t *starts; /* [cells + 1], in `listed` */
    uint32_t *listed;
} cmg_support_table;

typedef struct {
    vec3 normal;
    double distance; /* from the hull's centre */
    int32_t neighbours[3];
} cmg_hull_face;

/* Triangles, in an order that keeps their normals close. */
typedef struct {
    double inradius;
    int32_t count;
    cmg_hull_face items[];
} cmg_hull_faces;

typedef struct cmg_field cmg_field; /* core/convex/height_field.h */

struct cmg_hull {
    vec3 centre, half;    /* the bounding box, in the shape's frame */
    const vec3 *vertices; /* from the centre */
    int count;
    cmg_support_table table;
    cmg_hull_faces *faces; /* only of a large hull that is nearly a ball */
    cmg_field *field;      /* a height field has this and its box, and no vertices */
    atomic_int holders;
};

/* A hull with no table, which needs no freeing. It keeps the vertices, and moves them. */
void cmg_borrow_hull(vec3 *vertices, int count, cmg_hull *hull);

bool cmg_fill_support_table(cmg_hull *hull, cmg_error *error);
/* Then sets `faces` if the hull is large and round. Fails only when memory runs out. */
bool cmg_list_round_faces(cmg_hull *hull, cmg_error *error);

/* Of a table with such a side, which is not 0. */
int cmg_cell_of(vec3 direction, int side);

/* The vertex that lies farthest along a direction, measured from the centre. */
const vec3 *cmg_farthest_vertex(const cmg_hull *hull, vec3 direction);

static inline vec3 cmg_hull_support(const cmg_hull *hull, vec3 direction) {
    return *cmg_farthest_vertex(hull, direction);
}

#endif
