/* Robots in URDF. */
#ifndef CMG_IO_SCENE_URDF_H
#define CMG_IO_SCENE_URDF_H

#include "io/scene/assembly/assembly.h"
#include "io/scene/urdf/joint_order.h"

/* Whether the text's first element is <robot>. */
bool cmg_is_urdf(const char *text);

/* For a robot whose entry does not give the order. */
static inline cmg_joint_order cmg_usual_joint_order(const cmg_scene_request *request) {
    return request->breadth_first ? CMG_BREADTH_FIRST : CMG_JOINT_ORDERS;
}

/* Adds the links that have collision shapes as bodies, and a binding for its tree. `order` is
 * that of the joints' columns, unless the entry names them. Their dataset is qpos by default. */
bool cmg_urdf_add(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_joint_order order,
                  cmg_error *error);

#endif
