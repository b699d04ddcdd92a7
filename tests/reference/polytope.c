#include "tests/reference/polytope.h"

#include <math.h>

typedef struct {
    double x, y, z;
} point;

/* A core or a face, as a hull of points. A sphere's core is one point. */
typedef struct {
    point corner[8]; /* bit k of an index is set on the negative side of axis k */
    point axis[3];
    int corners;
} core;

static point add(point a, point b) {
    return (point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static point subtract(point a, point b) {
    return (point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static point times(point a, double factor) {
    return (point){a.x * factor, a.y * factor, a.z * factor};
}

static double inner(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static point outer(point a, point b) {
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double length(point a) {
    return sqrt(inner(a, a));
}

static point from_array(const double values[3]) {
    return (point){values[0], values[1], values[2]};
}

/* Rodrigues' formula in the quaternion's terms. */
static point turn(const double pose[7], point v) {
    point u = from_array(pose + 4);
    double w = pose[3];
    point twist = outer(u, add(outer(u, v), times(v, w)));
    return add(v, times(twist, 2 / (w * w + inner(u, u))));
}

void polytope_transform(const double pose[7], const double local[3], double world[3]) {
    point result = add(from_array(pose), turn(pose, from_array(local)));
    world[0] = result.x;
    world[1] = result.y;
    world[2] = result.z;
}

/* The core, measured from `origin`. A plane's is a point of it. */
static core make_core(const polytope *shape, point origin) {
    static const int corners[] = {1, 8, 4, 1};
    static const point units[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    core result = {.corners = corners[shape->kind]};
    point centre = add(subtract(from_array(shape->pose), origin),
                       turn(shape->pose, from_array(shape->offset)));
    for (int k = 0; k < 3; k++)
        result.axis[k] = turn(shape->pose, turn(shape->offset, units[k]));
    for (int i = 0; i < result.corners; i++) {
        result.corner[i] = centre;
        for (int k = 0; 1 << k < result.corners; k++) {
            double step = i >> k & 1 ? -shape->size[k] : shape->size[k];
            result.corner[i] = add(result.corner[i], times(result.axis[k], step));
        }
    }
    return result;
}

static double radius_of(const polytope *shape) {
    return shape->kind == POLYTOPE_SPHERE ? shape->size[0] : 0;
}

static double lowest(const core *shape, point direction) {
    double least = INFINITY;
    for (int i = 0; i < shape->corners; i++)
        least = fmin(least, inner(shape->corner[i], direction));
    return least;
}

/* A core that is no box is its own only face. */
static core face_of(const core *shape, int face) {
    if (shape->corners < 8)
        return *shape;
    core result = {.corners = 0};
    for (int i = 0; i < 8; i++)
        if ((i >> face / 2 & 1) == face % 2)
            result.corner[result.corners++] = shape->corner[i];
    return result;
}

static int face_count(const core *shape) {
    return shape->corners == 8 ? 6 : 1;
}

static double point_to_segment(point p, point from, point to) {
    point along = subtract(to, from);
    double t = fmin(1, fmax(0, inner(subtract(p, from), along) / inner(along, along)));
    return length(subtract(p, add(from, times(along, t))));
}

static double point_to_triangle(point p, const point corner[3]) {
    point normal = outer(subtract(corner[1], corner[0]), subtract(corner[2], corner[0]));
    double nearest_side = INFINITY;
    bool above = true;
    for (int i = 0; i < 3; i++) {
        point from = corner[i], to = corner[(i + 1) % 3];
        nearest_side = fmin(nearest_side, point_to_segment(p, from, to));
        above = above && inner(outer(subtract(to, from), subtract(p, from)), normal) >= 0;
    }
    return above ? fabs(inner(subtract(p, corner[0]), normal)) / length(normal) : nearest_side;
}

static double point_to_face(point p, const core *face) {
    if (face->corners == 1)
        return length(subtract(p, face->corner[0]));
    return fmin(point_to_triangle(p, face->corner), point_to_triangle(p, face->corner + 1));
}

/* From where the first segment's line passes the second's; infinite if that is beyond its ends. */
static double crossing_distance(point a0, point a1, point b0, point b1) {
    point along = subtract(a1, a0), other = subtract(b1, b0), normal = outer(along, other);
    double t = inner(outer(subtract(b0, a0), other), normal) / inner(normal, normal);
    return t >= 0 && t <= 1 ? point_to_segment(add(a0, times(along, t)), b0, b1) : INFINITY;
}

/* For faces that do not pass through each other. */
static double face_to_face(const core *a, const core *b) {
    static const int ring[5] = {0, 1, 3, 2, 0};
    double least = INFINITY;
    for (int i = 0; i < a->corners; i++)
        least = fmin(least, point_to_face(a->corner[i], b));
    for (int i = 0; i < b->corners; i++)
        least = fmin(least, point_to_face(b->corner[i], a));
    for (int i = 0; a->corners == 4 && i < 4; i++)
        for (int j = 0; b->corners == 4 && j < 4; j++)
            least = fmin(least, crossing_distance(a->corner[ring[i]], a->corner[ring[i + 1]],
                                                  b->corner[ring[j]], b->corner[ring[j + 1]]));
    return least;
}

/* Each face of the two cores' Minkowski difference is normal to two of their six axes. Returns
 * the move of A that parts them. */
static point part(const core *a, const core *b, polytope_gaps *result) {
    point axes[6] = {a->axis[0], a->axis[1], a->axis[2], b->axis[0], b->axis[1], b->axis[2]};
    point moves[30], best = {0, 0, 0};
    double depths[30], depth = INFINITY;
    int count = 0;
    for (int i = 0; i < 6; i++) {
        for (int j = 0; j < 6; j++) {
            point normal = outer(axes[i], axes[j]);
            if (length(normal) < 1e-12)
                continue;
            normal = times(normal, 1 / length(normal));
            depths[count] = -lowest(b, times(normal, -1)) - lowest(a, normal);
            moves[count] = times(normal, depths[count]);
            if (depths[count] < depth) {
                depth = depths[count];
                best = moves[count];
            }
            count++;
        }
    }
    if (depth <= 0)
        return (point){0, 0, 0};
    result->depth = depth;
    for (int i = 0; i < count; i++)
        if (length(subtract(times(moves[i], depth / depths[i]), best)) > 1e-7)
            result->runner_up = fmin(result->runner_up, depths[i]);
    return best;
}

/* The distance of a face of `shape` from a plane, once it is lifted out by `depth`. */
static double face_to_plane(const core *face, const core *plane, double depth) {
    return lowest(face, plane->axis[2]) + depth - inner(plane->corner[0], plane->axis[2]);
}

polytope_gaps polytope_reference(const polytope *a, const polytope *b) {
    if (a->kind == POLYTOPE_PLANE) {
        const polytope *plane = a;
        a = b;
        b = plane;
    }
    core first = make_core(a, from_array(a->pose)), second = make_core(b, from_array(a->pose));
    int columns = b->split ? 6 : 1;
    polytope_gaps result = {
        .count = (a->split ? 6 : 1) * columns, .least = INFINITY, .runner_up = INFINITY};
    if (b->kind == POLYTOPE_PLANE) {
        result.depth = fmax(0, -face_to_plane(&first, &second, 0));
    } else {
        point move = part(&first, &second, &result);
        for (int i = 0; i < first.corners; i++)
            first.corner[i] = add(first.corner[i], move);
    }
    for (int i = 0; i < result.count; i++)
        result.gap[i] = INFINITY;
    for (int i = 0; i < face_count(&first); i++) {
        for (int j = 0; j < face_count(&second); j++) {
            core face_a = face_of(&first, i), face_b = face_of(&second, j);
            double distance = b->kind == POLYTOPE_PLANE
                                  ? face_to_plane(&face_a, &second, result.depth)
                                  : face_to_face(&face_a, &face_b);
            double *gap = &result.gap[(a->split ? i : 0) * columns + (b->split ? j : 0)];
            *gap = fmin(*gap, distance - result.depth - radius_of(a) - radius_of(b));
            result.least = fmin(result.least, *gap);
        }
    }
    return result;
}

void polytope_bounds(const polytope *shape, double lower[3], double upper[3]) {
    core points = make_core(shape, (point){0, 0, 0});
    for (int k = 0; k < 3; k++) {
        point direction = {k == 0, k == 1, k == 2};
        lower[k] = lowest(&points, direction) - radius_of(shape);
        upper[k] = -lowest(&points, times(direction, -1)) + radius_of(shape);
    }
}

double polytope_height(const polytope *plane, const double where[3]) {
    core surface = make_core(plane, from_array(where));
    return -inner(surface.corner[0], surface.axis[2]);
}
