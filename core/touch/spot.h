/* Where two shapes touch. */
#ifndef CMG_CORE_TOUCH_SPOT_H
#define CMG_CORE_TOUCH_SPOT_H

#include "core/convex/cores.h"

/* In the frame that the shapes are placed in. */
typedef struct {
    vec3 point;  /* midway between the surfaces, in the middle of the patch where they lie flat */
    vec3 normal; /* along which A parts from B */
} cmg_spot;

/* For shapes whose gap is below `limit`. */
cmg_spot cmg_find_spot(const cmg_placed_shape *a, const cmg_placed_shape *b, double limit);

#endif
