/* From an episode's arrays to rows of poses. */
#ifndef CMG_IO_POSES_MAKER_H
#define CMG_IO_POSES_MAKER_H

#include "io/poses/plan.h"

/* One thread's, for one scene. The plan must outlive it. */
typedef struct cmg_pose_maker cmg_pose_maker;

cmg_pose_maker *cmg_pose_maker_new(const cmg_loaded_scene *loaded, const cmg_pose_plan *plan,
                                   cmg_isa isa, cmg_error *error);
void cmg_pose_maker_free(cmg_pose_maker *maker);

/* What it points to must hold while the episode is read. */
typedef struct {
    cmg_array_view *views; /* one for each slot, and maybe one more for the times */
    int view_count;
    const cmg_quaternion_order *orders; /* for each slot, where the scene gives none */
    int qpos_column;                    /* in the open slot, for a model */
    int time_view;                      /* whose first column is the time, or -1 */
    int64_t written;                    /* later rows are made invalid */
} cmg_episode_arrays;

/* Returns how many of its rows are best made at once. */
size_t cmg_pose_maker_start(cmg_pose_maker *maker, const cmg_episode_arrays *arrays);

/* These hold until the maker's next call. */
typedef struct {
    cmg_poses poses;
    const double *time;                 /* or NULL */
    const cmg_quaternion_order *orders; /* for each body; unset where none is read */
    size_t rows;
} cmg_made_poses;

/* Makes `rows` rows from `row` on. If they are many, it may make fewer, though never just one. */
bool cmg_make_poses(cmg_pose_maker *maker, int64_t row, size_t rows, cmg_made_poses *made,
                    cmg_error *error);

#endif
