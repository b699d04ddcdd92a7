/* A hull needs no faces: every query asks only for the farthest vertex, and a scan finds that
 * whether the vertices are repeated, inside the hull or all in one plane. */
#include "core/convex/hull.h"

#include <stdlib.h>
#include <string.h>

#include "core/convex/vector.h"

typedef int64_t twin_mask __attribute__((vector_size(16)));

enum { PATCH_VERTICES = 2 * CMG_PATCH_TWINS };

static cmg_patch_box box_around(const vec3 *points, int count) {
    cmg_patch_box box = {points[0], points[0]};
    for (int i = 1; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            box.low.at[axis] = lesser(box.low.at[axis], points[i].at[axis]);
            box.high.at[axis] = greater(box.high.at[axis], points[i].at[axis]);
        }
    }
    return box;
}

/* Hoare's selection: moves the `first` least points on an axis to the front. */
static void bring_least_forward(vec3 *points, int count, int first, int axis) {
    for (int low = 0, high = count - 1; low < high;) {
        double pivot = points[first].at[axis];
        int i = low, j = high;
        while (i <= j) {
            while (points[i].at[axis] < pivot)
                i++;
            while (points[j].at[axis] > pivot)
                j--;
            if (i <= j) {
                vec3 held = points[i];
                points[i++] = points[j];
                points[j--] = held;
            }
        }
        low = j < first ? i : low;
        high = first < i ? j : high;
    }
}

/* Halves the points across their longest side until each part is one patch.
 * NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count */
static void sort_into_patches(vec3 *points, int count) {
    if (count <= PATCH_VERTICES)
        return;
    cmg_patch_box box = box_around(points, count);
    int first = (count + PATCH_VERTICES - 1) / PATCH_VERTICES / 2 * PATCH_VERTICES;
    bring_least_forward(points, count, first, greatest_axis(minus(box.high, box.low)));
    sort_into_patches(points, first);
    sort_into_patches(points + first, count - first);
}

static void fill_hull(cmg_hull *hull, vec3 *points, int count) {
    cmg_patch_box box = box_around(points, count);
    hull->centre = times(plus(box.low, box.high), 0.5);
    hull->half = times(minus(box.high, box.low), 0.5);
    for (int i = 0; i < count; i++)
        points[i] = minus(points[i], hull->centre);
    sort_into_patches(points, count);
    for (int first = 0; first < count; first += PATCH_VERTICES)
        hull->patches[first / PATCH_VERTICES] = box_around(
            points + first, count - first < PATCH_VERTICES ? count - first : PATCH_VERTICES);
    for (int i = 0; i < 2 * hull->twin_count; i++) {
        vec3 vertex = points[i < count ? i : count - 1];
        hull->twins[i / 2].x[i % 2] = vertex.at[0];
        hull->twins[i / 2].y[i % 2] = vertex.at[1];
        hull->twins[i / 2].z[i % 2] = vertex.at[2];
    }
}

cmg_hull *cmg_hull_new(const double *vertices, int count, cmg_error *error) {
    if (count < 1) {
        cmg_set_error(error, CMG_BAD_INPUT, "a convex shape has no vertices; give at least one");
        return NULL;
    }
    int twin_count = (count + 1) / 2, patch_count = (count + PATCH_VERTICES - 1) / PATCH_VERTICES;
    size_t twin_bytes = (size_t)twin_count * sizeof(cmg_vertex_twin);
    size_t patch_bytes = (size_t)patch_count * sizeof(cmg_patch_box);
    vec3 *points = cmg_allocate((size_t)count, sizeof *points, error);
    cmg_hull *hull =
        points ? cmg_allocate(1, sizeof *hull + twin_bytes + patch_bytes, error) : NULL;
    if (hull) {
        hull->twin_count = twin_count;
        hull->patch_count = patch_count;
        hull->patches = (cmg_patch_box *)(hull->twins + twin_count);
        fill_hull(hull, memcpy(points, vertices, (size_t)count * sizeof *points), count);
    }
    free(points);
    return hull;
}

cmg_hull *cmg_shape_hull(const cmg_shape *shape, cmg_error *error) {
    return cmg_hull_new(shape->vertices, shape->vertex_count, error);
}

void cmg_hull_free(cmg_hull *hull) {
    free(hull);
}

#ifdef __SSE2__
#include <emmintrin.h>

static inline cmg_twin twin_max(cmg_twin a, cmg_twin b) {
    return _mm_max_pd(a, b);
}
#else
static inline cmg_twin twin_max(cmg_twin a, cmg_twin b) {
    twin_mask first = (twin_mask)(a > b);
    return (cmg_twin)((first & (twin_mask)a) | (~first & (twin_mask)b));
}
#endif

static inline cmg_twin heights(const cmg_vertex_twin *twin, vec3 direction) {
    return twin->x * direction.at[0] + twin->y * direction.at[1] + twin->z * direction.at[2];
}

typedef struct {
    cmg_twin height, index;
} leaders;

static inline void scan(const cmg_hull *hull, int first, int end, vec3 direction, leaders *best) {
    cmg_twin index = {first, first};
    for (int i = first; i < end; i++) {
        cmg_twin height = heights(&hull->twins[i], direction);
        /* Indices only grow, so a maximum keeps that of the last improvement without a branch. */
        cmg_twin improved = (cmg_twin)((twin_mask)(height > best->height) & (twin_mask)index);
        best->index = twin_max(best->index, improved);
        best->height = twin_max(best->height, height);
        index += 1;
    }
}

static inline double box_height(const cmg_patch_box *box, vec3 direction) {
    double parts[3];
    for (int k = 0; k < 3; k++)
        parts[k] = greater(box->low.at[k] * direction.at[k], box->high.at[k] * direction.at[k]);
    return parts[0] + parts[1] + parts[2];
}

static void scan_patches(const cmg_hull *hull, vec3 direction, leaders *best) {
    cmg_twin sampled = best->height;
    for (int i = 0; i < hull->twin_count; i += CMG_PATCH_TWINS)
        sampled = twin_max(sampled, heights(&hull->twins[i], direction));
    double reached = greater(sampled[0], sampled[1]);
    for (int patch = 0; patch < hull->patch_count; patch++) {
        int first = patch * CMG_PATCH_TWINS, end = first + CMG_PATCH_TWINS;
        if (box_height(&hull->patches[patch], direction) >= reached)
            scan(hull, first, end < hull->twin_count ? end : hull->twin_count, direction, best);
    }
}

vec3 cmg_hull_support(const cmg_hull *hull, vec3 direction) {
    leaders best = {.height = {-INFINITY, -INFINITY}};
    if (hull->patch_count <= CMG_FEW_PATCHES)
        scan(hull, 0, hull->twin_count, direction, &best);
    else
        scan_patches(hull, direction, &best);
    int lane = best.height[1] > best.height[0];
    const cmg_vertex_twin *twin = &hull->twins[(int)best.index[lane]];
    return vec(twin->x[lane], twin->y[lane], twin->z[lane]);
}
