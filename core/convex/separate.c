/* The choice of a method for the signed distance of two cores. */
#include "core/convex/closed_forms.h"
#include "core/convex/epa.h"
#include "core/convex/height_field.h"

/* The axis of B that parts the two bounding boxes most, or on which they overlap least. */
static cmg_separation separate_bounds(const cmg_cores *cores) {
    vec3 room = minus(absolute(cores->centre), plus(cmg_reach_of_a(cores), cores->b.half));
    int axis = greatest_axis(room);
    return (cmg_separation){room.at[axis], along_axis(axis, copysign(1, cores->centre.at[axis])),
                            false};
}

static double room_along_axes_of_a(const cmg_cores *cores) {
    double most = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        vec3 direction = cores->axes[axis];
        double reach = cores->a.half.at[axis] + dot(absolute(direction), cores->b.half);
        most = greater(most, fabs(dot(direction, cores->centre)) - reach);
    }
    return most;
}

/* Negative inside. */
static double distance_to_box(vec3 point, vec3 half) {
    vec3 beyond = minus(absolute(point), half);
    double most = greater(beyond.at[0], greater(beyond.at[1], beyond.at[2]));
    return most <= 0 ? most : norm(minus(point, clamp_to_box(point, half)));
}

static cmg_separation separate(const cmg_cores *cores, double cutoff) {
    cmg_separation result;
    if (cmg_separate_in_closed_form(cores, &result))
        return result;
    result = separate_bounds(cores);
    result.distance = greater(result.distance, room_along_axes_of_a(cores));
    if (result.distance > cutoff)
        return result;

    vec3 nearest = cmg_support_of_a(cores, opposite(result.normal));
    vec3 start = minus(nearest, cmg_core_support(&cores->b, result.normal));
    result.distance = dot(start, result.normal);
    if (result.distance > cutoff)
        return result;
    if (cores->b.kind == CMG_CORE_BOX) {
        /* The room along an axis is at most the answer, and any point's distance is at least the
         * answer. They meet in the commonest contact, a vertex on a face. */
        if (distance_to_box(nearest, cores->b.half) <= result.distance + CMG_AIM * cores->size)
            return result;
        if (result.distance > 0)
            start = minus(nearest, clamp_to_box(nearest, cores->b.half));
        else if ((cores->a.kind == CMG_CORE_BOX && cmg_overlap_boxes(cores, &result)) ||
                 (cores->a.kind == CMG_CORE_CYLINDER && cmg_sink_cylinder(cores, &result)))
            return result;
    }

    cmg_simplex simplex;
    result = cmg_gjk(cores, start, cutoff, &simplex);
    return result.distance > 0 ? result : cmg_epa(cores, &simplex);
}

cmg_separation cmg_separate_cores(const cmg_cores *cores, double cutoff) {
    cmg_separation result = separate(cores, cutoff);
    /* Rounding must not turn touching into overlap, which an epsilon_pen of 0 would tell apart. */
    if (fabs(result.distance) <= CMG_AIM * cores->size)
        result.distance = 0;
    return result;
}
