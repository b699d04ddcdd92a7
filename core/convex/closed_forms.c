#include "core/convex/closed_forms.h"

/* A point is a segment of no length. */
static bool is_segment(const cmg_core *core) {
    return core->kind == CMG_CORE_BOX && core->half.at[0] == 0 && core->half.at[1] == 0;
}

/* Segments have no inside, so even crossing ones have a penetration depth of zero. */
static cmg_separation separate_segments(const cmg_cores *cores) {
    vec3 centre = cores->centre, axis = cores->axes[2];
    double half_a = cores->a.half.at[2], half_b = cores->b.half.at[2];
    /* Seen along z, B is a point. Where the two are parallel any start will do. */
    double slant = axis.at[0] * axis.at[0] + axis.at[1] * axis.at[1];
    double toward = -(centre.at[0] * axis.at[0] + centre.at[1] * axis.at[1]);
    double along_a = slant > 0 ? clamp(toward / slant, -half_a, half_a) : 0;
    vec3 on_b = vec(0, 0, clamp(centre.at[2] + along_a * axis.at[2], -half_b, half_b));
    along_a = clamp(dot(minus(on_b, centre), axis), -half_a, half_a);
    vec3 between = minus(plus(centre, times(axis, along_a)), on_b);
    double distance = norm(between);
    /* Where they cross, any direction square to both will do. */
    vec3 across = slant > 1e-290 ? vec(-axis.at[1], axis.at[0], 0) : vec(1, 0, 0);
    return (cmg_separation){distance, unit(distance > CMG_AIM * cores->size ? between : across),
                            false};
}

/* Whether taking A as upright moves none of its points by an amount that counts. */
static bool is_upright(const cmg_cores *cores) {
    double tilt = fabs(cores->axes[2].at[0]) + fabs(cores->axes[2].at[1]);
    return tilt * (cores->a.half.at[0] + cores->a.half.at[2]) <= CMG_SETTLE * cores->size;
}

/* The difference of parallel cylinders is a cylinder. */
static cmg_separation separate_parallel_cylinders(const cmg_cores *cores) {
    vec3 centre = cores->centre, half = plus(cores->a.half, cores->b.half);
    vec3 aside = vec(centre.at[0], centre.at[1], 0), up = vec(0, 0, copysign(1, centre.at[2]));
    double radial = norm(aside) - half.at[0], axial = fabs(centre.at[2]) - half.at[2];
    vec3 outward = dot(aside, aside) > 1e-290 ? unit(aside) : vec(1, 0, 0);
    if (radial <= 0 || axial <= 0)
        return (cmg_separation){greater(radial, axial), radial > axial ? outward : up, false};
    return (cmg_separation){norm(vec(radial, 0, axial)),
                            unit(plus(times(outward, radial), times(up, axial))), false};
}

bool cmg_separate_in_closed_form(const cmg_cores *cores, cmg_separation *result) {
    if (!is_segment(&cores->a) && cores->a.kind != CMG_CORE_CYLINDER)
        return false;
    if (is_segment(&cores->a) && is_segment(&cores->b)) {
        *result = separate_segments(cores);
        return true;
    }
    if (cores->b.kind == CMG_CORE_CYLINDER && is_upright(cores)) {
        *result = separate_parallel_cylinders(cores);
        return true;
    }
    return false;
}

/* An axis must beat the best by more than rounding, so that ties go to the earlier one. */
static inline void try_axis(const cmg_cores *cores, vec3 axis, cmg_separation *best) {
    double length = norm(axis), offset = dot(axis, cores->centre);
    double reach = dot(absolute(onto_axes(cores->axes, axis)), cores->a.half) +
                   dot(absolute(axis), cores->b.half);
    double room = fabs(offset) - reach;
    if (length > CMG_AIM && room > (best->distance + CMG_AIM * cores->size) * length)
        *best = (cmg_separation){room / length, times(axis, copysign(1 / length, offset)), false};
}

bool cmg_overlap_boxes(const cmg_cores *cores, cmg_separation *result) {
    cmg_separation best = {.distance = -INFINITY};
    for (int i = 0; i < 3; i++)
        try_axis(cores, along_axis(i, 1), &best);
    for (int i = 0; i < 3; i++)
        try_axis(cores, cores->axes[i], &best);
    for (int i = 0; i < 3 && best.distance <= 0; i++) {
        const double *edge = cores->axes[i].at;
        try_axis(cores, vec(0, -edge[2], edge[1]), &best);
        try_axis(cores, vec(edge[2], 0, -edge[0]), &best);
        try_axis(cores, vec(-edge[1], edge[0], 0), &best);
    }
    *result = best;
    return best.distance <= 0;
}
