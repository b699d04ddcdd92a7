#include "io/scene/mjcf/meshes.h"

#include <endian.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>

#include "core/pose.h"
#include "io/scene/assembly/mesh_hull.h"
#include "io/scene/mjcf/attributes.h"
#include "io/scene/mjcf/compiler.h"
#include "io/text_file.h"

/* All that decides a hull, with the file's bytes or the inline vertices. */
typedef struct {
    double scale[3];
    cmg_pose reference;
    int64_t format; /* a cmg_mesh_format, or -1 for inline vertices */
} mesh_settings;

typedef struct {
    const cmg_asset *asset;
    mesh_settings settings;
    const char *data; /* a NUL follows it */
    size_t size;
} mesh_source;

static uint32_t word_at(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static bool add_floats(cmg_bytes *points, const char *bytes, size_t count, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        float value;
        memcpy(&value, &(uint32_t){word_at(bytes + 4 * i)}, sizeof value);
        ok = cmg_bytes_add(points, &(double){value}, sizeof(double), error);
    }
    return ok;
}

static bool read_stl(const mesh_source *mesh, cmg_bytes *points, cmg_error *error) {
    enum { HEADER = 84, FACE = 50, NORMAL = 12 };
    size_t faces = mesh->size >= HEADER ? word_at(mesh->data + HEADER - 4) : 0;
    if (mesh->size != HEADER + FACE * faces)
        return cmg_fail(error, "%s",
                        strstr(mesh->data, "endsolid")
                            ? "it is an STL in ASCII, which MuJoCo does not take; save it as binary"
                            : "its size does not fit its count of faces; copy it again");
    bool ok = true;
    for (size_t i = 0; ok && i < faces; i++)
        ok = add_floats(points, mesh->data + HEADER + FACE * i + NORMAL, 9, error);
    return ok;
}

/* The counts of vertices, normals, texture coordinates and faces, and then those. */
static bool read_msh(const mesh_source *mesh, cmg_bytes *points, cmg_error *error) {
    static const size_t item_bytes[] = {12, 12, 8, 12};
    size_t size = 16;
    for (size_t i = 0; mesh->size >= 16 && i < 4; i++)
        size += item_bytes[i] * word_at(mesh->data + 4 * i);
    if (size != mesh->size)
        return cmg_fail(error, "its size does not fit its counts; copy it again");
    return add_floats(points, mesh->data + 16, 3 * (size_t)word_at(mesh->data), error);
}

/* In single precision, as in the binary formats and in MuJoCo. */
static bool add_number(cmg_bytes *points, const char **text, bool *found, cmg_error *error) {
    char *end;
    double value = (float)cmg_read_number(*text, &end);
    *found = end != *text && strchr(" \t\r\n", *end);
    *text = end;
    return !*found || cmg_bytes_add(points, &value, sizeof value, error);
}

/* Every vertex counts, whether or not a face uses it. */
static bool read_obj(const mesh_source *mesh, cmg_bytes *points, cmg_error *error) {
    const char *at = mesh->data + (strncmp(mesh->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (; *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\r\n")) {
        if (at[0] != 'v' || (at[1] != ' ' && at[1] != '\t'))
            continue;
        const char *line = at++;
        bool found = true;
        for (int axis = 0; found && axis < 3; axis++)
            if (!add_number(points, &at, &found, error))
                return false;
        if (!found)
            return cmg_fail(error, "\"%.*s\" is not a vertex; export the mesh again",
                            (int)fmin(60, (double)strcspn(line, "\r\n")), line);
    }
    return true;
}

static bool read_inline(const mesh_source *mesh, cmg_bytes *points, cmg_error *error) {
    const char *at = mesh->data;
    bool found = true;
    while (found && at[strspn(at, " ")])
        if (!add_number(points, &at, &found, error))
            return false;
    return (found && points->size % sizeof(double[3]) == 0) ||
           cmg_fail(error, "vertex must hold three numbers for each vertex");
}

/* Into the frame of the reference pose, and then scaled. */
static void place_points(const mesh_settings *settings, double (*points)[3], size_t count) {
    cmg_frame frame = cmg_pose_frame(&settings->reference);
    for (size_t i = 0; i < count; i++) {
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = points[i][axis] - frame.origin[axis];
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] = settings->scale[axis] *
                              (frame.rotation[0][axis] * p[0] + frame.rotation[1][axis] * p[1] +
                               frame.rotation[2][axis] * p[2]);
    }
}

static bool read_points(const void *context, cmg_bytes *points, cmg_error *error) {
    const mesh_source *mesh = context;
    int64_t format = mesh->settings.format;
    bool ok = format == CMG_MESH_STL   ? read_stl(mesh, points, error)
              : format == CMG_MESH_OBJ ? read_obj(mesh, points, error)
              : format == CMG_MESH_MSH ? read_msh(mesh, points, error)
                                       : read_inline(mesh, points, error);
    if (ok)
        place_points(&mesh->settings, (double(*)[3])points->data, points->size / sizeof(double[3]));
    return ok;
}

static bool read_settings(const cmg_asset *mesh, mesh_settings *settings, cmg_error *error) {
    const cmg_element *element = mesh->element;
    *settings = (mesh_settings){{1, 1, 1}, CMG_IDENTITY_POSE, -1};
    double *q = settings->reference.quaternion;
    cmg_mesh_format format;
    if (!cmg_read_vector(element, "scale", cmg_setting_of(element, mesh->defaults, CMG_MESH_SCALE),
                         settings->scale, 3, error) ||
        !cmg_read_vector(element, "refpos", cmg_attribute(element, "refpos"),
                         settings->reference.position, 3, error) ||
        !cmg_read_vector(element, "refquat", cmg_attribute(element, "refquat"), q, 4, error) ||
        (mesh->file.path && !cmg_mesh_format_of(mesh, &format, error)))
        return false;
    if (mesh->file.path)
        settings->format = format;
    return cmg_make_unit(q) || cmg_fail_element(error, element, "refquat is zero; give a turn");
}

static bool load_file(mesh_source *source, cmg_bytes *file, cmg_error *error) {
    const char *path = source->asset->file.path;
    bool ok = !path || cmg_read_file(path, CMG_MAX_MESH_BYTES, file, error);
    source->data = file->data ? file->data : source->data;
    source->size = file->data ? file->size : strlen(source->data);
    return ok;
}

static bool load_points(const void *context, cmg_bytes *points, cmg_error *error) {
    mesh_source source = *(const mesh_source *)context;
    cmg_bytes file = {0};
    bool ok = load_file(&source, &file, error) && read_points(&source, points, error);
    cmg_bytes_free(&file);
    return ok;
}

/* A file that has stood for some seconds cannot change without its stamp changing, so it need not
 * be read to be recognised. */
static bool add_stamp(const char *path, cmg_digest *key) {
    enum { SETTLED_SECONDS = 3 };
    struct stat status;
    if (!path || stat(path, &status) != 0 || time(NULL) - status.st_ctime < SETTLED_SECONDS)
        return false;
    int64_t stamp[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    cmg_digest_add_text(key, path);
    cmg_digest_add(key, stamp, sizeof stamp);
    return true;
}

static bool add_read_mesh(cmg_scene *scene, const cmg_shape *shape, const cmg_asset *mesh,
                          cmg_error *error) {
    const char *vertices = cmg_attribute(mesh->element, "vertex");
    mesh_source source = {mesh, .data = vertices ? vertices : ""};
    if (!read_settings(mesh, &source.settings, error))
        return false;
    cmg_bytes file = {0};
    cmg_digest key = {0};
    cmg_digest_add(&key, &source.settings, sizeof source.settings);
    bool stamped = add_stamp(mesh->file.path, &key);
    bool ok = stamped || load_file(&source, &file, error);
    cmg_digest_add(&key, source.data, source.size);
    ok = ok && (cmg_add_mesh_hull(scene, shape, key, stamped ? load_points : read_points, &source,
                                  error) ||
                (mesh->file.path && cmg_fail_at(error, "%s", mesh->file.path)));
    cmg_bytes_free(&file);
    if (!ok)
        cmg_locate_element(mesh->element, error);
    return ok;
}

static bool compile_points(const void *context, cmg_bytes *points, cmg_error *error) {
    mjModel *model = cmg_mujoco_compile(context);
    if (!model)
        return false;
    /* A graph is its vertex count, its face count, each vertex's edges, then each one's index. */
    const int *graph = model->mesh_graphadr[0] < 0 ? NULL : model->mesh_graph;
    cmg_pose frame = cmg_mujoco_pose(model->geom_pos, model->geom_quat, 0);
    bool ok = true;
    for (int i = 0; ok && i < (graph ? graph[0] : model->mesh_vertnum[0]); i++) {
        const float *p = &model->mesh_vert[3 * (size_t)(graph ? graph[2 + graph[0] + i] : i)];
        cmg_pose vertex = cmg_compose_poses(&frame, &(cmg_pose){{p[0], p[1], p[2]}, {1}});
        ok = cmg_bytes_add(points, vertex.position, sizeof vertex.position, error);
    }
    mj_deleteModel(model);
    return ok;
}

/* Only MuJoCo knows its built-in meshes, and which vertices it keeps under a limit. */
static bool add_compiled_mesh(cmg_scene *scene, const cmg_shape *shape, const cmg_asset *mesh,
                              cmg_error *error) {
    cmg_xml_writer writer = {.error = error, .place = mesh->name};
    cmg_xml_begin_model(&writer, 0);
    cmg_xml_line(&writer, "<asset>");
    cmg_xml_mesh(&writer, mesh, "mesh");
    cmg_xml_line(&writer,
                 "</asset><worldbody><geom type='mesh' mesh='mesh'/></worldbody></mujoco>");
    /* Whatever line MuJoCo blames, the mesh is named below. */
    writer.line_count = 0;
    cmg_digest key = {0};
    cmg_digest_add(&key, writer.text.data, writer.text.size);
    bool ok =
        !writer.failed && cmg_add_mesh_hull(scene, shape, key, compile_points, &writer, error);
    if (!ok && !writer.failed)
        cmg_locate_element(mesh->element, error);
    cmg_xml_writer_free(&writer);
    return ok;
}

bool cmg_add_model_mesh(cmg_scene *scene, const cmg_shape *shape, const cmg_asset *mesh,
                        cmg_error *error) {
    return cmg_only_mujoco_knows(mesh) ? add_compiled_mesh(scene, shape, mesh, error)
                                       : add_read_mesh(scene, shape, mesh, error);
}
