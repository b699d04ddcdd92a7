/* A hull needs no faces: every query asks only for the farthest vertex, and a scan finds that
 * whether the vertices are repeated, inside the hull or all in one plane. */
#include "core/convex/hull.h"

#include <stdlib.h>

#include "core/convex/vector.h"

typedef int64_t twin_mask __attribute__((vector_size(16)));

static void fit_box(cmg_hull *hull, const double *vertices, int count) {
    for (int axis = 0; axis < 3; axis++) {
        double low = vertices[axis], high = low;
        for (size_t i = 1; i < (size_t)count; i++) {
            low = lesser(low, vertices[3 * i + axis]);
            high = greater(high, vertices[3 * i + axis]);
        }
        hull->centre.at[axis] = (low + high) / 2;
        hull->half.at[axis] = (high - low) / 2;
    }
}

cmg_hull *cmg_hull_new(const double *vertices, int count, cmg_error *error) {
    if (count < 1) {
        cmg_set_error(error, CMG_BAD_INPUT, "a convex shape has no vertices; give at least one");
        return NULL;
    }
    int twin_count = (count + 1) / 2;
    cmg_hull *hull =
        cmg_allocate(1, sizeof *hull + (size_t)twin_count * sizeof hull->twins[0], error);
    if (!hull)
        return NULL;
    hull->twin_count = twin_count;
    fit_box(hull, vertices, count);
    for (int i = 0; i < 2 * twin_count; i++) {
        size_t source = (size_t)(i < count ? i : count - 1);
        vec3 vertex = minus(vec_from(&vertices[3 * source]), hull->centre);
        hull->twins[i / 2].x[i % 2] = vertex.at[0];
        hull->twins[i / 2].y[i % 2] = vertex.at[1];
        hull->twins[i / 2].z[i % 2] = vertex.at[2];
    }
    return hull;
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

vec3 cmg_hull_support(const cmg_hull *hull, vec3 direction) {
    cmg_twin best = heights(&hull->twins[0], direction), best_index = {0, 0}, index = {0, 0};
    for (int i = 1; i < hull->twin_count; i++) {
        cmg_twin height = heights(&hull->twins[i], direction);
        index += 1;
        /* Indices only grow, so a maximum keeps that of the last improvement without a branch. */
        cmg_twin improved = (cmg_twin)((twin_mask)(height > best) & (twin_mask)index);
        best_index = twin_max(best_index, improved);
        best = twin_max(best, height);
    }
    int lane = best[1] > best[0];
    const cmg_vertex_twin *twin = &hull->twins[(int)best_index[lane]];
    return vec(twin->x[lane], twin->y[lane], twin->z[lane]);
}
