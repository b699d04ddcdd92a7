#include "io/csv.h"

#include <string.h>

bool cmg_csv_add_doubling_quotes(cmg_bytes *line, const char *text, cmg_error *error) {
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        if (!cmg_bytes_print(line, error, "%.*s\"\"", (int)(quote - text), text))
            return false;
    return cmg_bytes_add(line, text, strlen(text), error);
}

static bool add_field(cmg_bytes *line, const char *text, const char *guard, cmg_error *error) {
    bool is_formula = *text && strchr("=+-@ \t\r\n", *text);
    const char *quote = strpbrk(text, "\",;\t\r\n") ? "\"" : "";
    return cmg_bytes_print(line, error, "%s%s", quote, is_formula ? guard : "") &&
           cmg_csv_add_doubling_quotes(line, text, error) &&
           cmg_bytes_print(line, error, "%s", quote);
}

bool cmg_csv_add_name(cmg_bytes *line, const char *name, cmg_error *error) {
    return add_field(line, name, "'", error);
}

bool cmg_csv_add_path(cmg_bytes *line, const char *path, cmg_error *error) {
    return add_field(line, path, "./", error);
}
