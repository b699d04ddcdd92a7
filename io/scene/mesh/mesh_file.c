#include "io/scene/mesh/mesh_file.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/scene/assembly/mesh_hull.h"
#include "io/text_file.h"

#define ASSIMP_FUNCTIONS(EACH)                                                                     \
    EACH(aiCreatePropertyStore)                                                                    \
    EACH(aiSetImportPropertyInteger)                                                               \
    EACH(aiImportFileFromMemoryWithProperties)                                                     \
    EACH(aiGetErrorString) EACH(aiReleaseImport)

/* Assimp is loaded with the first mesh. Linked, it would slow every start, and bring in the
 * system's C++ library ahead of the newer one that MuJoCo may need. */
static struct {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    ASSIMP_FUNCTIONS(DECLARE)
    struct aiPropertyStore *properties;
} assimp;

/* Assimp has one place for its last error. */
static pthread_mutex_t assimp_lock = PTHREAD_MUTEX_INITIALIZER;

const char *cmg_assimp_version(void) {
    return CMG_ASSIMP_VERSION;
}

static bool load_assimp(cmg_error *error) {
    if (assimp.properties)
        return true;
    void *library = dlopen(CMG_ASSIMP_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    bool ok = library != NULL;
#define FIND(name) ok = ok && (assimp.name = (__typeof__(name) *)dlsym(library, #name));
    ASSIMP_FUNCTIONS(FIND)
    if (!ok)
        return cmg_fail_system(error,
                               "meshes are read with Assimp, which does not load: %s; "
                               "install Assimp %s, or build again",
                               dlerror(), CMG_ASSIMP_VERSION);
    assimp.properties = assimp.aiCreatePropertyStore();
    assimp.aiSetImportPropertyInteger(assimp.properties,
                                      AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    /* Otherwise a file without a mesh gets one that draws its nodes. */
    assimp.aiSetImportPropertyInteger(assimp.properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    return true;
}

static const char *format_of(const char *path) {
    static const char *const formats[] = {"stl", "obj", "dae", "glb"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    return NULL;
}

bool cmg_is_mesh_file(const char *path) {
    return format_of(path) != NULL;
}

typedef struct {
    const char *path;
    const double *scale;
} wanted_mesh;

static bool take_points(const struct aiScene *scene, const wanted_mesh *wanted, cmg_bytes *points,
                        cmg_error *error) {
    const double *scale = wanted->scale;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[i];
        for (unsigned at = 0; at < mesh->mNumVertices; at++) {
            struct aiVector3D v = mesh->mVertices[at];
            double point[3] = {v.x * scale[0], v.y * scale[1], v.z * scale[2]};
            if (!isfinite(point[0] + point[1] + point[2]))
                return cmg_fail(error, "%s has a vertex that is not finite; export it again",
                                wanted->path);
            if (!cmg_bytes_add(points, point, sizeof point, error))
                return false;
        }
    }
    return points->size > 0 || cmg_fail(error, "%s holds no mesh; export it again", wanted->path);
}

/* From memory, so that no material or texture beside the file is opened. */
static bool import(const cmg_bytes *file, const wanted_mesh *wanted, cmg_bytes *points,
                   cmg_error *error) {
    static const char pointer[] = "version https://git-lfs";
    if (file->size == 0)
        return cmg_fail(error, "%s is empty; copy it again", wanted->path);
    if (strncmp(file->data, pointer, sizeof pointer - 1) == 0)
        return cmg_fail(error, "%s is a Git LFS pointer, not a mesh; fetch it with git lfs pull",
                        wanted->path);
    if (!load_assimp(error))
        return false;
    const struct aiScene *scene = assimp.aiImportFileFromMemoryWithProperties(
        file->data, (unsigned)file->size,
        aiProcess_ValidateDataStructure | aiProcess_PreTransformVertices, format_of(wanted->path),
        assimp.properties);
    if (!scene)
        return cmg_fail(
            error, "%s is damaged, or is not %s (Assimp says: %.200s); copy or export it again",
            wanted->path, format_of(wanted->path), assimp.aiGetErrorString());
    bool ok = take_points(scene, wanted, points, error);
    assimp.aiReleaseImport(scene);
    return ok;
}

static bool read_points(const void *context, cmg_bytes *points, cmg_error *error) {
    const wanted_mesh *wanted = context;
    cmg_bytes file = {0};
    bool ok = cmg_read_file(wanted->path, CMG_MAX_MESH_BYTES, &file, error);
    pthread_mutex_lock(&assimp_lock);
    ok = ok && import(&file, wanted, points, error);
    pthread_mutex_unlock(&assimp_lock);
    cmg_bytes_free(&file);
    return ok;
}

bool cmg_add_mesh_file(cmg_scene *scene, const cmg_shape *shape, const char *path,
                       const double scale[3], cmg_error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return cmg_fail(error, "%s cannot be read: %s", path, strerror(errno));
    int64_t stamp[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    cmg_digest key = {0};
    cmg_digest_add_text(&key, path);
    cmg_digest_add(&key, stamp, sizeof stamp);
    cmg_digest_add(&key, scale, sizeof(double[3]));
    return cmg_add_mesh_hull(scene, shape, key, read_points, &(wanted_mesh){path, scale}, error);
}
