/* A scene's pose sources, and the arrays of an episode that they need. */
#ifndef CMG_IO_POSES_PLAN_H
#define CMG_IO_POSES_PLAN_H

#include "io/poses/source.h"

enum { CMG_MAX_ROW_VALUES = 1 << 20 };

typedef struct {
    cmg_pose_source *sources;
    size_t source_count, source_capacity;

    cmg_strings slots;      /* each one's dataset, from the episode's group */
    cmg_column_range *used; /* for each slot */
    size_t used_capacity;
    /* The scene names no dataset for this slot, or it is -1. The first of `usual` that the episode
     * has takes it. */
    int open_slot;
    cmg_strings usual;
} cmg_pose_plan;

/* `dataset`, unless it is NULL, replaces the usual names. A NULL scene stands for a model that has
 * not been compiled, and its plan gives no poses. The caller frees `plan`, on failure too. */
bool cmg_plan_poses(const cmg_loaded_scene *loaded, const char *dataset, cmg_pose_plan *plan,
                    cmg_error *error);
void cmg_pose_plan_free(cmg_pose_plan *plan);

/* The dataset of a slot in an episode that has usual name number `usual`. */
static inline const char *cmg_slot_name(const cmg_pose_plan *plan, int slot, int usual) {
    return slot == plan->open_slot ? plan->usual.items[usual] : plan->slots.items[slot];
}

/* Whether an array with rows fits its slot. The message goes on from the array's name. */
bool cmg_check_slot(const cmg_pose_plan *plan, int slot, const cmg_array *array, cmg_error *error);

/* The source as it reads an array of this width: a list of poses may be the step scene's qpos. */
cmg_pose_source cmg_source_for(const cmg_pose_source *source, int64_t width);
/* The source of the model whose joint positions the open slot holds, or NULL. */
const cmg_pose_source *cmg_open_joints(const cmg_pose_plan *plan);

/* Without the / or ./ that it may start with. */
const char *cmg_relative_name(const char *path);

#endif
