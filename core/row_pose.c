#include "core/row_pose.h"

#include "core/catalog.h"

int cmg_pose_column(const cmg_catalog *catalog, const cmg_poses *poses, int body) {
    return poses->columns ? poses->columns[body] : catalog->bodies[body].column;
}

static double value_at(const cmg_poses *poses, size_t index) {
    if (poses->type == CMG_FLOAT32)
        return ((const float *)poses->values)[index];
    return ((const double *)poses->values)[index];
}

bool cmg_row_pose(const cmg_catalog *catalog, const cmg_poses *poses, size_t row, int body,
                  cmg_pose *pose) {
    int column = cmg_pose_column(catalog, poses, body);
    if (column < 0) {
        /* Once more, so that a row that spells this pose out gives the same bits. */
        *pose = catalog->scene->bodies[body].pose;
        return cmg_normalize_pose(pose);
    }
    size_t start = row * poses->row_length + (size_t)column;
    for (size_t i = 0; i < 3; i++)
        pose->position[i] = value_at(poses, start + i);
    for (size_t i = 0; i < 4; i++)
        pose->quaternion[i] = value_at(poses, start + 3 + i);
    return cmg_normalize_pose(pose);
}

cmg_poses cmg_poses_from(const cmg_poses *poses, size_t row) {
    size_t size = poses->type == CMG_FLOAT32 ? sizeof(float) : sizeof(double);
    cmg_poses later = *poses;
    later.values = (const char *)poses->values + row * poses->row_length * size;
    return later;
}

double cmg_row_height(const cmg_catalog *catalog, const cmg_poses *poses, size_t row, int body) {
    int column = cmg_pose_column(catalog, poses, body);
    if (column < 0)
        return catalog->scene->bodies[body].pose.position[2];
    size_t at = row * poses->row_length + (size_t)column + 2;
    return poses->type == CMG_FLOAT32 ? ((const float *)poses->values)[at]
                                      : ((const double *)poses->values)[at];
}
