/* Which body pairs a catalog has. */
#ifndef CMG_CORE_PAIRS_H
#define CMG_CORE_PAIRS_H

#include "core/scene.h"

/* Leaves in the scene the pairs that the globs match, or else those that it lists, or else the
 * default ones. Fails if there are none, or if a listed pair is forbidden or doubled. */
bool cmg_choose_pairs(cmg_scene *scene, const char *const *globs, int glob_count, cmg_error *error);

#endif
