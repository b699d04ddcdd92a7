#include "io/dataset/path_list.h"

#include <limits.h>
#include <string.h>

typedef struct {
    const char *start, *end;
} span;

/* The last two come with text pasted from a web page, and with lists joined end to end. */
static const char *const blanks[] = {" ", "\t", "\xc2\xa0", "\xef\xbb\xbf"};

static bool trim_once(span *line) {
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++) {
        size_t size = strlen(blanks[i]);
        if ((size_t)(line->end - line->start) < size)
            continue;
        if (memcmp(line->start, blanks[i], size) == 0) {
            line->start += size;
            return true;
        }
        if (memcmp(line->end - size, blanks[i], size) == 0) {
            line->end -= size;
            return true;
        }
    }
    return false;
}

static span path_of(span line) {
    while (trim_once(&line))
        continue;
    if (line.start < line.end && *line.start == '#')
        return (span){line.start, line.start};
    bool quoted = line.end - line.start >= 2 && (*line.start == '"' || *line.start == '\'') &&
                  line.end[-1] == *line.start;
    return quoted ? (span){line.start + 1, line.end - 1} : line;
}

bool cmg_parse_path_list(const char *text, const char *place, cmg_strings *lines,
                         cmg_error *error) {
    for (size_t number = 1; *text; number++) {
        const char *end = text + strcspn(text, "\r\n");
        span path = path_of((span){text, end});
        if (path.end - path.start >= PATH_MAX)
            return cmg_fail(error,
                            "%s, line %zu: this is too long for a path; give one on each line",
                            place, number);
        if (!cmg_strings_add(lines, error, "%.*s", (int)(path.end - path.start), path.start))
            return false;
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    }
    return true;
}
