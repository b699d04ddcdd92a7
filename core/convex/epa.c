/* A polytope inside the cores' difference grows toward its surface. The polytope's nearest face
 * bounds the depth from below and each direction tried bounds it from above. The answer stands
 * only when the two meet; otherwise the search over all directions takes over. */
#include "core/convex/epa.h"

#include "core/convex/round_depth.h"

enum { MAX_POINTS = 128, MAX_FACES = 2 * MAX_POINTS, MAX_EDGES = 3 * MAX_FACES, MAX_POLISHES = 64 };

/* As a fraction of the size, how far beyond a face a point must be to count as outside it. */
#define COPLANAR 1e-14
/* Likewise, how far apart the cores are set for polishing. */
#define CLEARANCE 0.02

typedef struct {
    vec3 normal; /* outward, of unit length */
    double distance;
    uint8_t corners[3];
} face;

typedef struct {
    uint8_t from, to;
} edge;

typedef struct {
    vec3 points[MAX_POINTS];
    face faces[MAX_FACES];
    int point_count, face_count;
} polytope;

static bool add_face(polytope *shape, int a, int b, int c) {
    vec3 apex = shape->points[a];
    vec3 normal = cross(minus(shape->points[b], apex), minus(shape->points[c], apex));
    double length = norm(normal);
    if (!(length > 0) || shape->face_count == MAX_FACES)
        return false;
    normal = times(normal, 1 / length);
    shape->faces[shape->face_count++] =
        (face){normal, dot(normal, apex), {(uint8_t)a, (uint8_t)b, (uint8_t)c}};
    return true;
}

/* A direction square to the one, two or three points so far. */
static vec3 direction_off(const polytope *shape) {
    if (shape->point_count == 1)
        return vec(0, 0, 1);
    vec3 line = minus(shape->points[1], shape->points[0]);
    if (shape->point_count == 3)
        return cross(line, minus(shape->points[2], shape->points[0]));
    return square_to(line);
}

/* False if the difference ends at the origin, as when the cores just touch or are both flat. */
static bool make_tetrahedron(polytope *shape, const cmg_cores *cores, cmg_depth *best) {
    while (shape->point_count < 4) {
        vec3 direction = direction_off(shape);
        if (!(norm(direction) > 0))
            return false;
        vec3 point = cmg_try_direction(cores, unit(direction), best);
        if (best->depth <= CMG_AIM * cores->size)
            return false;
        shape->points[shape->point_count++] = point;
    }
    vec3 *points = shape->points;
    vec3 base = cross(minus(points[1], points[0]), minus(points[2], points[0]));
    int b = dot(base, minus(points[3], points[0])) > 0 ? 2 : 1, c = 3 - b;
    return add_face(shape, 0, b, c) && add_face(shape, 3, b, 0) && add_face(shape, 3, c, b) &&
           add_face(shape, 3, 0, c);
}

static const face *nearest_face(const polytope *shape) {
    int nearest = 0;
    double least = shape->faces[0].distance;
    for (int i = 1; i < shape->face_count; i++) {
        nearest = shape->faces[i].distance < least ? i : nearest;
        least = lesser(shape->faces[i].distance, least);
    }
    return &shape->faces[nearest];
}

/* An edge between two removed faces comes up once each way, and is no part of the hole's rim. */
static int toggle_edge(edge *rim, int count, uint8_t from, uint8_t to) {
    for (int i = 0; i < count; i++) {
        if (rim[i].from == to && rim[i].to == from) {
            rim[i] = rim[count - 1];
            return count - 1;
        }
    }
    rim[count] = (edge){from, to};
    return count + 1;
}

/* The surface stays closed whichever faces rounding removes, and the lower bound needs no more. */
static bool expand(polytope *shape, vec3 point, double coplanar) {
    if (shape->point_count == MAX_POINTS)
        return false;
    edge rim[MAX_EDGES];
    int rim_count = 0;
    for (int i = shape->face_count - 1; i >= 0; i--) {
        face *seen = &shape->faces[i];
        if (dot(seen->normal, point) - seen->distance <= coplanar)
            continue;
        rim_count = toggle_edge(rim, rim_count, seen->corners[0], seen->corners[1]);
        rim_count = toggle_edge(rim, rim_count, seen->corners[1], seen->corners[2]);
        rim_count = toggle_edge(rim, rim_count, seen->corners[2], seen->corners[0]);
        *seen = shape->faces[--shape->face_count];
    }
    int apex = shape->point_count++;
    shape->points[apex] = point;
    for (int i = 0; i < rim_count; i++)
        if (!add_face(shape, rim[i].from, rim[i].to, apex))
            return false;
    return rim_count > 0;
}

/* Returns a lower bound of the depth. */
static double grow(polytope *shape, const cmg_cores *cores, cmg_depth *best) {
    double lower = 0;
    for (;;) {
        const face *nearest = nearest_face(shape);
        lower = greater(lower, nearest->distance);
        vec3 point = cmg_try_direction(cores, nearest->normal, best);
        if (best->depth - lower <= CMG_AIM * cores->size ||
            !expand(shape, point, COPLANAR * cores->size))
            return lower;
    }
}

/* On an ellipsoid a depth that is nearly right leaves the direction much less so, and a box's faces
 * are measured after a move along it. Moved clear that way, the cores have a normal that is closer
 * to the best. */
static void polish(const cmg_cores *cores, cmg_depth *best) {
    cmg_cores clear = *cores;
    for (int step = 0; step < MAX_POLISHES; step++) {
        double before = best->depth;
        clear.centre =
            minus(cores->centre, times(best->direction, before + CLEARANCE * cores->size));
        cmg_simplex simplex;
        vec3 start = cmg_difference_support(&clear, best->direction);
        cmg_separation apart = cmg_gjk(&clear, start, INFINITY, &simplex);
        if (!(apart.distance > 0))
            return;
        cmg_try_direction(cores, opposite(apart.normal), best);
        if (before - best->depth <= COPLANAR * cores->size)
            return;
    }
}

cmg_separation cmg_epa(const cmg_cores *cores, const cmg_simplex *simplex) {
    polytope shape;
    shape.point_count = simplex->count;
    shape.face_count = 0;
    for (int i = 0; i < simplex->count; i++)
        shape.points[i] = simplex->points[i];
    cmg_depth best = {.depth = INFINITY};
    double lower = make_tetrahedron(&shape, cores, &best) ? grow(&shape, cores, &best) : 0;
    if (best.depth - lower > CMG_SETTLE * cores->size && !cmg_find_round_depth(cores, &best))
        cmg_search_depth(cores, lower, &best);
    if (best.depth - lower > CMG_AIM * cores->size &&
        (cores->a.kind == CMG_CORE_ELLIPSOID || cores->b.kind == CMG_CORE_ELLIPSOID))
        polish(cores, &best);
    return (cmg_separation){-greater(best.depth, 0), opposite(best.direction), false};
}
