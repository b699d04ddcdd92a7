/* The constant twist that carries a body from one pose to another. */
#ifndef CMG_CORE_TOUCH_TWIST_H
#define CMG_CORE_TOUCH_TWIST_H

#include "core/convex/vector.h"

/* In the frame that the poses are given in. */
typedef struct {
    vec3 origin, velocity; /* a point of the body in the first pose, and how it moves */
    vec3 turning;          /* the angular velocity */
} cmg_twist;

/* It turns the shorter way round, and takes `seconds`. The quaternions may have any norm. */
cmg_twist cmg_twist_between(const cmg_pose *from, const cmg_pose *to, double seconds);

static inline vec3 cmg_velocity_at(const cmg_twist *twist, vec3 point) {
    return plus(twist->velocity, cross(twist->turning, minus(point, twist->origin)));
}

#endif
