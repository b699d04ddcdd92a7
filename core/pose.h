/* Poses one at a time, in double. */
#ifndef CMG_CORE_POSE_H
#define CMG_CORE_POSE_H

#include "core/cmg.h"

#define CMG_IDENTITY_POSE ((cmg_pose){{0, 0, 0}, {1, 0, 0, 0}})

/* A valid pose has a quaternion whose norm is within these limits. */
#define CMG_MIN_NORM 0.9
#define CMG_MAX_NORM 1.1
/* And no coordinate beyond this many metres, so that squared distances stay finite in float32. */
#define CMG_MAX_POSITION 1e12

#define CMG_QUOTE(value) #value
#define CMG_TEXT_OF(macro) CMG_QUOTE(macro)
/* The limits in words, for messages. */
#define CMG_NORM_FAULT                                                                             \
    "a quaternion's norm is outside " CMG_TEXT_OF(CMG_MIN_NORM) " to " CMG_TEXT_OF(CMG_MAX_NORM)
#define CMG_POSITION_FAULT "a position is beyond " CMG_TEXT_OF(CMG_MAX_POSITION) " m"
#define CMG_POSE_FAULTS "a value is not finite, " CMG_POSITION_FAULT ", or " CMG_NORM_FAULT

static inline bool cmg_norm_is_valid(double norm) {
    return norm >= CMG_MIN_NORM && norm <= CMG_MAX_NORM;
}

/* A point p of the local frame lies at rotation * p + origin; the columns are the local axes. */
typedef struct {
    double origin[3];
    double rotation[3][3];
} cmg_frame;

/* NULL for a valid pose. Otherwise the reason, such as "a value is not finite". */
const char *cmg_pose_fault(const cmg_pose *pose);
/* False, changing nothing, if the pose is not valid. */
bool cmg_normalize_pose(cmg_pose *pose);
/* `inner`, given in the frame of `outer`, in the frame that `outer` is given in. */
cmg_pose cmg_compose_poses(const cmg_pose *outer, const cmg_pose *inner);
cmg_frame cmg_pose_frame(const cmg_pose *pose);

#endif
