#include "io/analysis/episodes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/pair_glob.h"

static const char *path_below(const char *directory, const char *path) {
    size_t length = directory ? strlen(directory) : 0;
    bool is_below = length > 1 && strncmp(path, directory, length) == 0 && path[length] == '/';
    return is_below ? path + length + 1 : path;
}

bool cmg_list_episode_paths(const cmg_label_file *file, cmg_strings *paths, cmg_error *error) {
    const cmg_strings *stored = &file->header.episode_file;
    char *here = getcwd(NULL, 0);
    bool ok = true;
    for (size_t i = 0; ok && i < stored->count; i++) {
        if (i > 0 && strcmp(stored->items[i], stored->items[i - 1]) == 0) {
            ok = cmg_strings_copy(paths, paths->items[paths->count - 1], error);
            continue;
        }
        char *path = cmg_label_file_locate(file, stored->items[i], error);
        ok = path && cmg_strings_add(paths, error, "%s", path_below(here, path));
        free(path);
    }
    free(here);
    return ok;
}

/* A name such as /infos[0] is no glob for itself. */
static bool mark_by_place(const cmg_strings *files, const cmg_strings *names, const char *glob,
                          bool *chosen, bool *found, cmg_error *error) {
    for (size_t i = 0; i < files->count; i++) {
        char *place = cmg_format(error, "%s:%s", files->items[i], names->items[i]);
        if (!place)
            return false;
        if (strcmp(glob, place) == 0 || cmg_glob_matches(glob, place))
            chosen[i] = *found = true;
        free(place);
    }
    return true;
}

static bool mark_episodes(const cmg_label_file *file, const cmg_strings *paths, const char *glob,
                          bool *chosen, cmg_error *error) {
    const cmg_strings *names = &file->header.episode_name;
    bool found = false;
    for (size_t i = 0; i < names->count; i++)
        if (cmg_episode_matches(glob, names->items[i]))
            chosen[i] = found = true;
    if (strchr(glob, ':') &&
        (!mark_by_place(&file->header.episode_file, names, glob, chosen, &found, error) ||
         !mark_by_place(paths, names, glob, chosen, &found, error)))
        return false;
    if (!found && strncmp(glob, "mask/", strlen("mask/")) == 0)
        return cmg_fail(error, "%s holds no masks; give --episodes %s when labelling", file->path,
                        glob);
    return found || cmg_fail(error, "--episodes %s matches no episode of %s, whose first is %s",
                             glob, file->path, names->count ? names->items[0] : "none");
}

bool cmg_choose_episodes(const cmg_label_file *file, cmg_globs globs, bool *chosen,
                         cmg_error *error) {
    memset(chosen, globs.count == 0, file->header.episode_name.count);
    cmg_strings paths = {0};
    bool ok = globs.count == 0 || cmg_list_episode_paths(file, &paths, error);
    for (int i = 0; ok && i < globs.count; i++)
        ok = mark_episodes(file, &paths, globs.items[i], chosen, error);
    cmg_strings_free(&paths);
    return ok;
}

char *cmg_episode_title(const cmg_label_header *header, int64_t episode, cmg_error *error) {
    /* A file's episodes lie together, so the first and the last tell whether there are several. */
    char *const *files = header->episode_file.items;
    const char *name = header->episode_name.items[episode];
    if (strcmp(name, "/") == 0)
        return cmg_format(error, "%s", files[episode]);
    if (strcmp(files[0], files[header->episode_file.count - 1]) == 0 &&
        strcmp(files[0], files[episode]) == 0)
        return cmg_format(error, "%s", name);
    return cmg_format(error, "%s:%s", files[episode], name);
}
