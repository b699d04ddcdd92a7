#include "io/scene/mjcf/hulls.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "io/hash.h"
#include "io/scene/mjcf/compiler.h"
#include "io/scene/mjcf/poses.h"

enum { MOST_REMEMBERED_VERTICES = 1 << 20 };

typedef struct {
    cmg_digest key;
    cmg_mesh_hull hull;
} entry;

static struct {
    pthread_mutex_t lock;
    entry *entries;
    size_t count, capacity, vertex_count;
} memory = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* MuJoCo finds a mesh's hull only when a geom collides with it. */
static void write_model(cmg_xml_writer *writer, const cmg_mesh *mesh, bool with_hull) {
    cmg_xml_begin_model(writer, 0);
    cmg_xml_line(writer, "<asset>");
    cmg_xml_mesh(writer, mesh, "mesh", false);
    cmg_xml_line(writer, "</asset><worldbody>");
    cmg_xml_line(writer, with_hull ? "<geom type='mesh' mesh='mesh'/>"
                                   : "<geom type='mesh' mesh='mesh' contype='0' conaffinity='0'/>");
    cmg_xml_line(writer, "</worldbody></mujoco>");
}

/* Gram-Schmidt, always from the point that lies farthest from the span so far. */
static bool has_volume(double (*points)[3], size_t count) {
    for (size_t i = count; i-- > 0;)
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] -= points[0][axis];
    double widest = 0;
    for (int rank = 0; rank < 3; rank++) {
        double far[3] = {0}, reach = 0;
        for (size_t i = 0; i < count; i++) {
            const double *p = points[i];
            if (p[0] * p[0] + p[1] * p[1] + p[2] * p[2] > reach) {
                reach = p[0] * p[0] + p[1] * p[1] + p[2] * p[2];
                memcpy(far, p, sizeof far);
            }
        }
        widest = fmax(widest, reach);
        if (!(reach > 1e-13 * widest))
            return false;
        for (size_t i = 0; i < count; i++) {
            double *p = points[i];
            double along = (p[0] * far[0] + p[1] * far[1] + p[2] * far[2]) / reach;
            for (int axis = 0; axis < 3; axis++)
                p[axis] -= along * far[axis];
        }
    }
    return true;
}

static bool check_volume(double *points, size_t count, cmg_error *error) {
    return has_volume((double(*)[3])points, count) ||
           cmg_fail(error, "the mesh is flat, so MuJoCo finds no hull; give it some thickness");
}

static bool check_inline_vertices(const char *text, cmg_error *error) {
    double *numbers = cmg_allocate(strlen(text), sizeof *numbers, error);
    if (!numbers)
        return false;
    size_t count = 0;
    for (char *end; *text; text = end) {
        numbers[count] = strtod(text, &end);
        if (end == text)
            break;
        count++;
    }
    bool ok = count < 12 || check_volume(numbers, count / 3, error); /* MuJoCo counts them */
    free(numbers);
    return ok;
}

static bool take_vertices(const mjModel *model, cmg_mesh_hull *hull, cmg_error *error) {
    /* A graph is its vertex count, its face count, each vertex's edges, then each one's index. */
    const int *graph = model->mesh_graphadr[0] < 0 ? NULL : model->mesh_graph;
    hull->count = graph ? graph[0] : model->mesh_vertnum[0];
    hull->vertices = cmg_allocate((size_t)hull->count, sizeof(double[3]), error);
    for (int i = 0; hull->vertices && i < hull->count; i++)
        for (int axis = 0; axis < 3; axis++)
            hull->vertices[3 * i + axis] =
                model->mesh_vert[3 * (graph ? graph[2 + graph[0] + i] : i) + axis];
    hull->frame = cmg_mujoco_pose(model->geom_pos, model->geom_quat, 0);
    return hull->vertices != NULL;
}

static bool compile(const cmg_mesh *mesh, bool with_hull, cmg_mesh_hull *hull, cmg_error *error) {
    cmg_xml_writer writer = {.error = error, .place = mesh->name};
    write_model(&writer, mesh, with_hull);
    /* Whatever line MuJoCo blames, the caller names the mesh. */
    writer.line_count = 0;
    writer.place = mesh->file.path ? mesh->file.path : "its vertices";
    mjModel *model = cmg_mujoco_compile(&writer);
    bool ok = model && take_vertices(model, hull, error);
    mj_deleteModel(model);
    cmg_xml_writer_free(&writer);
    return ok;
}

/* Qhull prints pages to standard error on a flat mesh, so such a mesh must not reach it. */
static bool check_not_flat(const cmg_mesh *mesh, cmg_error *error) {
    const char *vertices = cmg_attribute(mesh->element, "vertex");
    if (vertices)
        return check_inline_vertices(vertices, error);
    cmg_mesh_hull all = {0};
    bool ok =
        compile(mesh, false, &all, error) && check_volume(all.vertices, (size_t)all.count, error);
    free(all.vertices);
    return ok;
}

static void forget_all(void) {
    for (size_t i = 0; i < memory.count; i++)
        free(memory.entries[i].hull.vertices);
    memory.count = 0;
    memory.vertex_count = 0;
}

static const cmg_mesh_hull *recall(const cmg_mesh *mesh, cmg_digest key, cmg_error *error) {
    for (size_t i = 0; i < memory.count; i++)
        if (cmg_digests_equal(memory.entries[i].key, key))
            return &memory.entries[i].hull;
    if (memory.vertex_count > MOST_REMEMBERED_VERTICES)
        forget_all();
    entry added = {.key = key};
    if (!cmg_reserve(&memory.entries, &memory.capacity, memory.count + 1, sizeof added, error) ||
        !check_not_flat(mesh, error) || !compile(mesh, true, &added.hull, error)) {
        cmg_locate_element(mesh->element, error);
        return NULL;
    }
    memory.vertex_count += (size_t)added.hull.count;
    memory.entries[memory.count] = added;
    return &memory.entries[memory.count++].hull;
}

bool cmg_mesh_hull_of(const cmg_mesh *mesh, cmg_mesh_hull *hull, cmg_error *error) {
    cmg_xml_writer writer = {.error = error};
    cmg_xml_mesh(&writer, mesh, "mesh", false);
    cmg_digest key = {0};
    cmg_digest_add_text(&key, writer.text.data);
    cmg_xml_writer_free(&writer);
    if (writer.failed)
        return false;
    pthread_mutex_lock(&memory.lock);
    const cmg_mesh_hull *known = recall(mesh, key, error);
    double *copy = known ? cmg_allocate((size_t)known->count, sizeof(double[3]), error) : NULL;
    if (copy) {
        *hull = *known;
        hull->vertices = memcpy(copy, known->vertices, (size_t)known->count * sizeof(double[3]));
    }
    pthread_mutex_unlock(&memory.lock);
    return copy != NULL;
}
