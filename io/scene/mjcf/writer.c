#include "io/scene/mjcf/writer.h"

#include <inttypes.h>
#include <libxml/entities.h>
#include <mujoco/mujoco.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/hash.h"

static void put(cmg_xml_writer *writer, const char *text) {
    if (!writer->failed)
        writer->failed = !cmg_bytes_add(&writer->text, text, strlen(text), writer->error);
}

static void start_line(cmg_xml_writer *writer, const xmlNode *origin) {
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
    if (!value || writer->failed)
        return;
    char *escaped = (char *)xmlEncodeSpecialChars(NULL, (const xmlChar *)value);
    for (char *at = escaped; at && (at = strchr(at, '\n'));)
        *at = ' ';
    writer->failed =
        escaped ? !cmg_bytes_print(&writer->text, writer->error, " %s=\"%s\"", name, escaped)
                : !cmg_fail_memory(writer->error);
    xmlFree(escaped);
}

/* One letter added, dropped or changed, two swapped, or another case. */
static bool is_slip(const char *a, size_t a_length, const char *b, size_t b_length) {
    for (; a_length && b_length && strncasecmp(a, b, 1) == 0; a_length--, b_length--) {
        a++;
        b++;
    }
    while (a_length && b_length && strncasecmp(&a[a_length - 1], &b[b_length - 1], 1) == 0) {
        a_length--;
        b_length--;
    }
    return (a_length <= 1 && b_length <= 1) ||
           (a_length == 2 && b_length == 2 && a[0] == b[1] && a[1] == b[0]);
}

/* An unknown attribute is taken for a newer MuJoCo's and dropped, so a slip must not pass as one.
 */
static bool check_spelling(const xmlNode *element, const char *name, const char *kept,
                           cmg_error *error) {
    for (const char *word = kept; *word;) {
        size_t length = strcspn(word, " ");
        if (is_slip(name, strlen(name), word, length))
            return cmg_fail_element(error, element,
                                    "unknown attribute \"%s\"; the nearest is \"%.*s\"", name,
                                    (int)length, word);
        word += length + (word[length] == ' ');
    }
    return true;
}

void cmg_xml_start(cmg_xml_writer *writer, const xmlNode *element, const char *kept) {
    start_line(writer, element);
    put(writer, "<");
    put(writer, (const char *)element->name);
    for (const xmlAttr *at = element->properties; at && !writer->failed; at = at->next) {
        const char *name = (const char *)at->name;
        if (at->ns)
            continue;
        if (cmg_is_one_of(name, kept))
            cmg_xml_attribute(writer, name, cmg_attribute(element, name));
        else
            writer->failed = !check_spelling(element, name, kept, writer->error);
    }
}

void cmg_xml_end(cmg_xml_writer *writer) {
    put(writer, "/>\n");
}

void cmg_xml_open(cmg_xml_writer *writer) {
    put(writer, ">\n");
}

void cmg_xml_close(cmg_xml_writer *writer, const xmlNode *element) {
    start_line(writer, element);
    put(writer, "</");
    put(writer, (const char *)element->name);
    put(writer, ">\n");
}

/* Compiling ends with a trial step, so bodies need some mass, but no force need act on them. */
void cmg_xml_begin_model(cmg_xml_writer *writer, int body_count) {
    cmg_xml_line(writer, "<mujoco>");
    cmg_xml_line(writer, "<compiler inertiafromgeom='false' boundmass='1' boundinertia='1' "
                         "usethread='false'/>");
    cmg_xml_line(writer, "<option jacobian='sparse'><flag contact='disable' constraint='disable' "
                         "gravity='disable'/></option>");
    char size[128];
    int numbers = 65536 + 2048 * body_count;
    if (mj_version() < 230)
        snprintf(size, sizeof size, "<size nuser_geom='1' njmax='1' nconmax='1' nstack='%d'/>",
                 numbers);
    else
        snprintf(size, sizeof size, "<size nuser_geom='1' memory='%d'/>", 8 * numbers);
    cmg_xml_line(writer, size);
}

static const char *mesh_format(const cmg_mesh *mesh) {
    static const char *const formats[][2] = {
        {"stl", "model/stl"}, {"obj", "model/obj"}, {"msh", "model/vnd.mujoco.msh"}};
    enum { COUNT = sizeof formats / sizeof *formats };
    for (int i = 0; i < COUNT; i++)
        if (cmg_attribute_is(mesh->element, "content_type", formats[i][1]))
            return formats[i][0];
    const char *dot = strrchr(mesh->file.path, '.');
    for (int i = 0; dot && i < COUNT; i++)
        if (strcasecmp(dot + 1, formats[i][0]) == 0)
            return formats[i][0];
    return NULL;
}

static bool name_file(cmg_xml_writer *writer, const cmg_mesh *mesh, char *name, size_t size) {
    const char *path = mesh->file.path, *format = mesh_format(mesh);
    struct stat status;
    if (!format || stat(path, &status) != 0)
        return cmg_fail_element(writer->error, mesh->element,
                                "%s is not an STL, OBJ or MSH file; give one of those", path);
    int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    cmg_digest digest = {0};
    cmg_digest_add_text(&digest, path);
    cmg_digest_add(&digest, stamp, sizeof stamp);
    snprintf(name, size, "%016" PRIx64 "%016" PRIx64 ".%s", digest.words[0], digest.words[1],
             format);
    return cmg_strings_find(&writer->file_names, name) >= 0 ||
           (cmg_strings_add(&writer->file_names, writer->error, "%s", name) &&
            cmg_strings_add(&writer->file_paths, writer->error, "%s", path));
}

void cmg_xml_mesh(cmg_xml_writer *writer, const cmg_mesh *mesh, const char *name, bool for_fit) {
    const xmlNode *element = mesh->element;
    cmg_xml_start(writer, element, "vertex face refpos refquat builtin params scale");
    cmg_xml_attribute(writer, "name", name);
    if (!cmg_attribute(element, "scale"))
        cmg_xml_attribute(writer, "scale", mesh->defaults->values[CMG_MESH_SCALE]);
    cmg_xml_attribute(writer, "maxhullvert",
                      cmg_setting_of(element, mesh->defaults, CMG_MESH_MAXHULLVERT));
    /* It bears on a fit, but not on where the hull lies, so an older MuJoCo can do without it. */
    if (for_fit || mj_version() >= 330)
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
