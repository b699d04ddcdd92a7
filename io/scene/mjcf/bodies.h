/* A compiled model's bodies, shapes and pairs, added to a scene. */
#ifndef CMG_IO_MJCF_BODIES_H
#define CMG_IO_MJCF_BODIES_H

#include "io/scene/mjcf/compiled.h"

/* Also sets the body of each of the tree's links. */
bool cmg_add_model_bodies(const cmg_outline *outline, const cmg_compiled_model *model,
                          cmg_tree *tree, cmg_error *error);

#endif
