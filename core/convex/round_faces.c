/* A polytope grows from a tetrahedron until no vertex lies beyond any of its faces. If rounding
 * tangles it, the hull goes without a list, and is only slower. */
#include <stdlib.h>

#include "core/convex/hull.h"
#include "core/convex/vector.h"

enum { LEAST_VERTICES = 64, MOST_RIM = 256, FACES_PER_VERTEX = 16 };

/* The least share of its greatest reach that a round hull has in each of a few directions. */
#define ROUND 0.8
/* As fractions of the size, how far beyond a face a vertex must be to be added, and to see it. */
#define BEYOND 1e-10
#define COPLANAR 1e-14

/* Side k runs from corner k to the next, and `neighbours[k]` lies across it. */
typedef struct {
    cmg_hull_face face;
    const vec3 *corners[3];
    bool removed;
    int32_t place; /* in the finished list */
} triangle;

typedef struct {
    const cmg_hull *hull;
    double size;
    triangle *items;
    int32_t count, capacity;
    struct {
        int32_t face, side;
    } rim[MOST_RIM]; /* the sides around the hole, in order, of the faces that stay */
    int rim_count, depth;
} polytope;

static bool is_round(const cmg_hull *hull) {
    double least = INFINITY, most = 0;
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        if (x == 0 && y == 0 && z == 0)
            continue;
        vec3 direction = unit(vec(x, y, z));
        double reach = dot(cmg_hull_support(hull, direction), direction);
        least = lesser(least, reach);
        most = greater(most, reach);
    }
    return least > ROUND * most;
}

static bool add_triangle(polytope *shape, const vec3 *a, const vec3 *b, const vec3 *c) {
    vec3 normal = cross(minus(*b, *a), minus(*c, *a));
    if (shape->count == shape->capacity || !(dot(normal, *a) > 0))
        return false;
    normal = unit(normal);
    shape->items[shape->count++] = (triangle){{normal, dot(normal, *a), {0}}, {a, b, c}, false, 0};
    return true;
}

static bool start(polytope *shape) {
    static const vec3 ways[4] = {{{1, 1, 1}}, {{1, -1, -1}}, {{-1, 1, -1}}, {{-1, -1, 1}}};
    static const int corners[4][3] = {{1, 3, 2}, {0, 2, 3}, {0, 3, 1}, {0, 1, 2}};
    const vec3 *points[4];
    for (int i = 0; i < 4; i++)
        points[i] = cmg_farthest_vertex(shape->hull, ways[i]);
    for (int i = 0; i < 4; i++) {
        const int *own = corners[i];
        if (!add_triangle(shape, points[own[0]], points[own[1]], points[own[2]]))
            return false;
        for (int k = 0; k < 3; k++) /* Face i is the one that lacks point i. */
            shape->items[i].face.neighbours[k] = own[(k + 2) % 3];
    }
    return true;
}

/* Crosses a side of a removed face, and removes all beyond it that the point sees.
 * NOLINTNEXTLINE(misc-no-recursion): at most MOST_RIM levels deep */
static bool cross_side(polytope *shape, int32_t from, int side, vec3 point) {
    int32_t index = shape->items[from].face.neighbours[side];
    triangle *next = &shape->items[index];
    if (next->removed)
        return true;
    if (shape->rim_count == MOST_RIM || shape->depth == MOST_RIM)
        return false;
    int entry = next->face.neighbours[0] == from ? 0 : next->face.neighbours[1] == from ? 1 : 2;
    if (dot(next->face.normal, point) - next->face.distance <= COPLANAR * shape->size) {
        shape->rim[shape->rim_count].face = index;
        shape->rim[shape->rim_count++].side = entry;
        return true;
    }
    next->removed = true;
    shape->depth++;
    bool ok = cross_side(shape, index, (entry + 1) % 3, point) &&
              cross_side(shape, index, (entry + 2) % 3, point);
    shape->depth--;
    return ok;
}

static bool add_vertex(polytope *shape, int32_t seen, const vec3 *vertex) {
    shape->items[seen].removed = true;
    shape->rim_count = 0;
    for (int side = 0; side < 3; side++)
        if (!cross_side(shape, seen, side, *vertex))
            return false;
    int32_t first = shape->count, count = shape->rim_count;
    for (int i = 0; i < count; i++) {
        int side = shape->rim[i].side, after = (i + 1) % count;
        triangle *stays = &shape->items[shape->rim[i].face];
        const vec3 *joint =
            shape->items[shape->rim[after].face].corners[(shape->rim[after].side + 1) % 3];
        if (stays->corners[side] != joint ||
            !add_triangle(shape, stays->corners[(side + 1) % 3], joint, vertex))
            return false;
        int32_t *neighbours = shape->items[first + i].face.neighbours;
        neighbours[0] = shape->rim[i].face;
        neighbours[1] = first + after;
        neighbours[2] = first + (i + count - 1) % count;
        stays->face.neighbours[side] = first + i;
    }
    return count >= 3;
}

static bool grow(polytope *shape) {
    for (int32_t i = 0; i < shape->count; i++) {
        if (shape->items[i].removed)
            continue;
        const cmg_hull_face *face = &shape->items[i].face;
        const vec3 *vertex = cmg_farthest_vertex(shape->hull, face->normal);
        if (dot(*vertex, face->normal) - face->distance > BEYOND * shape->size &&
            !add_vertex(shape, i, vertex))
            return false;
    }
    return true;
}

/* Lists the faces by the patch of directions that each lies in, so that a search through them finds
 * the other hull's table in the processor's cache. */
static cmg_hull_faces *list_faces(polytope *shape, cmg_error *error) {
    enum { SIDE = 16, CELLS = 6 * SIDE * SIDE };
    int32_t starts[CELLS + 1] = {0};
    triangle *end = shape->items + shape->count;
    for (triangle *at = shape->items; at < end; at++)
        starts[cmg_cell_of(at->face.normal, SIDE) + 1] += !at->removed;
    for (int cell = 0; cell < CELLS; cell++)
        starts[cell + 1] += starts[cell];
    cmg_hull_faces *faces =
        cmg_allocate(1, sizeof *faces + (size_t)starts[CELLS] * sizeof *faces->items, error);
    if (!faces)
        return NULL;
    faces->inradius = INFINITY;
    faces->count = starts[CELLS];
    for (triangle *at = shape->items; at < end; at++)
        at->place = at->removed ? -1 : starts[cmg_cell_of(at->face.normal, SIDE)]++;
    for (const triangle *at = shape->items; at < end; at++) {
        if (at->removed)
            continue;
        faces->items[at->place] = at->face;
        for (int k = 0; k < 3; k++)
            faces->items[at->place].neighbours[k] = shape->items[at->face.neighbours[k]].place;
        faces->inradius = lesser(faces->inradius, at->face.distance);
    }
    return faces;
}

bool cmg_list_round_faces(cmg_hull *hull, cmg_error *error) {
    if (hull->count < LEAST_VERTICES || !is_round(hull))
        return true;
    polytope shape = {hull, norm(hull->half), .capacity = FACES_PER_VERTEX * hull->count};
    shape.items = cmg_allocate((size_t)shape.capacity, sizeof *shape.items, error);
    bool ok = shape.items &&
              (!start(&shape) || !grow(&shape) || (hull->faces = list_faces(&shape, error)));
    free(shape.items);
    return ok;
}
