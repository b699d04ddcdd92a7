#include "pipeline/commands/show/find_row.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/labels/stored.h"

/* Whether `tail` is the path, or its last few parts. */
static bool ends_in(const char *path, const char *tail) {
    size_t length = strlen(path), tail_length = strlen(tail);
    if (tail_length == 0 || tail_length > length)
        return false;
    const char *start = path + length - tail_length;
    return strcmp(start, tail) == 0 && (start == path || start[-1] == '/');
}

/* As the labels store it, by its last parts, or by a path from here. */
static bool names_file(const cmg_label_file *file, const char *stored, const char *name,
                       size_t length) {
    cmg_error ignored;
    char *given = cmg_format(&ignored, "%.*s", (int)length, name);
    char *path = cmg_label_file_locate(file, stored, &ignored);
    bool same = given && path &&
                (ends_in(stored, given) || ends_in(path, given) || cmg_same_file(path, given));
    free(given);
    free(path);
    return same;
}

static bool names_episode(const cmg_label_file *file, size_t episode, const char *word) {
    const char *name = file->header.episode_name.items[episode];
    char index[24];
    snprintf(index, sizeof index, "%zu", episode);
    if (strcmp(word, index) == 0 || ends_in(name, word))
        return true;
    /* Files and names may hold colons of their own. */
    for (const char *colon = strchr(word, ':'); colon; colon = strchr(colon + 1, ':'))
        if (ends_in(name, colon + 1) && names_file(file, file->header.episode_file.items[episode],
                                                   word, (size_t)(colon - word)))
            return true;
    return false;
}

static bool fail_unknown(const cmg_label_file *file, const char *word, cmg_error *error) {
    const cmg_strings *names = &file->header.episode_name;
    size_t nearest = cmg_nearest_name(word, (const char *const *)names->items, names->count);
    return cmg_fail(error,
                    "%s has no episode \"%s\"; give an index from 0 to %zu, a name such as %s, its "
                    "last part, or FILE:NAME",
                    file->path, word, names->count - 1, names->items[nearest]);
}

static bool find_episode(const cmg_label_file *file, const char *word, int64_t *found,
                         cmg_error *error) {
    char *const *files = file->header.episode_file.items;
    char *const *names = file->header.episode_name.items;
    *found = -1;
    for (size_t episode = 0; episode < file->header.episode_count; episode++) {
        if (!names_episode(file, episode, word))
            continue;
        if (*found >= 0)
            return cmg_fail(error,
                            "--episode %s is ambiguous: it fits %s:%s (index %" PRId64
                            ") and %s:%s (index %zu); give FILE:NAME",
                            word, files[*found], names[*found], *found, files[episode],
                            names[episode], episode);
        *found = (int64_t)episode;
    }
    return *found >= 0 || fail_unknown(file, word, error);
}

static bool find_in_episode(const cmg_label_file *file, int64_t episode, int64_t row,
                            int64_t *found, cmg_error *error) {
    const cmg_label_header *header = &file->header;
    const char *name = header->episode_name.items[episode];
    int64_t start = cmg_row_in_episode(header, episode, header->episode_offset[episode]);
    int64_t stop = cmg_row_in_episode(header, episode, header->episode_offset[episode + 1]);
    if (start == stop)
        return cmg_fail(error, "%s holds no rows of %s; choose another episode", file->path, name);
    if (row < start || row >= stop)
        return cmg_fail(
            error, "%s%s holds rows %" PRId64 " to %" PRId64 " of %s; give a --row among them",
            file->path, header->part_count > 0 ? ", a part," : "", start, stop - 1, name);
    *found = header->episode_offset[episode] + row - start;
    return true;
}

bool cmg_find_row(const cmg_label_file *file, const char *episode, int64_t row, int64_t *found,
                  cmg_error *error) {
    int64_t index, rows = file->header.row_count;
    if (rows == 0)
        return cmg_fail(error, "%s has no rows; choose another part", file->path);
    if (episode)
        return find_episode(file, episode, &index, error) &&
               find_in_episode(file, index, row, found, error);
    *found = row;
    return row < rows || cmg_fail(error, "%s holds rows 0 to %" PRId64 "; give a --row among them",
                                  file->path, rows - 1);
}
