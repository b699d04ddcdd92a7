#include "core/touch/spot.h"

#include "core/convex/height_field.h"
#include "core/convex/placed.h"
#include "core/touch/patch.h"

/* Surfaces lie flat on each other while they part by no more than this many metres, and no more
 * than this share of the smaller shape. */
#define FLAT 1e-4
#define FLAT_SHARE 0.01

static double flat_for(const cmg_shape *shape, const cmg_core *core) {
    vec3 half = core->half;
    double size =
        2 * (greater(half.at[0], greater(half.at[1], half.at[2])) + cmg_core_radius(shape));
    return size > 0 ? lesser(FLAT, FLAT_SHARE * size) : FLAT;
}

/* The patches of all the prisms that A meets as it does the nearest. */
typedef struct {
    const cmg_cores *cores;
    cmg_separation least;
    double flat;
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
    cmg_patch patch = cmg_find_patch(&cores, own.normal, all->flat);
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
static vec3 middle_on_field(const cmg_cores *cores, cmg_separation least, double flat) {
    field_patches all = {
        .cores = cores, .least = least, .flat = flat, .nearest_distance = INFINITY};
    cmg_visit_prisms(cores, least.distance + flat, add_prism, &all);
    if (all.area == 0 && all.length == 0)
        return all.nearest;
    vec3 middle =
        all.area > 0 ? times(all.by_area, 1 / all.area) : times(all.by_length, 1 / all.length);
    return fabs(cmg_above_field(cores->b.hull, middle)) <= flat ? middle : all.nearest;
}

static cmg_spot find_in_frame_of_b(const cmg_placed_shape *a, const cmg_placed_shape *b,
                                   double limit) {
    cmg_cores cores;
    cmg_place_cores(a, b, &cores);
    cmg_separation least = cmg_separate_shapes(a->shape, b->shape, &cores, limit);
    double flat = lesser(flat_for(a->shape, &cores.a), flat_for(b->shape, &cores.b));
    vec3 point = b->shape->type == CMG_PLANE ? cmg_find_patch_on_plane(&cores, flat).middle
                 : b->shape->type == CMG_HEIGHT_FIELD
                     ? middle_on_field(&cores, least, flat)
                     : cmg_find_patch(&cores, least.normal, flat).middle;
    double rise = (least.distance - cmg_core_radius(a->shape) + cmg_core_radius(b->shape)) / 2;
    point = plus(point, times(least.normal, rise));
    if (b->hull)
        point = plus(point, b->hull->centre);
    return (cmg_spot){plus(vec_from(b->frame.origin), cmg_out_of_frame(&b->frame, point)),
                      cmg_out_of_frame(&b->frame, least.normal)};
}

cmg_spot cmg_find_spot(const cmg_placed_shape *a, const cmg_placed_shape *b, double limit) {
    if (!cmg_is_flatter(a->shape, b->shape))
        return find_in_frame_of_b(a, b, limit);
    cmg_spot spot = find_in_frame_of_b(b, a, limit);
    return (cmg_spot){spot.point, opposite(spot.normal)};
}
