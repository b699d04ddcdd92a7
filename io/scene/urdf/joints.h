/* A URDF's joint tree. */
#ifndef CMG_IO_SCENE_URDF_JOINTS_H
#define CMG_IO_SCENE_URDF_JOINTS_H

#include "core/kinematics/tree.h"
#include "io/scene/urdf/links.h"

/* Adds the links depth first, each with its joint unless that is fixed. */
bool cmg_urdf_make_tree(const cmg_urdf_links *links, const char *prefix, cmg_tree *tree,
                        cmg_error *error);

/* Gives the joints their columns. */
bool cmg_urdf_order_joints(const cmg_urdf_links *links, cmg_joint_order order, cmg_tree *tree,
                           cmg_error *error);

#endif
