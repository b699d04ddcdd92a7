/* A body's pose in a row of stored poses. */
#ifndef CMG_CORE_ROW_POSE_H
#define CMG_CORE_ROW_POSE_H

#include "core/pose.h"

/* Where a body's pose starts in a row of `poses`, or -1 when its fixed pose stands in. */
int cmg_pose_column(const cmg_catalog *catalog, const cmg_poses *poses, int body);
/* The same rows, from `row` on. */
cmg_poses cmg_poses_from(const cmg_poses *poses, size_t row);
/* The z of a body's origin in a row. */
double cmg_row_height(const cmg_catalog *catalog, const cmg_poses *poses, size_t row, int body);
/* A body's normalised pose in a row. If it is invalid: false, and the values as they are stored. */
bool cmg_row_pose(const cmg_catalog *catalog, const cmg_poses *poses, size_t row, int body,
                  cmg_pose *pose);

#endif
