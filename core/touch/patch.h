/* The patch in which two cores would touch, seen along their normal. */
#ifndef CMG_CORE_TOUCH_PATCH_H
#define CMG_CORE_TOUCH_PATCH_H

#include "core/convex/cores.h"

typedef struct {
    vec3 middle;         /* in the cores' frame, at the level of B's surface */
    double area, length; /* the length is set only where there is no area */
} cmg_patch;

/* A face or an edge lies flat if it rises by no more than `flat` over the shorter of the shapes. */
cmg_patch cmg_find_patch(const cmg_cores *cores, vec3 normal, double flat);
/* The same where B is a plane. */
cmg_patch cmg_find_patch_on_plane(const cmg_cores *cores, double flat);

#endif
