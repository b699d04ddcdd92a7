#include "pipeline/terminal/text_output.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"

/* Also true of an empty file, such as mktemp makes. */
static bool starts_with(const char *path, const char *text) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    char start[64];
    size_t size = fread(start, 1, strnlen(text, sizeof start), stream);
    bool same = !ferror(stream) && memcmp(start, text, size) == 0;
    return fclose(stream) == 0 && same;
}

/* A link is written through, so the name that counts is its target's. */
static bool is_named_like(const char *path, const cmg_text_kind *kind) {
    char *real = realpath(path, NULL);
    const char *ending = real ? strrchr(real, '.') : NULL;
    bool like = ending && (strcasecmp(ending, kind->endings[0]) == 0 ||
                           (kind->endings[1] && strcasecmp(ending, kind->endings[1]) == 0));
    free(real);
    return like;
}

bool cmg_check_text_output(const char *path, const cmg_text_kind *kind, const cmg_strings *inputs,
                           bool force, cmg_error *error) {
    if (!cmg_check_output(path, (const char *const *)inputs->items, inputs->count, true, error))
        return false;
    if (!cmg_path_exists(path))
        return true;
    bool is_own = starts_with(path, kind->start);
    if (!is_own && !is_named_like(path, kind))
        return cmg_fail(error,
                        "%s exists and is not a %s file, so it may be an input; choose another "
                        "name, or delete it first",
                        path, kind->endings[0]);
    return cmg_check_output(path, NULL, 0, force || (is_own && kind->is_disposable), error);
}
