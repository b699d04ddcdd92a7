#include "core/convex/gjk.h"

#include "core/convex/cores.h"

/* Steps that rounding has made fruitless often still turn the simplex a better way. */
enum { MAX_STEPS = 256, MAX_FRUITLESS_STEPS = 4 };

/* The squared sine of an angle below which a triangle's normal is mostly rounding. */
#define THIN_TRIANGLE 1e-18

/* The point of a simplex that is nearest the origin, and the corners that it needs as bits. */
typedef struct {
    vec3 point;
    double squared;
    unsigned corners;
} nearest_point;

static inline nearest_point nearest_at(vec3 point, unsigned corners) {
    return (nearest_point){point, dot(point, point), corners};
}

static inline void keep_nearer(nearest_point *best, nearest_point other) {
    if (other.squared < best->squared)
        *best = other;
}

static inline nearest_point nearest_on_segment(const vec3 *points, int i, int j) {
    vec3 a = points[i], b = points[j], edge = minus(b, a);
    if (dot(a, edge) >= 0)
        return nearest_at(a, 1U << i);
    if (dot(b, edge) <= 0)
        return nearest_at(b, 1U << j);
    /* Cross products keep the result square to the edge, however short it is beside the edge. */
    vec3 point = times(cross(edge, cross(a, edge)), 1 / dot(edge, edge));
    return nearest_at(point, 1U << i | 1U << j);
}

/* Corner k is the newest. It was found beyond the others, so the answer needs it. */
static inline nearest_point nearest_on_triangle(const vec3 *points, int i, int j, int k) {
    vec3 apex = points[k], to_i = minus(points[i], apex), to_j = minus(points[j], apex);
    vec3 normal = cross(to_i, to_j);
    double squared = dot(normal, normal);
    bool thin = squared <= THIN_TRIANGLE * dot(to_i, to_i) * dot(to_j, to_j);
    vec3 swept = cross(normal, apex);
    /* The weights of corners i and j in the origin's projection, times `squared`. */
    double weight_i = -dot(swept, to_j), weight_j = dot(swept, to_i);
    if (!thin && weight_i >= 0 && weight_j >= 0 && weight_i + weight_j <= squared)
        return nearest_at(times(normal, dot(normal, apex) / squared), 1U << i | 1U << j | 1U << k);
    if (!thin && weight_i >= 0 && weight_j < 0)
        return nearest_on_segment(points, k, i);
    if (!thin && weight_j >= 0 && weight_i < 0)
        return nearest_on_segment(points, k, j);
    nearest_point best = nearest_on_segment(points, k, i);
    keep_nearer(&best, nearest_on_segment(points, k, j));
    return best;
}

/* The origin lies over the triangle of the first three points, on the side of the fourth. */
static nearest_point nearest_on_tetrahedron(const vec3 *points, bool may_hold_origin) {
    vec3 apex = points[3];
    vec3 edges[3] = {minus(points[0], apex), minus(points[1], apex), minus(points[2], apex)};
    double turn = copysign(1, dot(cross(edges[0], edges[1]), edges[2]));
    bool faces_origin[3], outside = false;
    for (int i = 0; i < 3; i++) {
        faces_origin[i] = turn * dot(cross(edges[i], edges[(i + 1) % 3]), apex) > 0;
        outside |= faces_origin[i];
    }
    if (!outside && may_hold_origin)
        return nearest_at(vec(0, 0, 0), 15);
    nearest_point best = {.squared = INFINITY};
    for (int i = 0; i < 3; i++)
        if (faces_origin[i] || !outside)
            keep_nearer(&best, nearest_on_triangle(points, i, (i + 1) % 3, 3));
    return best;
}

/* Adds a point, and drops those that the new nearest point does not need. */
static nearest_point extend(cmg_simplex *simplex, vec3 point, bool may_hold_origin) {
    vec3 *points = simplex->points;
    int count = simplex->count;
    points[count++] = point;
    nearest_point nearest = count == 2   ? nearest_on_segment(points, 1, 0)
                            : count == 3 ? nearest_on_triangle(points, 0, 1, 2)
                                         : nearest_on_tetrahedron(points, may_hold_origin);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        points[kept] = points[i];
        kept += (int)(nearest.corners >> i & 1);
    }
    simplex->count = kept;
    return nearest;
}

cmg_separation cmg_gjk(const cmg_cores *cores, vec3 start, double cutoff, cmg_simplex *simplex) {
    simplex->points[0] = start;
    simplex->count = 1;
    nearest_point nearest = nearest_at(start, 1);
    double aim = CMG_AIM * cores->size, upper = INFINITY;
    cmg_separation lower = {.distance = -INFINITY};
    for (int step = 0, fruitless = 0; step < MAX_STEPS; step++) {
        double distance = sqrt(nearest.squared);
        if (distance <= aim)
            return (cmg_separation){.distance = 0};
        if (distance < upper)
            upper = distance;
        else if (++fruitless > MAX_FRUITLESS_STEPS)
            break;
        vec3 point = cmg_difference_support(cores, opposite(nearest.point));
        double inverse = 1 / distance, room = dot(point, nearest.point) * inverse;
        if (room > lower.distance)
            lower = (cmg_separation){room, times(nearest.point, inverse), false};
        if (lower.distance > cutoff)
            return lower;
        if (upper - lower.distance <= aim)
            break;
        nearest = extend(simplex, point, lower.distance <= 0);
    }
    /* Stopping short beside the origin proves nothing: the cores may well overlap deeply. */
    if (lower.distance <= 0 && upper <= 100 * CMG_SETTLE * cores->size)
        return (cmg_separation){.distance = 0};
    return (cmg_separation){upper, lower.normal, upper - lower.distance > CMG_SETTLE * cores->size};
}
