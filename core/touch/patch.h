/* The patch in which two cores would touch, seen along their normal. */
#ifndef CMG_CORE_TOUCH_PATCH_H
#define CMG_CORE_TOUCH_PATCH_H

#include "core/convex/cores.h"
#include "core/touch/facet.h"

typedef struct {
    vec3 middle;         /* in the cores' frame, at the level of B's surface */
    double area, length; /* the length is set only where there is no area */
} cmg_patch;

/* A face or an edge lies flat if it rises by no more than `flat` over the shorter of the shapes. */
cmg_patch cmg_find_patch(const cmg_cores *cores, vec3 normal, double flat, cmg_facets *facets);
/* The same where B is a plane. */
cmg_patch cmg_find_patch_on_plane(const cmg_cores *cores, double flat, cmg_facets *facets);

/* The commonest patch, for two cores that are boxes: all of A's facing part lies within one face of
 * B. If so, this gives how they lie and the patch's middle, with no search and no outline. */
bool cmg_lies_within_face(const cmg_cores *cores, double flat, cmg_separation *least, vec3 *middle);

#endif
