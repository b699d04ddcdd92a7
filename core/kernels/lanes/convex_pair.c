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

/* As a fraction of the size, how near a face the contact must be for that face to hold it. */
#define CARRYING 8e-8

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

/* The way between the two bounding boxes, or the axis of B on which they overlap least. */
CMG_INLINE triple likeliest_normal(const core_lanes *cores) {
    triple room = room_between(cores, reach_of_core(cores)), normal;
    ints second = is_less(room.at[0], room.at[1]);
    ints third = is_less(greater_double(room.at[0], room.at[1]), room.at[2]);
    const ints chosen[3] = {~second & ~third, second & ~third, third};
    UNROLLED
    for (int k = 0; k < 3; k++)
        normal.at[k] = greater_double(
            room.at[k], (doubles)(chosen[k] & (ints)(CMG_AIM * cores->size + 1e-100)));
    doubles length = root_of_double(inner(normal, normal));
    UNROLLED
    for (int k = 0; k < 3; k++)
        normal.at[k] = with_sign_of(normal.at[k] / length, cores->centre.at[k]);
    return normal;
}

/* Negative inside. */
CMG_INLINE doubles distance_to_box(triple point, vec3 half) {
    triple room = difference(sizes_of(point), splat_triple(half)), beyond = beyond_box(point, half);
    doubles most = greater_double(room.at[0], greater_double(room.at[1], room.at[2]));
    return choose_double(is_at_most(most, splat_double(0)), most,
                         root_of_double(inner(beyond, beyond)));
}

/* The point of A that lies farthest against a direction, from its centre. */
static triple lowest_of_a(const core_lanes *cores, const triple *direction, ints wanted) {
    triple local = coordinates_along(cores->axes, reversed(*direction));
    return combination_of(cores->axes, farthest_point(&cores->a, local, wanted));
}

/* GJK creeps along a rim. The cylinder's point that is nearest to the box's is mostly the answer.
 */
static triple nearer_on_cylinder(const search_lanes *search, triple lowest) {
    const core_lanes *cores = search->cores;
    const double *half = cores->a.half.at;
    triple near = difference(lowest, beyond_box(sum(search->centre, lowest), search->b.half));
    near = coordinates_along(cores->axes, near);
    doubles aside = root_of_double(near.at[0] * near.at[0] + near.at[1] * near.at[1]);
    doubles shrink = half[0] / greater_double(aside, splat_double(half[0]));
    doubles along = -greater_double(-size_of_double(near.at[2]), splat_double(-half[2]));
    near = (triple){{near.at[0] * shrink, near.at[1] * shrink, with_sign_of(along, near.at[2])}};
    return combination_of(cores->axes, near);
}

/* Starts a search against a box from a point of A, which is given from A's centre. */
CMG_INLINE void start_at_box(search_lanes *search, triple lowest) {
    search->lowest = lowest;
    if (search->cores->a.kind == CMG_CORE_CYLINDER)
        lowest = nearer_on_cylinder(search, lowest);
    search->nearest = beyond_box(sum(search->centre, lowest), search->b.half);
}

/* What a half has found so far. */
typedef struct {
    ints wanted, open;
    doubles cutoff;
    doubles doubt; /* by how much the room along the normal may fall short, in sizes */
    triple lowest; /* a point of A near B, from its centre */
} progress;

/* Tries the likeliest normal, and sets up a search for the lanes which that leaves open. */
CMG_INLINE void start_whole(pair_half *half, progress *state, search_lanes *search) {
    const core_lanes *cores = &half->cores;
    triple normal = half->whole.normal;
    search->lowest = state->lowest = lowest_of_a(cores, &normal, state->wanted);
    triple lowest = sum(cores->centre, state->lowest);
    search->nearest = difference(lowest, farthest_point(&cores->b, normal, state->wanted));
    doubles room = inner(search->nearest, normal);
    half->whole.distance = snap_to_zero(room, cores->size);
    state->open &= ~is_less(state->cutoff, room);
    search->cores = cores;
    search->centre = cores->centre;
    search->b = cores->b;
    search->cutoff = state->cutoff;
    if (cores->b.kind == CMG_CORE_BOX) {
        /* The room along an axis is at most the answer, and any point's distance is at least the
         * answer. They meet in the commonest contact, a vertex on a face. */
        state->open &=
            ~is_at_most(distance_to_box(lowest, cores->b.half), room + CMG_AIM * cores->size);
        start_at_box(search, state->lowest);
    }
    search->open = state->open;
}

CMG_INLINE void end_whole(pair_half *half, progress *state, const search_lanes *search) {
    doubles distance = root_of_double(search->squared);
    separation_lanes *whole = &half->whole;
    whole->distance = choose_double(state->open, distance, whole->distance);
    whole->normal =
        choose_triple(state->open, scaled(search->nearest, 1 / distance), whole->normal);
    state->lowest = search->lowest;
    /* A point of the difference beside the origin leaves room for any depth. */
    ints searched = state->open;
    state->open &= search->open | is_at_most(distance, 2 * CMG_SETTLE * half->cores.size);
    state->doubt = choose_double(searched & ~state->open & ~search->stalled, splat_double(CMG_AIM),
                                 state->doubt);
}

static void separate_in_lanes(pair_half *halves, progress *states, int count) {
    search_lanes searches[HALVES];
    int owners[HALVES], started = 0;
    for (int i = 0; i < count; i++)
        halves[i].whole.normal = likeliest_normal(&halves[i].cores);
    for (int i = 0; i < count; i++) {
        start_whole(&halves[i], &states[i], &searches[started]);
        owners[started] = i;
        started += any_lane(states[i].open);
    }
    CMG_PER_ISA(cmg_search_distances)(searches, started);
    for (int i = 0; i < started; i++)
        end_whole(&halves[owners[i]], &states[owners[i]], &searches[i]);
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

CMG_INLINE doubles depth_of(const pair_half *half) {
    return greater_double(-half->whole.distance, splat_double(0));
}

/* Sets up a search for each face that does not carry the contact and may be within the cutoff, with
 * A moved clear of the box. Returns their number. */
static int start_faces(pair_half *half, const progress *state, search_lanes *searches, int *faces) {
    const core_lanes *cores = &half->cores;
    const separation_lanes *whole = &half->whole;
    triple centre = sum(cores->centre, scaled(whole->normal, depth_of(half)));
    triple reach = reach_of_core(cores), squares;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        doubles room = size_of_double(centre.at[k]) - (reach.at[k] + cores->b.half.at[k]);
        squares.at[k] = greater_double(room, splat_double(0)) * room;
    }
    doubles cutoff = state->cutoff + depth_of(half);
    ints wanted = state->wanted & is_at_most(whole->distance, state->cutoff);
    int count = 0;
    for (int face = 0; face < CMG_FACE_COUNT; face++) {
        int axis = face / 2;
        double sign = face % 2 ? -1 : 1;
        /* The room along the normal shrinks with the contact's distance from a face that leans
         * that way. */
        ints carrying = is_less(state->doubt, sign * CARRYING * whole->normal.at[axis]);
        half->gaps[face] = choose_double(carrying, whole->distance, splat_double(INFINITY));
        doubles across = centre.at[axis] - sign * cores->b.half.at[axis];
        doubles room = greater_double(size_of_double(across) - reach.at[axis], splat_double(0));
        doubles squared = room * room + squares.at[(axis + 1) % 3] + squares.at[(axis + 2) % 3];
        search_lanes *search = &searches[count];
        search->open = wanted & ~carrying & is_at_most(squared, cutoff * cutoff);
        if (!any_lane(search->open))
            continue;
        search->cores = cores;
        search->centre = centre;
        search->centre.at[axis] = across;
        search->b = cores->b;
        search->b.half.at[axis] = 0;
        search->cutoff = cutoff;
        start_at_box(search, state->lowest);
        faces[count++] = face;
    }
    return count;
}

static void end_face(pair_half *half, int face, ints wanted, const search_lanes *search) {
    doubles distance = root_of_double(search->squared);
    for (unsigned lanes = mask_bits(search->open); lanes;) {
        int lane = take_double_lane(&lanes);
        cmg_cores row = cores_in_lane(search->cores, lane);
        row.centre = triple_in_lane(search->centre, lane);
        row.b = search->b;
        cmg_simplex simplex;
        distance[lane] =
            cmg_gjk(&row, triple_in_lane(search->nearest, lane), search->cutoff[lane], &simplex)
                .distance;
    }
    doubles own = greater_double(distance - depth_of(half), half->whole.distance);
    half->gaps[face] = choose_double(wanted, own, half->gaps[face]);
}

static void measure_faces(pair_half *halves, const progress *states, int count) {
    search_lanes searches[MOST_SEARCHES];
    ints wanted[MOST_SEARCHES];
    int faces[MOST_SEARCHES], total = 0;
    for (int i = 0; i < count; i++)
        total += start_faces(&halves[i], &states[i], searches + total, faces + total);
    for (int i = 0; i < total; i++)
        wanted[i] = searches[i].open;
    CMG_PER_ISA(cmg_search_distances)(searches, total);
    for (int i = 0; i < total; i++)
        end_face(&halves[searches[i].cores != &halves[0].cores], faces[i], wanted[i], &searches[i]);
}

/* ---- The pair ---- */

void CMG_PER_ISA(cmg_core_gaps)(pair_half *halves, int count, int features, double radii) {
    progress states[HALVES];
    for (int i = 0; i < count; i++) {
        states[i].wanted = states[i].open = is_less(splat_double(-INFINITY), halves[i].limit);
        states[i].cutoff = greater_double(halves[i].limit + radii, splat_double(0)) +
                           LIMIT_MARGIN * (halves[i].cores.size + radii);
        states[i].lowest = halves[i].whole.normal = (triple){0};
        halves[i].whole.distance = splat_double(0);
        states[i].doubt = splat_double(CMG_SETTLE);
    }
    if (!is_round(&halves->cores.a) || !is_round(&halves->cores.b))
        separate_in_lanes(halves, states, count);
    for (int i = 0; i < count; i++) {
        separate_by_rows(&halves[i].cores, states[i].cutoff, states[i].open, &halves[i].whole);
        halves[i].gaps[0] = halves[i].whole.distance;
    }
    if (features == CMG_FACE_COUNT)
        measure_faces(halves, states, count);
    for (int i = 0; i < count; i++) {
        doubles *gaps = halves[i].gaps, size = halves[i].cores.size + radii;
        for (int k = 0; k < features; k++)
            gaps[k] = choose_double(states[i].wanted, snap_to_zero(gaps[k] - radii, size),
                                    splat_double(INFINITY));
    }
}

/* The work is done in the frame of the shape that ranks higher. */
static int rank(const shape_lanes *shape) {
    static const int ranks[CMG_SHAPE_TYPE_COUNT] = {
        [CMG_SPHERE] = 0,   [CMG_CAPSULE] = 1,   [CMG_CONVEX] = 2, [CMG_ELLIPSOID] = 3,
        [CMG_CYLINDER] = 4, [CMG_RECTANGLE] = 5, [CMG_BOX] = 6};
    return ranks[shape->plan->type];
}

bool CMG_PER_ISA(cmg_convex_pair_normal)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                         floats *gaps, floats normal[3]) {
    /* The boxes around the two shapes first rule out the lanes that they can. */
    box_pair boxes;
    relate_boxes(a, b, &boxes);
    limit = choose(-face_overlap(&boxes, BOX_SPANS).depth <= limit, limit, splat(-INFINITY));
    if (!any_lane(limit > -INFINITY))
        return false;
    const shape_lanes *first = rank(a) > rank(b) ? b : a, *second = first == a ? b : a;
    pair_half halves[HALVES];
    int count = 0;
    for (int half = 0; half < HALVES; half++) {
        halves[count].limit = widen(limit, half);
        if (any_lane(is_less(splat_double(-INFINITY), halves[count].limit)))
            place_cores(first, second, half, &halves[count++].cores);
    }
    if (count == 0)
        return false;
    int features = second->plan->features;
    CMG_PER_ISA(cmg_core_gaps)
    (halves, count, features, a->plan->core_radius + b->plan->core_radius);
    for (int i = 0; i < features; i++)
        gaps[i] = choose(limit > -INFINITY, narrow(halves[0].gaps[i], halves[count - 1].gaps[i]),
                         splat(INFINITY));
    for (int k = 0; normal && k < 3; k++) {
        normal[k] = splat(0);
        UNROLLED
        for (int m = 0; m < 3; m++)
            normal[k] += second->axes[m][k] *
                         narrow(halves[0].whole.normal.at[m], halves[count - 1].whole.normal.at[m]);
        normal[k] = second == a ? normal[k] : -normal[k];
    }
    return true;
}

bool CMG_PER_ISA(cmg_convex_pair)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                  floats *gaps) {
    return CMG_PER_ISA(cmg_convex_pair_normal)(a, b, limit, gaps, NULL);
}
