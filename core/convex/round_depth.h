/* Deep within a hull that is nearly a ball, thousands of directions are nearly as shallow as the
 * best. Such a hull has its faces listed, so that each can be tried once. */
#ifndef CMG_CORE_CONVEX_ROUND_DEPTH_H
#define CMG_CORE_CONVEX_ROUND_DEPTH_H

#include "core/convex/depth_search.h"

/* Improves `best` to the depth of two cores that overlap. False, with nothing done, unless one has
 * its faces listed and the other has too, or is a box. */
bool cmg_find_round_depth(const cmg_cores *cores, cmg_depth *best);

#endif
