#include "io/scene/mjcf/compiler.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/assembly/mesh_hull.h"
#include "io/text_file.h"

static const char MODEL_NAME[] = "model.xml";

/* MuJoCo's error handler must not return, and its own one exits. Outside the compiler, which has
 * its own handler, only a failed allocation gets here. */
static _Thread_local jmp_buf *way_out;

/* The handlers are the whole process's, and its other threads may use MuJoCo meanwhile. */
static void (*callers_error)(const char *), (*callers_warning)(const char *);

static void leave(const char *message) {
    if (way_out)
        longjmp(*way_out, 1);
    if (!callers_error)
        abort();
    callers_error(message);
}

/* Warnings are about dynamics, which the cut model does not have. */
static void ignore(const char *message) {
    if (!way_out && callers_warning)
        callers_warning(message);
}

/* MuJoCo 2 reads only the first object or group of an OBJ file, so their lines become comments. */
static bool join_parts(const char *name, cmg_bytes *bytes) {
    for (char *line = strstr(name, ".obj") ? bytes->data : NULL; line; line = strchr(line, '\n')) {
        line += strspn(line, "\n \t");
        if ((*line == 'o' || *line == 'g') && strchr(" \t\r\n", line[1]))
            *line = '#';
    }
    return true;
}

static bool add_file(mjVFS *files, const char *name, const cmg_bytes *bytes, cmg_error *error) {
#ifdef mjMAXVFS
    int status = mj_makeEmptyFileVFS(files, name, (int)bytes->size);
    if (status == 0)
        memcpy(files->filedata[files->nfile - 1], bytes->data, bytes->size);
#else
    int status = mj_addBufferVFS(files, name, bytes->data, (int)bytes->size);
#endif
    return status == 0 || cmg_fail(error, "MuJoCo cannot hold so many files; fit fewer primitives "
                                          "to meshes");
}

static bool add_files(mjVFS *files, const cmg_xml_writer *writer) {
    bool ok = add_file(files, MODEL_NAME, &writer->text, writer->error);
    for (size_t i = 0; ok && i < writer->file_paths.count; i++) {
        const char *path = writer->file_paths.items[i];
        cmg_bytes bytes = {0};
        ok = cmg_read_file(path, CMG_MAX_MESH_BYTES, &bytes, writer->error) &&
             (bytes.size > 0 || cmg_fail(writer->error, "%s is empty; copy it again", path)) &&
             join_parts(writer->file_names.items[i], &bytes) &&
             add_file(files, writer->file_names.items[i], &bytes, writer->error);
        cmg_bytes_free(&bytes);
    }
    return ok || cmg_fail_at(writer->error, "%s", writer->place);
}

/* MuJoCo ends its message with a line such as "Element 'geom', line 12". */
static const cmg_element *origin_of(const cmg_xml_writer *writer, const char *message) {
    const char *last = NULL;
    for (const char *at = message; (at = strstr(at, "line ")); at++)
        last = at + strlen("line ");
    long line = last ? strtol(last + strspn(last, "= "), NULL, 10) : 0;
    return line >= 1 && (size_t)line <= writer->line_count ? writer->origins[line - 1] : NULL;
}

static void explain(const cmg_xml_writer *writer, const char *message) {
    const char *cause = message + (strncmp(message, "XML ", 4) == 0 ? 4 : 0);
    cause += strncmp(cause, "Error: ", 7) == 0 ? 7 : 0;
    int length = (int)strcspn(cause, "\n");
    const char *remedy = strstr(cause, "unrecognized") || strstr(cause, "deprecated") ||
                                 strstr(cause, "no longer") || strstr(cause, "invalid keyword")
                             ? "mend the model, or build with the MuJoCo that it was made for"
                             : "mend the model";
    cmg_fail(writer->error, "MuJoCo %s says: %.*s; %s", mj_versionString(), length, cause, remedy);
    for (size_t i = 0; i < writer->file_names.count; i++) {
        const char *name = writer->file_names.items[i], *at = strstr(cause, name);
        if (at && at - cause < length)
            cmg_fail(writer->error, "MuJoCo %s says: %.*s%s%.*s; copy the mesh again",
                     mj_versionString(), (int)(at - cause), cause, writer->file_paths.items[i],
                     (int)strcspn(at + strlen(name), "\n"), at + strlen(name));
    }
    const cmg_element *origin = origin_of(writer, message);
    if (origin)
        cmg_locate_element(origin, writer->error);
    else
        cmg_locate_error(writer->error, "%s", writer->place);
}

/* mj_loadXML replaces the last model, which the caller's process may want for mj_saveLastXML. */
static mjModel *compile(const mjVFS *files, char *message, int size) {
#if mjVERSION_HEADER >= 320
    mjSpec *spec = mj_parseXML(MODEL_NAME, files, message, size);
    if (!spec)
        return NULL;
    mjModel *model = mj_compile(spec, files);
    if (!model)
        snprintf(message, (size_t)size, "%s", mjs_getError(spec));
    mj_deleteSpec(spec);
#else
    mjModel *model = mj_loadXML(MODEL_NAME, files, message, size);
    mj_freeLastXML();
#endif
    return model;
}

static mjModel *load(mjVFS *files, const cmg_xml_writer *writer) {
    jmp_buf here;
    if (setjmp(here)) {
        way_out = NULL;
        cmg_fail_memory(writer->error);
        return NULL;
    }
    way_out = &here;
    char message[1024] = "";
    bool added = add_files(files, writer);
    mjModel *model = added ? compile(files, message, sizeof message) : NULL;
    way_out = NULL;
    if (added && !model)
        explain(writer, message);
    return model;
}

mjModel *cmg_mujoco_compile(const cmg_xml_writer *writer) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    mjVFS *files = writer->failed ? NULL : cmg_allocate(1, sizeof *files, writer->error);
    if (!files)
        return NULL;
    pthread_mutex_lock(&lock);
    callers_error = mju_user_error;
    callers_warning = mju_user_warning;
    mju_user_error = leave;
    mju_user_warning = ignore;
    mj_defaultVFS(files);
    mjModel *model = load(files, writer);
    mj_deleteVFS(files);
    mju_user_error = callers_error;
    mju_user_warning = callers_warning;
    pthread_mutex_unlock(&lock);
    free(files);
    return model;
}
