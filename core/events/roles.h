/* Which bodies of a scene make up hands and objects, from its joint trees. */
#ifndef CMG_CORE_EVENTS_ROLES_H
#define CMG_CORE_EVENTS_ROLES_H

#include "core/kinematics/tree.h"
#include "core/scene.h"

/* Sets `hand`, `object` and `loose` in the bodies of the trees. Any other body is an object if it
 * is loose. */
bool cmg_find_roles(cmg_scene *scene, const cmg_tree *const *trees, int tree_count,
                    cmg_error *error);

#endif
