#include "core/touch/spot.h"

#include "core/convex/height_field.h"
#include "core/convex/placed.h"
#include "core/touch/patch.h"

/* Surfaces lie flat on each other while they part by no more than this many metres, and no more
 * than this share of the smaller shape. */
#define FLAT 1e-4
#define FLAT_SHARE 0.01

static double flat_for(const cmg_shape_plan *shape) {
    const double *half = shape->core.half.at;
    double size = 2 * (greater(half[0], greater(half[1], half[2])) + shape->core_radius);
    return size > 0 ? lesser(FLAT, FLAT_SHARE * size) : FLAT;
}

/* The patches of all the prisms that A meets as it does the nearest. */
typedef struct {
    const cmg_cores *cores;
    cmg_separation least;
    double flat;
    cmg_facets *facets;
    vec3 by_area, by_length; /* the sums of their middles, so weighted */
    double area, length, nearest_distance;
    vec3 nearest;
} field_patches;

static double add_prism(void *context, const cmg_hull *prism) {
    field_patches *all = context;
    double limit = all->least.distance + all->flat;
    cmg_cores cores = cmg_with_prism(all->cores, prism);
    cmg_separation own = cmg_separate_cores(&cores, greater(limit, all->flat));
    vec3 turn = minus(own.normal, all->least.normal);
    if (own.distance > limit || dot(turn, turn) > FLAT_SHARE * FLAT_SHARE)
        return limit;
    cmg_patch patch = cmg_find_patch(&cores, own.normal, all->flat, all->facets);
    vec3 middle = plus(patch.middle, minus(prism->centre, all->cores->b.hull->centre));
    all->by_area = plus(all->by_area, times(middle, patch.area));
    all->by_length = plus(all->by_length, times(middle, patch.length));
    all->area += patch.area;
    all->length += patch.length;
    if (own.distance < all->nearest_distance) {
        all->nearest_distance = own.distance;
        all->nearest = middle;
    }
    return limit;
}

/* A shape that bridges a hollow has the middle of its patches in the air. It takes the nearest. */
static vec3 middle_on_field(const cmg_cores *cores, cmg_separation least, double flat,
                            cmg_facets *facets) {
    field_patches all = {.cores = cores,
                         .least = least,
                         .flat = flat,
                         .facets = facets,
                         .nearest_distance = INFINITY};
    cmg_visit_prisms(cores, least.distance + flat, add_prism, &all);
    if (all.area == 0 && all.length == 0)
        return all.nearest;
    vec3 middle =
        all.area > 0 ? times(all.by_area, 1 / all.area) : times(all.by_length, 1 / all.length);
    return fabs(cmg_above_field(cores->b.hull, middle)) <= flat ? middle : all.nearest;
}

static void relate(const cmg_touching_shape *a, const cmg_touching_shape *b, cmg_cores *cores) {
    cores->a = a->plan->core;
    cores->b = b->plan->core;
    for (int k = 0; k < 3; k++)
        cores->axes[k] = onto_axes(b->place.axes, a->place.axes[k]);
    cores->centre = onto_axes(b->place.axes, minus(a->place.origin, b->place.origin));
}

static bool is_solid_box(const cmg_shape_plan *shape) {
    return shape->core.kind == CMG_CORE_BOX && shape->type != CMG_PLANE &&
           shape->type != CMG_HEIGHT_FIELD;
}

/* The middle of the patch, on B's core and in its frame. */
static vec3 find_middle(const cmg_touching_shape *a, const cmg_touching_shape *b,
                        const cmg_spot_search *search, cmg_separation *least) {
    cmg_cores cores;
    relate(a, b, &cores);
    double flat = lesser(flat_for(a->plan), flat_for(b->plan));
    vec3 middle;
    if (b->plan->type == CMG_BOX && is_solid_box(a->plan) &&
        cmg_lies_within_face(&cores, flat, least, &middle))
        return middle;
    cores.size = cmg_size_of_cores(&cores);
    if (dot(search->normal, search->normal) > 0)
        *least = (cmg_separation){search->gap + a->plan->core_radius + b->plan->core_radius,
                                  unit(onto_axes(b->place.axes, search->normal)), false};
    else
        *least = cmg_separate_shapes(a->shape, b->shape, &cores, search->limit);
    if (b->plan->type == CMG_PLANE)
        return cmg_find_patch_on_plane(&cores, flat, search->facets).middle;
    if (b->plan->type == CMG_HEIGHT_FIELD)
        return middle_on_field(&cores, *least, flat, search->facets);
    return cmg_find_patch(&cores, least->normal, flat, search->facets).middle;
}

cmg_spot cmg_find_spot(const cmg_touching_shape *a, const cmg_touching_shape *b,
                       cmg_spot_search search) {
    bool swapped = cmg_is_flatter(a->shape, b->shape);
    const cmg_touching_shape *upper = swapped ? b : a, *lower = swapped ? a : b;
    double sign = swapped ? -1 : 1;
    search.normal = times(search.normal, sign);
    cmg_separation least;
    vec3 point = find_middle(upper, lower, &search, &least);
    double rise = (least.distance - upper->plan->core_radius + lower->plan->core_radius) / 2;
    point = plus(point, times(least.normal, rise));
    return (cmg_spot){plus(lower->place.origin, from_axes(lower->place.axes, point)),
                      times(from_axes(lower->place.axes, least.normal), sign)};
}
