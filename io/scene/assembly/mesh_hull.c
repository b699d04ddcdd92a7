#include "io/scene/assembly/mesh_hull.h"

#include <libqhull_r/libqhull_r.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/convex/convex.h"

typedef struct {
    cmg_cache_maker *read;
    const void *context;
} mesh;

typedef double point[3];

static int compare_points(const void *left, const void *right) {
    const double *a = left, *b = right;
    for (int axis = 0; axis < 3; axis++)
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

/* Sorted, so that the hull does not depend on the order or the format of a file. */
static size_t keep_distinct(point *points, size_t count) {
    qsort(points, count, sizeof *points, compare_points);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || compare_points(points[kept - 1], points[i]) != 0)
            memmove(points[kept++], points[i], sizeof *points);
    return kept;
}

/* Qhull gives up on points that lie in one plane. They are all kept, which is the same hull. */
static bool mark_corners(point *points, int count, bool *corners, cmg_error *error) {
    char complaints[256], command[] = "qhull Pp";
    FILE *stream = fmemopen(complaints, sizeof complaints, "w");
    qhT *qh = stream ? calloc(1, sizeof *qh) : NULL;
    int status = qh_ERRmem;
    if (qh) {
        qh_zero(qh, stream);
        status = qh_new_qhull(qh, 3, count, points[0], False, command, NULL, stream);
        memset(corners, status != 0, (size_t)count);
        for (vertexT *vertex = qh->vertex_list; status == 0 && vertex->next; vertex = vertex->next)
            corners[qh_pointid(qh, vertex->point)] = true;
        int long_count, long_bytes;
        qh_freeqhull(qh, !qh_ALL);
        qh_memfreeshort(qh, &long_count, &long_bytes);
    }
    free(qh);
    if (stream)
        (void)fclose(stream);
    return status != qh_ERRmem || cmg_fail_memory(error);
}

static bool check_points(const cmg_bytes *read, cmg_error *error) {
    const double *values = (const double *)read->data;
    for (size_t i = 0; i < read->size / sizeof *values; i++)
        if (!isfinite(values[i]))
            return cmg_fail(error, "a vertex of the mesh is not finite; export it again");
    return read->size >= sizeof(point) ||
           cmg_fail(error, "the mesh has no vertices; export it again");
}

static bool find_hull(const mesh *source, cmg_bytes *result, cmg_error *error) {
    cmg_bytes read = {0};
    bool ok = source->read(source->context, &read, error) && check_points(&read, error);
    point *points = (point *)read.data;
    size_t count = ok ? keep_distinct(points, read.size / sizeof *points) : 0;
    bool *corners = ok ? cmg_allocate(count, sizeof *corners, error) : NULL;
    ok = corners && mark_corners(points, (int)count, corners, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = !corners[i] || cmg_bytes_add(result, points[i], sizeof *points, error);
    free(corners);
    cmg_bytes_free(&read);
    return ok;
}

/* A hull's table of directions takes longer to make than a short episode takes to label. */
typedef struct {
    cmg_hull *hull; /* NULL for so many vertices that a scene refuses them */
    point vertices[];
} kept_hull;

static bool make_kept(const void *context, cmg_bytes *result, cmg_error *error) {
    if (!cmg_bytes_add(result, &(kept_hull){NULL}, sizeof(kept_hull), error) ||
        !find_hull(context, result, error))
        return false;
    kept_hull *kept = (kept_hull *)result->data;
    size_t count = (result->size - sizeof *kept) / sizeof(point);
    return count > CMG_MAX_HULL_VERTICES ||
           (kept->hull = cmg_hull_new(kept->vertices[0], (int)count, error));
}

static size_t hold_kept(const void *result) {
    const cmg_hull *hull = ((const kept_hull *)result)->hull;
    return hull ? cmg_hull_bytes(cmg_hull_share(hull)) : 0;
}

static void drop_kept(const void *result) {
    cmg_hull_free(((const kept_hull *)result)->hull);
}

bool cmg_add_mesh_hull(cmg_scene *scene, const cmg_shape *shape, cmg_digest key,
                       cmg_cache_maker *read, const void *context, cmg_error *error) {
    static cmg_cache hulls = {PTHREAD_MUTEX_INITIALIZER, 64 << 20, .hold = hold_kept,
                              .drop = drop_kept};
    cmg_bytes result;
    bool ok = cmg_cached(&hulls, key, make_kept, &(mesh){read, context}, &result, error);
    if (ok) {
        const kept_hull *kept = (const kept_hull *)result.data;
        cmg_shape convex = *shape;
        convex.type = CMG_CONVEX;
        convex.vertices = kept->vertices[0];
        convex.vertex_count = (int)((result.size - sizeof *kept) / sizeof(point));
        convex.hull = kept->hull;
        ok = cmg_scene_add_shape(scene, &convex, error);
        drop_kept(kept);
    }
    cmg_bytes_free(&result);
    return ok;
}

const char *cmg_qhull_version(void) {
    return qh_version;
}
