#include "core/pair_glob.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

bool cmg_glob_matches(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static bool has_wildcard(const char *glob) {
    for (; *glob; glob++) {
        if (strchr("*?[", *glob))
            return true;
        if (*glob == '\\' && glob[1])
            glob++;
    }
    return false;
}

bool cmg_glob_names(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || (!has_wildcard(glob) && fnmatch(glob, name, 0) == 0);
}

static const char *find_comma(const char *text) {
    for (; *text; text++) {
        if (*text == ',')
            return text;
        if (*text == '\\' && text[1])
            text++;
        else if (*text == '[' && strchr(text, ']'))
            text = strchr(text, ']');
    }
    return NULL;
}

bool cmg_pair_glob_parse(const char *text, cmg_pair_glob *glob, cmg_error *error) {
    *glob = (cmg_pair_glob){0};
    const char *comma = find_comma(text);
    if (!comma)
        return cmg_fail(error, "the pair %s has no comma; give two globs, as in 'cube*,table'",
                        text);
    glob->sides[0] = cmg_format(error, "%s", text);
    if (!glob->sides[0])
        return false;
    glob->sides[0][comma - text] = '\0';
    glob->sides[1] = glob->sides[0] + (comma - text) + 1;
    return true;
}

void cmg_pair_glob_free(cmg_pair_glob *glob) {
    free(glob->sides[0]);
    *glob = (cmg_pair_glob){0};
}

bool cmg_pair_glob_matches(const cmg_pair_glob *glob, const char *a, const char *b) {
    const char *first = glob->sides[0], *second = glob->sides[1];
    return (cmg_glob_matches(first, a) && cmg_glob_matches(second, b)) ||
           (cmg_glob_matches(first, b) && cmg_glob_matches(second, a));
}
