/* Episodes' scenes, loaded when a reader comes to them and shared by a process's threads. */
#ifndef CMG_IO_DATASET_SCENES_H
#define CMG_IO_DATASET_SCENES_H

#include "io/dataset/state.h"

/* Attaches to it, and refuses it if it has changed since the scan. */
bool cmg_enter_shard(cmg_open_shard *shard, const cmg_dataset *dataset, int32_t index,
                     cmg_error *error);
void cmg_leave_shard(cmg_open_shard *shard);

/* The path of the group that holds an examined episode. */
cmg_path_text cmg_episode_group(const cmg_dataset *dataset, int64_t episode);

typedef struct cmg_ready_scene {
    cmg_shared_item item;
    cmg_loaded_scene *loaded;
    cmg_pose_plan plan;
    cmg_catalog *catalog;
    char *origin;
} cmg_ready_scene;

void cmg_start_scenes(cmg_dataset_state *state);
/* These two enter the episode's shard. */
const cmg_ready_scene *cmg_acquire_scene(const cmg_dataset *dataset, cmg_open_shard *shard,
                                         int64_t episode, cmg_error *error);
char *cmg_episode_scene_text(const cmg_dataset *dataset, cmg_open_shard *shard, int64_t episode,
                             cmg_error *error);
/* Ignores NULL. */
void cmg_release_scene(const cmg_dataset *dataset, const cmg_ready_scene *scene);

/* Where the model's qpos starts in the episode's open slot; 0 without such a model; or -1. */
int cmg_episode_qpos_column(const cmg_dataset *dataset, int64_t episode, const cmg_pose_plan *plan,
                            cmg_error *error);
/* What the scan kept of a slot's array, or NULL if only the compiled model needs it. */
const cmg_stored *cmg_stored_slot(const cmg_found_episode *found, const cmg_pose_plan *plan,
                                  int slot);

#endif
