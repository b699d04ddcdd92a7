#include "core/convex/convex.h"

#include "core/convex/gjk.h"

/* As a fraction of the size, the margin by which a gap must pass the limit to be cut short. It is
 * above any error of the full computation, so the limit cannot change a gap that is below it. */
#define LIMIT_MARGIN 1e-5

/* A face whose own normal has this much of the contact's normal holds the contact. The share is
 * large enough that the normal's error cannot matter. */
#define CARRYING_SHARE 0.125

static int feature_count(const cmg_placed_shape *placed) {
    return placed->split ? CMG_FACE_COUNT : 1;
}

static double face_sign(int face) {
    return face % 2 == 0 ? 1 : -1;
}

static void keep_face_of_a(cmg_cores *cores, int face) {
    double *half = &cores->a.half.at[face / 2];
    cores->centre = plus(cores->centre, times(cores->axes[face / 2], face_sign(face) * *half));
    *half = 0;
}

static void keep_face_of_b(cmg_cores *cores, int face) {
    double *half = &cores->b.half.at[face / 2];
    cores->centre.at[face / 2] -= face_sign(face) * *half;
    *half = 0;
}

/* Lifting a shape out of a plane and then taking off the depth leaves each feature's height. */
static void gaps_to_plane(const cmg_cores *cores, const cmg_placed_shape *a, double *gaps) {
    for (int face = 0; face < feature_count(a); face++) {
        cmg_cores part = *cores;
        if (a->split)
            keep_face_of_a(&part, face);
        gaps[face] = cmg_support_of_a(&part, vec(0, 0, -1)).at[2] - cmg_core_radius(a->shape);
    }
}

/* B is a face that A does not cross. `lean` points roughly from it to A. */
static double distance_to_face(const cmg_cores *cores, vec3 reach, vec3 lean, double cutoff) {
    vec3 room = minus(absolute(cores->centre), plus(reach, cores->b.half));
    double least =
        norm(vec(greater(room.at[0], 0), greater(room.at[1], 0), greater(room.at[2], 0)));
    if (least > cutoff)
        return least;
    vec3 nearest = cmg_support_of_a(cores, opposite(lean));
    cmg_simplex simplex;
    vec3 start = minus(nearest, clamp_to_box(nearest, cores->b.half));
    return cmg_gjk(cores, start, cutoff, &simplex).distance;
}

/* The signed distance of each face of the box B from A, which has been moved clear of it. */
static void measure_faces(const cmg_cores *cores, cmg_separation whole, double cutoff,
                          double distances[CMG_FACE_COUNT]) {
    double depth = greater(-whole.distance, 0);
    vec3 reach = cmg_reach_of_a(cores);
    for (int face = 0; face < CMG_FACE_COUNT; face++) {
        distances[face] = whole.distance;
        if (face_sign(face) * whole.normal.at[face / 2] > CARRYING_SHARE)
            continue;
        cmg_cores part = *cores;
        keep_face_of_b(&part, face);
        vec3 lean = minus(part.centre, clamp_to_box(part.centre, part.b.half));
        double distance = distance_to_face(&part, reach, lean, cutoff + depth) - depth;
        distances[face] = greater(distance, whole.distance);
    }
}

static void measure_features(cmg_cores *cores, const cmg_placed_shape *a, const cmg_placed_shape *b,
                             double cutoff, double *distances) {
    cmg_separation whole = cmg_separate_cores(cores, cutoff);
    if (!b->split || whole.distance > cutoff) {
        for (int i = 0; i < feature_count(a) * feature_count(b); i++)
            distances[i] = whole.distance;
        return;
    }
    if (whole.distance < 0)
        cores->centre = minus(cores->centre, times(whole.normal, whole.distance));
    if (!a->split) {
        measure_faces(cores, whole, cutoff, distances);
        return;
    }
    /* That a face of B holds the contact does not tell which faces of A it meets. */
    whole.normal = vec(0, 0, 0);
    for (int face = 0; face < CMG_FACE_COUNT; face++) {
        cmg_cores part = *cores;
        keep_face_of_a(&part, face);
        measure_faces(&part, whole, cutoff, &distances[(size_t)face * CMG_FACE_COUNT]);
    }
}

static void ordered_gaps(const cmg_placed_shape *a, const cmg_placed_shape *b, double limit,
                         double *gaps) {
    cmg_cores cores;
    cmg_place_cores(a, b, &cores);
    if (b->shape->type == CMG_PLANE) {
        gaps_to_plane(&cores, a, gaps);
        return;
    }
    double radii = cmg_core_radius(a->shape) + cmg_core_radius(b->shape);
    double cutoff = greater(limit + radii, 0) + LIMIT_MARGIN * (cores.size + radii);
    measure_features(&cores, a, b, cutoff, gaps);
    for (int i = 0; i < feature_count(a) * feature_count(b); i++)
        gaps[i] -= radii;
}

/* The work is done in the frame of the shape that ranks higher. */
static int rank(const cmg_placed_shape *placed) {
    static const int ranks[CMG_SHAPE_TYPE_COUNT] = {
        [CMG_SPHERE] = 0,    [CMG_CAPSULE] = 1, [CMG_CONVEX] = 2, [CMG_CYLINDER] = 3,
        [CMG_RECTANGLE] = 4, [CMG_BOX] = 5,     [CMG_PLANE] = 7};
    return ranks[placed->shape->type] + placed->split;
}

void cmg_convex_gaps(const cmg_placed_shape *a, const cmg_placed_shape *b, double limit,
                     double *gaps) {
    /* Two split boxes rank the same, so a swap never needs the gaps transposed. */
    if (rank(a) > rank(b))
        ordered_gaps(b, a, limit, gaps);
    else
        ordered_gaps(a, b, limit, gaps);
}

void cmg_convex_bounds(const cmg_placed_shape *placed, double lower[3], double upper[3]) {
    cmg_core core = cmg_shape_core(placed);
    for (int axis = 0; axis < 3; axis++) {
        vec3 direction = vec_from(placed->frame.rotation[axis]);
        double middle = placed->frame.origin[axis], low, high;
        if (core.hull) {
            middle += dot(core.hull->centre, direction);
            cmg_hull_span(core.hull, direction, &low, &high);
        } else {
            high = dot(cmg_core_support(&core, direction), direction);
            high += cmg_core_radius(placed->shape);
            low = -high;
        }
        lower[axis] = middle + low;
        upper[axis] = middle + high;
    }
}
