#include "core/touch/twist.h"

/* atan(t) / t for t from 0 to 1, by arithmetic alone: the last bit of libm's varies. */
static double arctangent_ratio(double t) {
    double ratio = 1;
    while (t > 0.05) {
        double halving = 1 / (1 + sqrt(1 + t * t));
        t *= halving;
        ratio *= 2 * halving;
    }
    double s = t * t;
    return ratio * (1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s * (1.0 / 9 - s / 11)))));
}

cmg_twist cmg_twist_between(const cmg_pose *from, const cmg_pose *to, double seconds) {
    /* The quaternion of the turn: the cosine of half its angle, and its axis times the sine. */
    double w_from = from->quaternion[0], w_to = to->quaternion[0];
    vec3 v_from = vec_from(from->quaternion + 1), v_to = vec_from(to->quaternion + 1);
    double cosine = w_to * w_from + dot(v_to, v_from);
    vec3 axis = plus(minus(times(v_to, w_from), times(v_from, w_to)), cross(v_from, v_to));
    axis = times(axis, copysign(1, cosine));
    cosine = fabs(cosine);
    double per_sine = 4 * arctangent_ratio(norm(axis) / (1 + cosine)) / (1 + cosine);
    vec3 turn = times(axis, per_sine),
         move = minus(vec_from(to->position), vec_from(from->position));
    /* The origin's path is a helix. This takes its chord to its first tangent. */
    double squared = dot(turn, turn);
    double bend = squared > 1e-6 ? (1 - cosine * per_sine / 2) / squared : 1.0 / 12;
    vec3 aside = cross(turn, move);
    vec3 tangent = plus(minus(move, times(aside, 0.5)), times(cross(turn, aside), bend));
    return (cmg_twist){vec_from(from->position), times(tangent, 1 / seconds),
                       times(turn, 1 / seconds)};
}
