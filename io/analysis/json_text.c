#include "io/analysis/json_text.h"

#include <stdlib.h>
#include <string.h>

#include "core/analysis/runs.h"

json_t *cmg_json_text(const char *text) {
    json_t *value = json_string(text);
    char *copy = value ? NULL : strdup(text);
    if (!copy)
        return value;
    for (char *at = copy; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    value = json_string(copy);
    free(copy);
    return value;
}

bool cmg_quote_names(const cmg_strings *names, cmg_strings *quoted, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++) {
        json_t *value = cmg_json_text(names->items[i]);
        char *text = value ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
        ok = text ? cmg_strings_copy(quoted, text, error) : cmg_fail_memory(error);
        free(text);
        json_decref(value);
    }
    return ok;
}

void cmg_print_json_members(FILE *stream, const cmg_strings *quoted, const uint64_t *key,
                            const uint64_t *without) {
    const char *separator = "";
    fputc('[', stream);
    CMG_FOR_MEMBERS(member, key, quoted->count) {
        if (without && cmg_has_member(without, member))
            continue;
        fputs(separator, stream);
        fputs(quoted->items[member], stream);
        separator = ", ";
    }
    fputc(']', stream);
}
