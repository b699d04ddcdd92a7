/* Pairs of cores whose signed distance is a formula. */
#ifndef CMG_CORE_CONVEX_CLOSED_FORMS_H
#define CMG_CORE_CONVEX_CLOSED_FORMS_H

#include "core/convex/cores.h"

/* Points and segments with each other, and a cylinder B with a point or with a parallel segment or
 * cylinder. False for any other pair. */
bool cmg_separate_in_closed_form(const cmg_cores *cores, cmg_separation *result);

/* The penetration depth of two box cores, from their 15 separating axes. False if they are apart.
 */
bool cmg_overlap_boxes(const cmg_cores *cores, cmg_separation *result);
/* The same for a cylinder A and a box B. */
bool cmg_sink_cylinder(const cmg_cores *cores, cmg_separation *result);

#endif
