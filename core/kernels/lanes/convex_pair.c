/* The gap rule for a pair with a capsule, cylinder, ellipsoid or convex shape, in double, half a
 * tile at a time.
 *
 * The lanes settle cores that are apart, and a vertex sunk in a box's face. Two round shapes, other
 * overlaps and whatever else the lanes cannot prove go row by row to core/convex. Which way a gap
 * takes depends on its own row alone, and not on the limit. */
#include "core/convex/gjk.h"
#include "core/kernels/lanes/box_pair.h"
#include "core/kernels/lanes/core_lanes.h"
#include "core/kernels/lanes/kernels.h"

/* As a fraction of the size, the margin by which a gap must pass the limit to be cut short. It is
 * above any error of the full computation, so the limit cannot change a gap that is below it. */
#define LIMIT_MARGIN 1e-5

/* A face whose own normal has this much of the contact's normal holds the contact. The share is
 * large enough that the normal's error cannot matter. */
#define CARRYING_SHARE 0.125

/* How far A's bounding box reaches from its centre along each axis of the frame. */
CMG_INLINE triple reach_of_core(const core_lanes *cores) {
    triple axes[3] = {sizes_of(cores->axes[0]), sizes_of(cores->axes[1]), sizes_of(cores->axes[2])};
    return combination_of(axes, splat_triple(cores->a.half));
}

/* Between the two bounding boxes, on each axis. */
CMG_INLINE triple room_between(const core_lanes *cores, triple reach) {
    return difference(sizes_of(cores->centre), sum(reach, splat_triple(cores->b.half)));
}

/* ---- The whole cores ---- */

/* The axis of B that parts the two bounding boxes most, or on which they overlap least. */
CMG_INLINE triple likeliest_normal(const core_lanes *cores) {
    triple room = room_between(cores, reach_of_core(cores)), normal;
    ints second = is_less(room.at[0], room.at[1]);
    ints third = is_less(greater_double(room.at[0], room.at[1]), room.at[2]);
    const ints chosen[3] = {~second & ~third, second & ~third, third};
    UNROLLED
    for (int k = 0; k < 3; k++)
        normal.at[k] =
            (doubles)(chosen[k] & (ints)with_sign_of(splat_double(1), cores->centre.at[k]));
    return normal;
}

/* Negative inside. */
CMG_INLINE doubles distance_to_box(triple point, vec3 half) {
    triple room = difference(sizes_of(point), splat_triple(half)), beyond = beyond_box(point, half);
    doubles most = greater_double(room.at[0], greater_double(room.at[1], room.at[2]));
    return choose_double(is_at_most(most, splat_double(0)), most,
                         root_of_double(inner(beyond, beyond)));
}

/* Returns the wanted lanes that it leaves open. */
static ints separate_in_lanes(const core_lanes *cores, doubles cutoff, ints wanted,
                              separation_lanes *whole) {
    whole->normal = likeliest_normal(cores);
    triple lowest = lowest_of_a(cores, whole->normal, wanted);
    triple start = difference(lowest, farthest_point(&cores->b, whole->normal, wanted));
    doubles room = inner(start, whole->normal);
    whole->distance = snap_to_zero(room, cores->size);
    ints open = wanted & ~is_less(cutoff, room);
    if (cores->b.kind == CMG_CORE_BOX) {
        /* The room along an axis is at most the answer, and any point's distance is at least the
         * answer. They meet in the commonest contact, a vertex on a face. */
        open &= ~is_at_most(distance_to_box(lowest, cores->b.half), room + CMG_AIM * cores->size);
        start = beyond_box(lowest, cores->b.half);
    }
    if (!any_lane(open))
        return open;
    ints unproved = CMG_PER_ISA(cmg_core_distance)(cores, &start, cutoff, open, whole);
    /* A point of the difference beside the origin leaves room for any depth. */
    return unproved | (open & is_at_most(whole->distance, 2 * CMG_SETTLE * cores->size));
}

/* Spheres, capsules and cylinders have closed forms between them. */
static bool is_round(const cmg_core *core) {
    return core->kind == CMG_CORE_CYLINDER ||
           (core->kind == CMG_CORE_BOX && core->half.at[0] == 0 && core->half.at[1] == 0);
}

static void separate_by_rows(const core_lanes *cores, doubles cutoff, ints open,
                             separation_lanes *whole) {
    for (unsigned lanes = mask_bits(open); lanes;) {
        int lane = take_double_lane(&lanes);
        cmg_cores row = cores_in_lane(cores, lane);
        cmg_separation found = cmg_separate_cores(&row, cutoff[lane]);
        whole->distance[lane] = found.distance;
        set_triple_in_lane(&whole->normal, lane, found.rough ? (vec3){{0}} : found.normal);
    }
}

/* ---- The faces of a box B ---- */

/* B is a face that A does not cross. Lanes that are not wanted, or above the cutoff, get infinity.
 */
static doubles distance_to_face(const core_lanes *cores, triple reach, doubles cutoff,
                                ints wanted) {
    separation_lanes found = {.distance = splat_double(INFINITY)};
    triple room = room_between(cores, reach);
    UNROLLED
    for (int k = 0; k < 3; k++)
        room.at[k] = greater_double(room.at[k], splat_double(0));
    wanted &= is_at_most(inner(room, room), cutoff * cutoff);
    if (!any_lane(wanted))
        return found.distance;
    triple lean = beyond_box(cores->centre, cores->b.half);
    triple start = beyond_box(lowest_of_a(cores, lean, wanted), cores->b.half);
    ints open = CMG_PER_ISA(cmg_core_distance)(cores, &start, cutoff, wanted, &found);
    for (unsigned lanes = mask_bits(open); lanes;) {
        int lane = take_double_lane(&lanes);
        cmg_cores row = cores_in_lane(cores, lane);
        cmg_simplex simplex;
        found.distance[lane] =
            cmg_gjk(&row, triple_in_lane(start, lane), cutoff[lane], &simplex).distance;
    }
    return found.distance;
}

/* The signed distance of each face from A, once that is moved clear of the box. */
static void measure_faces(core_lanes *cores, const separation_lanes *whole, doubles cutoff,
                          ints wanted, doubles distances[CMG_FACE_COUNT]) {
    doubles depth = greater_double(-whole->distance, splat_double(0));
    triple centre = sum(cores->centre, scaled(whole->normal, depth)), reach = reach_of_core(cores);
    vec3 half = cores->b.half;
    wanted &= is_at_most(whole->distance, cutoff);
    for (int face = 0; face < CMG_FACE_COUNT; face++) {
        int axis = face / 2;
        double sign = face % 2 ? -1 : 1;
        ints carrying = is_less(splat_double(CARRYING_SHARE), sign * whole->normal.at[axis]);
        cores->centre = centre;
        cores->centre.at[axis] -= sign * half.at[axis];
        cores->b.half = half;
        cores->b.half.at[axis] = 0;
        doubles own = distance_to_face(cores, reach, cutoff + depth, wanted & ~carrying) - depth;
        distances[face] =
            choose_double(carrying, whole->distance, greater_double(own, whole->distance));
    }
}

/* ---- The pair ---- */

void CMG_PER_ISA(cmg_core_gaps)(core_lanes *cores, int features, double radii, doubles limit,
                                doubles *gaps) {
    ints wanted = is_less(splat_double(-INFINITY), limit);
    doubles cutoff =
        greater_double(limit + radii, splat_double(0)) + LIMIT_MARGIN * (cores->size + radii);
    separation_lanes whole = {0};
    ints open = is_round(&cores->a) && is_round(&cores->b)
                    ? wanted
                    : separate_in_lanes(cores, cutoff, wanted, &whole);
    separate_by_rows(cores, cutoff, open, &whole);
    gaps[0] = whole.distance;
    if (features == CMG_FACE_COUNT)
        measure_faces(cores, &whole, cutoff, wanted, gaps);
    for (int i = 0; i < features; i++)
        gaps[i] = choose_double(wanted, snap_to_zero(gaps[i] - radii, cores->size + radii),
                                splat_double(INFINITY));
}

static void find_half_of_gaps(const shape_lanes *a, const shape_lanes *b, int half, doubles limit,
                              doubles *gaps) {
    if (!any_lane(is_less(splat_double(-INFINITY), limit))) {
        for (int i = 0; i < b->plan->features; i++)
            gaps[i] = splat_double(INFINITY);
        return;
    }
    core_lanes cores;
    place_cores(a, b, half, &cores);
    CMG_PER_ISA(cmg_core_gaps)
    (&cores, b->plan->features, a->plan->core_radius + b->plan->core_radius, limit, gaps);
}

/* The work is done in the frame of the shape that ranks higher. */
static int rank(const shape_lanes *shape) {
    static const int ranks[CMG_SHAPE_TYPE_COUNT] = {
        [CMG_SPHERE] = 0,   [CMG_CAPSULE] = 1,   [CMG_CONVEX] = 2, [CMG_ELLIPSOID] = 3,
        [CMG_CYLINDER] = 4, [CMG_RECTANGLE] = 5, [CMG_BOX] = 6};
    return ranks[shape->plan->type];
}

bool CMG_PER_ISA(cmg_convex_pair)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                  floats *gaps) {
    /* The boxes around the two shapes first rule out the lanes that they can. */
    box_pair boxes;
    relate_boxes(a, b, &boxes);
    limit = choose(-face_overlap(&boxes, BOX_SPANS).depth <= limit, limit, splat(-INFINITY));
    if (!any_lane(limit > -INFINITY))
        return false;
    const shape_lanes *first = rank(a) > rank(b) ? b : a, *second = first == a ? b : a;
    doubles found[HALVES][CMG_FACE_COUNT];
    for (int half = 0; half < HALVES; half++)
        find_half_of_gaps(first, second, half, widen(limit, half), found[half]);
    for (int i = 0; i < second->plan->features; i++)
        gaps[i] = narrow(found[0][i], found[1][i]);
    return true;
}
