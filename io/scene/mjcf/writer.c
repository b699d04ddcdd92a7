#include "io/scene/mjcf/writer.h"

#include <inttypes.h>
#include <mujoco/mujoco.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/hash.h"

static void put_some(cmg_xml_writer *writer, const char *text, size_t length) {
    if (!writer->failed)
        writer->failed = !cmg_bytes_add(&writer->text, text, length, writer->error);
}

static void put(cmg_xml_writer *writer, const char *text) {
    put_some(writer, text, strlen(text));
}

static void start_line(cmg_xml_writer *writer, const cmg_element *origin) {
    if (!writer->failed)
        writer->failed = !cmg_reserve(&writer->origins, &writer->line_capacity,
                                      writer->line_count + 1, sizeof(void *), writer->error);
    if (!writer->failed)
        writer->origins[writer->line_count++] = origin;
}

void cmg_xml_line(cmg_xml_writer *writer, const char *markup) {
    start_line(writer, NULL);
    put(writer, markup);
    put(writer, "\n");
}

void cmg_xml_attribute(cmg_xml_writer *writer, const char *name, const char *value) {
    if (!value)
        return;
    put(writer, " ");
    put(writer, name);
    put(writer, "=\"");
    for (size_t plain; value[plain = strcspn(value, "&<\"\n")]; value += plain + 1) {
        char escaped[8];
        snprintf(escaped, sizeof escaped, "&#%d;", value[plain]);
        put_some(writer, value, plain);
        put(writer, escaped);
    }
    put(writer, value);
    put(writer, "\"");
}

void cmg_xml_number(cmg_xml_writer *writer, const char *name, int value) {
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    cmg_xml_attribute(writer, name, text);
}

void cmg_xml_start(cmg_xml_writer *writer, const cmg_element *element, const char *kept) {
    start_line(writer, element);
    put(writer, "<");
    put(writer, element->name);
    for (const char *const *at = element->attributes; *at; at += 2)
        if (cmg_is_one_of(at[0], kept))
            cmg_xml_attribute(writer, at[0], at[1]);
}

void cmg_xml_end(cmg_xml_writer *writer) {
    put(writer, "/>\n");
}

void cmg_xml_open(cmg_xml_writer *writer) {
    put(writer, ">\n");
}

void cmg_xml_close(cmg_xml_writer *writer, const cmg_element *element) {
    start_line(writer, element);
    put(writer, "</");
    put(writer, element->name);
    put(writer, ">\n");
}

/* Compiling ends with a trial step, so bodies need some mass, but no force need act on them. */
void cmg_xml_begin_model(cmg_xml_writer *writer, size_t body_count) {
    cmg_xml_line(writer, "<mujoco>");
    cmg_xml_line(writer, "<compiler inertiafromgeom='false' boundmass='1' boundinertia='1' "
                         "balanceinertia='true' usethread='false'/>");
    cmg_xml_line(writer, "<option jacobian='sparse'><flag contact='disable' constraint='disable' "
                         "gravity='disable'/></option>");
    char size[128];
    int numbers = 65536 + 2048 * (int)body_count;
    if (mj_version() < 230)
        snprintf(size, sizeof size,
                 "<size nuser_geom='1' nuser_body='1' njmax='1' nconmax='1' nstack='%d'/>",
                 numbers);
    else
        snprintf(size, sizeof size, "<size nuser_geom='1' nuser_body='1' memory='%d'/>",
                 8 * numbers);
    cmg_xml_line(writer, size);
}

static const char *const FORMATS[][2] = {[CMG_MESH_STL] = {"stl", "model/stl"},
                                         [CMG_MESH_OBJ] = {"obj", "model/obj"},
                                         [CMG_MESH_MSH] = {"msh", "model/vnd.mujoco.msh"}};

bool cmg_mesh_format_of(const cmg_asset *mesh, cmg_mesh_format *format, cmg_error *error) {
    const char *type = cmg_attribute(mesh->element, "content_type");
    const char *dot = strrchr(mesh->file.path, '.');
    for (*format = CMG_MESH_STL; *format <= CMG_MESH_MSH; (*format)++)
        if (type ? strcmp(type, FORMATS[*format][1]) == 0
                 : dot && strcasecmp(dot + 1, FORMATS[*format][0]) == 0)
            return true;
    return cmg_fail_element(error, mesh->element,
                            "%s is not an STL, OBJ or MSH file; give one of those",
                            mesh->file.path);
}

static bool name_file(cmg_xml_writer *writer, const cmg_asset *mesh, char *name, size_t size) {
    const char *path = mesh->file.path;
    cmg_mesh_format format;
    if (!cmg_mesh_format_of(mesh, &format, writer->error))
        return false;
    struct stat status = {0};
    stat(path, &status);
    int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    cmg_digest digest = {0};
    cmg_digest_add_text(&digest, path);
    cmg_digest_add(&digest, stamp, sizeof stamp);
    snprintf(name, size, "%016" PRIx64 "%016" PRIx64 ".%s", digest.words[0], digest.words[1],
             FORMATS[format][0]);
    return cmg_strings_find(&writer->file_names, name) >= 0 ||
           (cmg_strings_copy(&writer->file_names, name, writer->error) &&
            cmg_strings_copy(&writer->file_paths, path, writer->error));
}

void cmg_xml_mesh(cmg_xml_writer *writer, const cmg_asset *mesh, const char *name) {
    const cmg_element *element = mesh->element;
    cmg_xml_start(writer, element, "vertex face refpos refquat builtin params scale");
    cmg_xml_attribute(writer, "name", name);
    if (!cmg_attribute(element, "scale"))
        cmg_xml_attribute(writer, "scale", mesh->defaults->values[CMG_MESH_SCALE]);
    /* The outline has refused the values of these that an older MuJoCo would get wrong. */
    if (mj_version() >= 320)
        cmg_xml_attribute(writer, "maxhullvert",
                          cmg_setting_of(element, mesh->defaults, CMG_MESH_MAXHULLVERT));
    if (mj_version() >= 330)
        cmg_xml_attribute(writer, "inertia",
                          cmg_setting_of(element, mesh->defaults, CMG_MESH_INERTIA));
    char file[64];
    if (mesh->file.path && !writer->failed) {
        writer->failed = !name_file(writer, mesh, file, sizeof file);
        cmg_xml_attribute(writer, "file", file);
    }
    cmg_xml_end(writer);
}

void cmg_xml_writer_free(cmg_xml_writer *writer) {
    cmg_bytes_free(&writer->text);
    free(writer->origins);
    cmg_strings_free(&writer->file_names);
    cmg_strings_free(&writer->file_paths);
}
