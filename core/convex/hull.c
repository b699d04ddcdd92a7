/* Most hulls need no faces: a query asks only for the farthest vertex, which can be found whether
 * the vertices are repeated, inside the hull or all in one plane. */
#include "core/convex/hull.h"

#include <stdlib.h>
#include <string.h>

#include "core/convex/vector.h"

/* Up to this many vertices, trying them all is quicker than finding a cell. */
enum { FEW_VERTICES = 8 };

void cmg_borrow_hull(vec3 *vertices, int count, cmg_hull *hull) {
    vec3 low = vertices[0], high = vertices[0];
    for (int i = 1; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            low.at[axis] = lesser(low.at[axis], vertices[i].at[axis]);
            high.at[axis] = greater(high.at[axis], vertices[i].at[axis]);
        }
    }
    vec3 centre = times(plus(low, high), 0.5);
    for (int i = 0; i < count; i++)
        vertices[i] = minus(vertices[i], centre);
    *hull = (cmg_hull){.centre = centre,
                       .half = times(minus(high, low), 0.5),
                       .vertices = vertices,
                       .count = count};
}

cmg_hull *cmg_hull_new(const double *vertices, int count, cmg_error *error) {
    if (count < 1) {
        cmg_set_error(error, CMG_BAD_INPUT, "a convex shape has no vertices; give at least one");
        return NULL;
    }
    size_t bytes = (size_t)count * sizeof(vec3);
    cmg_hull *hull = cmg_allocate(1, sizeof *hull + bytes, error);
    if (!hull)
        return NULL;
    cmg_borrow_hull(memcpy(hull + 1, vertices, bytes), count, hull);
    atomic_init(&hull->holders, 1);
    if (count <= FEW_VERTICES ||
        (cmg_fill_support_table(hull, error) && cmg_list_round_faces(hull, error)))
        return hull;
    cmg_hull_free(hull);
    return NULL;
}

cmg_hull *cmg_hull_share(const cmg_hull *hull) {
    cmg_hull *shared = (cmg_hull *)hull;
    atomic_fetch_add(&shared->holders, 1);
    return shared;
}

void cmg_hull_free(const cmg_hull *hull) {
    cmg_hull *shared = (cmg_hull *)hull;
    if (!shared || atomic_fetch_sub(&shared->holders, 1) > 1)
        return;
    free(shared->table.starts);
    free(shared->table.listed);
    free(shared->faces);
    free(shared->field);
    free(shared);
}

size_t cmg_hull_bytes(const cmg_hull *hull) {
    const cmg_support_table *table = &hull->table;
    size_t cells = 6 * (size_t)table->side * (size_t)table->side;
    size_t entries = cells > 0 ? cells + table->starts[cells] : 0;
    size_t faces = hull->faces ? (size_t)hull->faces->count : 0;
    return sizeof *hull + (size_t)hull->count * sizeof(vec3) + entries * sizeof(uint32_t) +
           faces * sizeof(cmg_hull_face);
}

/* The row or column of a cell, from a direction's slope there in half sides. NaN gives 0. */
static int cell_line(double slope, int side) {
    return (int)lesser(greater(slope + 0.5 * side, 0), side - 1);
}

int cmg_cell_of(vec3 direction, int side) {
    const double *d = direction.at;
    int axis = greatest_axis(absolute(direction));
    double scale = 0.5 * side / fabs(d[axis]);
    int row = cell_line(d[(axis + 1) % 3] * scale, side);
    int column = cell_line(d[(axis + 2) % 3] * scale, side);
    return ((2 * axis + (d[axis] < 0)) * side + row) * side + column;
}

const vec3 *cmg_farthest_vertex(const cmg_hull *hull, vec3 direction) {
    const cmg_support_table *table = &hull->table;
    uint32_t first = 0, end = (uint32_t)hull->count, best = 0;
    if (table->side > 0) {
        int cell = cmg_cell_of(direction, table->side);
        first = table->starts[cell];
        end = table->starts[cell + 1];
    }
    double most = -INFINITY;
    for (uint32_t i = first; i < end; i++) {
        uint32_t vertex = table->side > 0 ? table->listed[i] : i;
        double height = dot(hull->vertices[vertex], direction);
        best = height > most ? vertex : best;
        most = greater(height, most);
    }
    return &hull->vertices[best];
}
