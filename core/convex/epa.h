/* The penetration depth of two cores, by the expanding polytope algorithm. */
#ifndef CMG_CORE_CONVEX_EPA_H
#define CMG_CORE_CONVEX_EPA_H

#include "core/convex/gjk.h"

/* From the simplex with which cmg_gjk found that the cores touch or overlap. */
cmg_separation cmg_epa(const cmg_cores *cores, const cmg_simplex *simplex);

#endif
