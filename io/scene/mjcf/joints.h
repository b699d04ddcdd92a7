/* A compiled model's joint tree. */
#ifndef CMG_IO_MJCF_JOINTS_H
#define CMG_IO_MJCF_JOINTS_H

#include "io/scene/mjcf/compiled.h"

/* Adds the binding of a tree with a link for each of MuJoCo's bodies, in their order, and none yet
 * with a body of the scene. NULL on failure. */
cmg_tree *cmg_bind_model_tree(const cmg_outline *outline, const cmg_compiled_model *model,
                              cmg_error *error);

/* The pose that MuJoCo gives, with the numbers that were kept from it. */
cmg_pose cmg_with_own_numbers(cmg_pose pose, const cmg_own_numbers *own);

#endif
