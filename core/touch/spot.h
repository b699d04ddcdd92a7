/* Where two shapes touch. */
#ifndef CMG_CORE_TOUCH_SPOT_H
#define CMG_CORE_TOUCH_SPOT_H

#include "core/convex/cores.h"
#include "core/kernels/plan.h"
#include "core/touch/facet.h"

typedef struct {
    vec3 origin, axes[3];
} cmg_place;

typedef struct {
    const cmg_shape *shape;
    const cmg_shape_plan *plan;
    cmg_place place; /* of its core */
} cmg_touching_shape;

/* In the frame that the shapes are placed in. */
typedef struct {
    vec3 point;  /* midway between the surfaces, in the middle of the patch where they lie flat */
    vec3 normal; /* along which A parts from B */
} cmg_spot;

typedef struct {
    double limit; /* above the gap */
    vec3 normal;  /* as the kernels found it, or zero */
    double gap;   /* needed only with a normal */
    cmg_facets *facets;
} cmg_spot_search;

cmg_spot cmg_find_spot(const cmg_touching_shape *a, const cmg_touching_shape *b,
                       cmg_spot_search search);

#endif
