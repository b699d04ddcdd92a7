#include "core/touch/twist.h"

/* Below this, the first terms of a series give a tangent's angle to the last bit. */
#define SMALL_TANGENT 0.05

/* atan(t) / t, from the square of a small t. The last bit of libm's varies. */
static double arctangent_ratio(double s) {
    return 1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s * (1.0 / 9 - s * (1.0 / 11)))));
}

/* Half the angle of a turn over its sine. The cosine and the squared sine may be of any scale. */
static double angle_per_sine(double cosine, double squared_sine) {
    double halvings = 1;
    while (squared_sine > SMALL_TANGENT * SMALL_TANGENT * cosine * cosine) {
        cosine += sqrt(cosine * cosine + squared_sine);
        halvings *= 2;
    }
    double inverse = 1 / cosine;
    return halvings * inverse * arctangent_ratio(squared_sine * inverse * inverse);
}

cmg_twist cmg_twist_between(const cmg_pose *from, const cmg_pose *to, double seconds) {
    /* The quaternion of the turn: the cosine of half its angle, and its axis times the sine. */
    double w_from = from->quaternion[0], w_to = to->quaternion[0];
    vec3 v_from = vec_from(from->quaternion + 1), v_to = vec_from(to->quaternion + 1);
    double cosine = w_to * w_from + dot(v_to, v_from);
    vec3 axis = plus(minus(times(v_to, w_from), times(v_from, w_to)), cross(v_from, v_to));
    axis = times(axis, copysign(1, cosine));
    cosine = fabs(cosine);
    double per_sine = 2 * angle_per_sine(cosine, dot(axis, axis));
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
