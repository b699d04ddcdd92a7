/* Which bodies of a scene make up hands and objects, from its joint trees. */
#ifndef CMG_CORE_EVENTS_ROLES_H
#define CMG_CORE_EVENTS_ROLES_H

#include "core/kinematics/tree.h"
#include "core/scene.h"

/* Sets `hand`, `object` and `loose` in every body of a whole scene. A body that is neither fixed
 * nor in one of the trees has poses of its own, so it is a loose object. */
bool cmg_find_roles(cmg_scene *scene, const cmg_tree *const *trees, int tree_count,
                    cmg_error *error);

#endif
