#include "io/scene/json/scene_writer.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 96 };

json_t *cmg_json_pack(cmg_error *error, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    json_error_t fault;
    json_t *value = json_vpack_ex(&fault, 0, format, values);
    va_end(values);
    if (!value && json_error_code(&fault) == json_error_invalid_utf8)
        cmg_fail(error, "%s is not UTF-8, so a scene cannot name it; rename it", name);
    else if (!value)
        cmg_fail_memory(error);
    return value;
}

bool cmg_json_set(json_t *object, const char *key, json_t *value, cmg_error *error) {
    return value && (json_object_set_new(object, key, value) == 0 || cmg_fail_memory(error));
}

bool cmg_json_append(json_t *list, json_t *value, cmg_error *error) {
    return value && (json_array_append_new(list, value) == 0 || cmg_fail_memory(error));
}

static bool write_value(cmg_bytes *text, const json_t *value, int depth, cmg_error *error);

static int column_of(const cmg_bytes *text) {
    const char *line_end = text->size ? memrchr(text->data, '\n', text->size) : NULL;
    return (int)(line_end ? text->data + text->size - line_end - 1 : 0);
}

/* A member to a line. Only the scene's own braces get lines to themselves. */
/* NOLINTNEXTLINE(misc-no-recursion): a scene is shallow */
static bool write_object(cmg_bytes *text, json_t *object, int depth, cmg_error *error) {
    int indent = depth == 0 ? 2 : column_of(text) + 1;
    bool ok = cmg_bytes_print(text, error, depth == 0 ? "{\n  " : "{");
    for (void *at = json_object_iter(object); ok && at;) {
        ok = cmg_bytes_print(text, error, "\"%s\": ", json_object_iter_key(at)) &&
             write_value(text, json_object_iter_value(at), depth + 1, error);
        at = json_object_iter_next(object, at);
        ok = ok && (!at || cmg_bytes_print(text, error, ",\n%*s", indent, ""));
    }
    return ok && cmg_bytes_print(text, error, depth == 0 ? "\n}\n" : "}");
}

/* NOLINTNEXTLINE(misc-no-recursion): a scene is shallow */
static bool write_list(cmg_bytes *text, const json_t *list, int depth, cmg_error *error) {
    bool ok = cmg_bytes_print(text, error, "[");
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = cmg_bytes_print(text, error, "%s\n%*s", i ? "," : "", depth == 1 ? 4 : 7, "") &&
             write_value(text, json_array_get(list, i), depth + 1, error);
    return ok && cmg_bytes_print(text, error, depth == 1 ? "\n  ]" : "]");
}

/* The scene, its lists and their entries are spread over lines; the rest only if it is too long. */
/* NOLINTNEXTLINE(misc-no-recursion): a scene is shallow */
static bool write_value(cmg_bytes *text, const json_t *value, int depth, cmg_error *error) {
    char *line = NULL;
    bool has_parts = json_object_size(value) > 0 || json_array_size(value) > 0;
    if (depth > 2 || !has_parts) {
        line = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        if (!line)
            return cmg_fail_memory(error);
    }
    bool ok;
    if (line && (!has_parts || column_of(text) + (int)strlen(line) <= LINE_WIDTH))
        ok = cmg_bytes_print(text, error, "%s", line);
    else if (json_is_object(value))
        ok = write_object(text, (json_t *)value, depth, error);
    else
        ok = write_list(text, value, depth, error);
    free(line);
    return ok;
}

char *cmg_write_scene(const json_t *scene, cmg_error *error) {
    cmg_bytes text = {0};
    if (!write_value(&text, scene, 0, error))
        cmg_bytes_free(&text);
    return text.data;
}
