#include "core/pose.h"

#include <math.h>

static double quaternion_norm(const double q[4]) {
    return sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
}

static bool is_within_reach(const double p[3]) {
    return fabs(p[0]) <= CMG_MAX_POSITION && fabs(p[1]) <= CMG_MAX_POSITION &&
           fabs(p[2]) <= CMG_MAX_POSITION;
}

const char *cmg_pose_fault(const cmg_pose *pose) {
    for (int i = 0; i < 7; i++)
        if (!isfinite(i < 3 ? pose->position[i] : pose->quaternion[i - 3]))
            return "a value is not finite";
    if (!is_within_reach(pose->position))
        return CMG_POSITION_FAULT;
    return cmg_norm_is_valid(quaternion_norm(pose->quaternion)) ? NULL : CMG_NORM_FAULT;
}

bool cmg_normalize_pose(cmg_pose *pose) {
    double *q = pose->quaternion, norm = quaternion_norm(q);
    if (!cmg_norm_is_valid(norm) || !is_within_reach(pose->position))
        return false;
    for (int i = 0; i < 4; i++)
        q[i] /= norm;
    return true;
}

cmg_frame cmg_pose_frame(const cmg_pose *pose) {
    const double *p = pose->position;
    double w = pose->quaternion[0], x = pose->quaternion[1];
    double y = pose->quaternion[2], z = pose->quaternion[3];
    return (cmg_frame){{p[0], p[1], p[2]},
                       {{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                        {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                        {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}}};
}

cmg_pose cmg_compose_poses(const cmg_pose *outer, const cmg_pose *inner) {
    const double *a = outer->quaternion, *b = inner->quaternion, *p = inner->position;
    cmg_pose pose = {.quaternion = {a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
                                    a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
                                    a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
                                    a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0]}};
    cmg_frame frame = cmg_pose_frame(outer);
    for (int axis = 0; axis < 3; axis++) {
        const double *r = frame.rotation[axis];
        pose.position[axis] = frame.origin[axis] + (r[0] * p[0] + r[1] * p[1] + r[2] * p[2]);
    }
    return pose;
}
