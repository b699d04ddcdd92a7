/* Poses one at a time, in double. */
#ifndef CMG_CORE_POSE_H
#define CMG_CORE_POSE_H

#include "core/cmg.h"

#define CMG_IDENTITY_POSE ((cmg_pose){{0, 0, 0}, {1, 0, 0, 0}})

/* A point p of the local frame lies at rotation * p + origin; the columns are the local axes. */
typedef struct {
    double origin[3];
    double rotation[3][3];
} cmg_frame;

/* False, changing nothing, if a value is not finite or the norm is outside 0.9 to 1.1. */
bool cmg_normalize_pose(cmg_pose *pose);
/* `inner`, given in the frame of `outer`, in the frame that `outer` is given in. */
cmg_pose cmg_compose_poses(const cmg_pose *outer, const cmg_pose *inner);
cmg_frame cmg_pose_frame(const cmg_pose *pose);

/* Where a body's pose starts in a row of `poses`, or -1 when its fixed pose stands in. */
int cmg_pose_column(const cmg_catalog *catalog, const cmg_poses *poses, int body);
/* A body's normalised pose in a row. If it is invalid: false, and the values as they are stored. */
bool cmg_row_pose(const cmg_catalog *catalog, const cmg_poses *poses, size_t row, int body,
                  cmg_pose *pose);

#endif
