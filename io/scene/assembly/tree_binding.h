/* What an entry says about a model's joint tree, whichever format the model has. */
#ifndef CMG_IO_SCENE_TREE_BINDING_H
#define CMG_IO_SCENE_TREE_BINDING_H

#include "io/scene/assembly/assembly.h"

/* Takes over a whole tree whose links' names have the entry's prefix, and adds its binding. The
 * entry's `joint_names`, if any, give the joints' columns; its base places link 0, and its
 * placements their links. The result, or NULL, lasts until the next binding is added. The caller
 * goes on to add the links' bodies, since it is now known which of them move. */
cmg_binding *cmg_bind_tree(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_tree *tree,
                           cmg_error *error);

/* A number above the weld of every body that the scene has so far. */
int32_t cmg_first_free_weld(const cmg_scene *scene);

#endif
