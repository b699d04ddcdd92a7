#include "core/convex/cores.h"

#include "core/convex/closed_forms.h"
#include "core/convex/epa.h"
#include "core/convex/height_field.h"

cmg_hull *cmg_shape_hull(const cmg_shape *shape, cmg_error *error) {
    if (shape->hull)
        return cmg_hull_share(shape->hull);
    return shape->type == CMG_HEIGHT_FIELD
               ? cmg_field_hull(shape, error)
               : cmg_hull_new(shape->vertices, shape->vertex_count, error);
}

cmg_core cmg_shape_core(const cmg_shape *shape, const cmg_hull *hull) {
    const double *half = shape->half_extents;
    switch (shape->type) {
    case CMG_BOX:
        return (cmg_core){CMG_CORE_BOX, vec_from(half), NULL};
    case CMG_RECTANGLE:
        return (cmg_core){CMG_CORE_BOX, vec(half[0], half[1], 0), NULL};
    case CMG_CAPSULE:
        return (cmg_core){CMG_CORE_BOX, vec(0, 0, shape->half_length), NULL};
    case CMG_CYLINDER:
        return (cmg_core){CMG_CORE_CYLINDER, vec(shape->radius, shape->radius, shape->half_length),
                          NULL};
    case CMG_CONVEX:
        return (cmg_core){CMG_CORE_HULL, hull->half, hull};
    case CMG_ELLIPSOID:
        return (cmg_core){CMG_CORE_ELLIPSOID, vec_from(half), NULL};
    case CMG_HEIGHT_FIELD:
        return (cmg_core){CMG_CORE_BOX, hull->half, hull};
    default:
        return (cmg_core){CMG_CORE_BOX, vec(0, 0, 0), NULL};
    }
}

double cmg_core_radius(const cmg_shape *shape) {
    return shape->type == CMG_SPHERE || shape->type == CMG_CAPSULE ? shape->radius : 0;
}

void cmg_place_cores(const cmg_placed_shape *a, const cmg_placed_shape *b, cmg_cores *cores) {
    cores->a = cmg_shape_core(a->shape, a->hull);
    cores->b = cmg_shape_core(b->shape, b->hull);
    const double(*rotation)[3] = b->frame.rotation;
    vec3 rows[3] = {vec_from(rotation[0]), vec_from(rotation[1]), vec_from(rotation[2])};
    for (int axis = 0; axis < 3; axis++)
        cores->axes[axis] = from_axes(rows, cmg_frame_axis(&a->frame, axis));
    /* Subtracting first keeps the precision far from the world's origin. */
    cores->centre = from_axes(rows, minus(vec_from(a->frame.origin), vec_from(b->frame.origin)));
    if (cores->a.hull)
        cores->centre = plus(cores->centre, from_axes(cores->axes, cores->a.hull->centre));
    if (cores->b.hull)
        cores->centre = minus(cores->centre, cores->b.hull->centre);
    cores->size = cmg_size_of_cores(cores);
}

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
        else if (cores->a.kind == CMG_CORE_BOX && cmg_overlap_boxes(cores, &result))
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
