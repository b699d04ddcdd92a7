/* A cylinder in a box leaves it along its own axis, across that axis, or across an edge of the box.
 * No other direction can be the best, since a rim is curved only one way. */
#include "core/convex/closed_forms.h"

enum { MAX_STEPS = 48, SECTORS = 6 };

/* A direction must beat the best by more than rounding, so that ties go to the earlier one. */
static inline void try_direction(const cmg_cores *cores, vec3 way, cmg_separation *best) {
    vec3 axis = cores->axes[2], half = cores->a.half;
    double length = norm(way), offset = dot(way, cores->centre);
    double room = fabs(offset) - half.at[0] * norm(cross(way, axis)) -
                  half.at[2] * fabs(dot(way, axis)) - dot(absolute(way), cores->b.half);
    if (length > 1e-140 && room > (best->distance + CMG_AIM * cores->size) * length)
        *best = (cmg_separation){room / length, times(way, copysign(1 / length, offset)), false};
}

/* The normal of an ellipse, with half axes wide >= narrow, on its upper side where that passes
 * nearest to (x, y). This is (narrow * t, wide), where t is the least root of a concave function,
 * which Newton's steps approach from below. Without a root, any direction comes back. */
static void find_rim_normal(double wide, double narrow, double x, double y, double normal[2]) {
    double spread = wide * wide - narrow * narrow, t = 0;
    for (int i = 0; i < MAX_STEPS; i++) {
        double sine = 1 / sqrt(1 + t * t), slope = spread * sine * sine * sine + narrow * y;
        double step = (wide * fabs(x) - (spread * sine + narrow * y) * t) / slope;
        if (!(slope > 0 && step < 1e100))
            break;
        t += step;
        if (step <= 1e-7 * (1 + t))
            break;
    }
    normal[0] = copysign(narrow * t, x);
    normal[1] = wide;
}

/* Seen along the box's edges, the box is a rectangle and each rim an ellipse. Between two normals
 * of their straight sides, one corner faces one rim. */
static void try_rims(const cmg_cores *cores, int edges, cmg_separation *best) {
    int i = (edges + 1) % 3, j = (edges + 2) % 3;
    vec3 axis = cores->axes[2], lean = axis;
    lean.at[edges] = 0;
    double slant = norm(lean);
    if (slant < CMG_AIM)
        return;
    lean = times(lean, 1 / slant);
    vec3 first = along_axis(i, copysign(1, lean.at[i])),
         second = along_axis(j, copysign(1, lean.at[j]));
    vec3 turn = cross(first, second), side = cross(turn, lean);
    const vec3 bounds[SECTORS + 1] = {
        first, second, side, opposite(first), opposite(second), opposite(side), first};
    static const double signs[SECTORS][3] = {{1, 1, 1},    {-1, 1, 1},  {-1, 1, -1},
                                             {-1, -1, -1}, {1, -1, -1}, {1, -1, 1}};
    double wide = cores->a.half.at[0], narrow = wide * fabs(axis.at[edges]);
    for (int sector = 0; sector < SECTORS; sector++) {
        const double *sign = signs[sector];
        vec3 corner = plus(times(first, sign[0] * cores->b.half.at[i]),
                           times(second, sign[1] * cores->b.half.at[j]));
        vec3 way = minus(minus(cores->centre, times(axis, sign[2] * cores->a.half.at[2])), corner);
        way.at[edges] = 0;
        vec3 from = bounds[sector], to = bounds[sector + 1];
        bool within = dot(cross(from, way), turn) > 0 && dot(cross(way, to), turn) > 0;
        if ((within ? norm(way) : greater(dot(way, from), dot(way, to))) - narrow <= best->distance)
            continue;
        double normal[2];
        find_rim_normal(wide, narrow, dot(way, side), sign[2] * dot(way, lean), normal);
        try_direction(cores, plus(times(side, normal[0]), times(lean, sign[2] * normal[1])), best);
    }
}

bool cmg_sink_cylinder(const cmg_cores *cores, cmg_separation *result) {
    cmg_separation best = {.distance = -INFINITY};
    vec3 axis = cores->axes[2];
    for (int k = 0; k < 3; k++)
        try_direction(cores, along_axis(k, 1), &best);
    try_direction(cores, axis, &best);
    for (int k = 0; k < 3; k++)
        try_direction(cores, cross(along_axis(k, 1), axis), &best);
    for (int i = 0; i < 8 && best.distance <= 0; i++) {
        vec3 corner =
            times_each(cores->b.half, vec(i & 1 ? -1 : 1, i & 2 ? -1 : 1, i & 4 ? -1 : 1));
        try_direction(cores, cross(axis, cross(minus(cores->centre, corner), axis)), &best);
    }
    for (int k = 0; k < 3 && best.distance <= 0; k++)
        try_rims(cores, k, &best);
    *result = best;
    return best.distance <= 0;
}
