/* Rows are not labelled with one scene when they were stored with another, unless --scene asks for
 * it. Callers hold the HDF5 lock. */
#ifndef CMG_IO_SAME_SCENE_H
#define CMG_IO_SAME_SCENE_H

#include "io/dataset/state.h"

/* The scene at the root of `file`, which was opened as `path`. */
bool cmg_check_root_scene(const cmg_dataset_state *state, hid_t file, const char *path,
                          bool *has_scene, cmg_error *error);

/* Those on an episode's group and on the groups around it. There, a `scene` that is not a valid
 * scene is somebody's note, such as the name of a room. */
bool cmg_check_group_scenes(const cmg_dataset_state *state, const cmg_group *episode,
                            const char *path, cmg_error *error);

/* That of another file which holds an episode's values, if the inputs have none of their own. */
bool cmg_check_linked_scene(const cmg_dataset_state *state, const char *path, cmg_error *error);

#endif
