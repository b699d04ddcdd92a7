/* The part of a hull that faces a direction. A fine mesh has thousands of vertices to go through
 * for it, and mostly faces the same way for many rows, so the last few are remembered. */
#ifndef CMG_CORE_TOUCH_FACET_H
#define CMG_CORE_TOUCH_FACET_H

#include "core/convex/convex.h"
#include "core/touch/outline.h"

/* A corner lies at origin + x * axes[0] + y * axes[1] in the hull's frame. */
typedef struct {
    const cmg_hull *hull;
    double flat;
    vec3 heading;  /* the direction, as whole numbers */
    uint64_t used; /* when it was last wanted */
    vec3 origin, axes[2];
    cmg_outline outline;
} cmg_facet;

enum { CMG_KEPT_FACETS = 8 };

typedef struct {
    uint64_t clock;
    cmg_facet kept[CMG_KEPT_FACETS];
} cmg_facets;

void cmg_forget_facets(cmg_facets *facets);

/* The outline of the vertices within about `flat` of the farthest along a unit direction. What is
 * remembered changes no bit of it. It lasts until the next call. */
const cmg_facet *cmg_find_facet(cmg_facets *facets, const cmg_hull *hull, vec3 toward, double flat);

#endif
