#include "io/analysis/episodes.h"

#include <stdlib.h>
#include <string.h>

#include "core/pair_glob.h"
#include "io/labels/episode_walk.h"

/* A name such as /infos[0] is no glob for itself. */
static bool match_place(const char *glob, const char *input, const char *name, bool *matches,
                        cmg_error *error) {
    char *place = cmg_format(error, "%s:%s", input, name);
    *matches = place && (strcmp(glob, place) == 0 || cmg_glob_matches(glob, place));
    free(place);
    return place != NULL;
}

static bool match_episode(const char *glob, const cmg_episode_walk *at, bool *matches,
                          cmg_error *error) {
    *matches = cmg_episode_matches(glob, at->name);
    return *matches || !strchr(glob, ':') ||
           (match_place(glob, at->stored, at->name, matches, error) &&
            (*matches || match_place(glob, at->path, at->name, matches, error)));
}

/* Also fills found [globs]. */
static bool mark_episodes(const cmg_label_file *file, cmg_globs globs, bool *chosen, bool *found,
                          cmg_error *error) {
    cmg_episode_walk walk = {.file = file};
    bool ok = true;
    for (size_t episode = 0; ok && episode < file->header.episode_count; episode++) {
        ok = cmg_walk_to(&walk, episode, error);
        for (int i = 0; ok && i < globs.count; i++) {
            bool matches;
            ok = match_episode(globs.items[i], &walk, &matches, error);
            chosen[episode] |= matches;
            found[i] |= matches;
        }
    }
    cmg_walk_free(&walk);
    return ok;
}

static bool fail_unmatched(const cmg_label_file *file, const char *glob, cmg_error *error) {
    if (strncmp(glob, "mask/", strlen("mask/")) == 0)
        return cmg_fail(error, "%s holds no masks; give --episodes %s when labelling", file->path,
                        glob);
    cmg_episode_walk walk = {.file = file, .name = "none"};
    if (file->header.episode_count == 0 || cmg_walk_to(&walk, 0, error))
        cmg_fail(error, "--episodes %s matches no episode of %s, whose first is %s", glob,
                 file->path, walk.name);
    cmg_walk_free(&walk);
    return false;
}

bool cmg_choose_episodes(const cmg_label_file *file, cmg_globs globs, bool *chosen,
                         cmg_error *error) {
    memset(chosen, globs.count == 0, file->header.episode_count);
    if (globs.count == 0)
        return true;
    bool *found = cmg_allocate((size_t)globs.count, sizeof *found, error);
    bool ok = found && mark_episodes(file, globs, chosen, found, error);
    for (int i = 0; ok && i < globs.count; i++)
        ok = found[i] || fail_unmatched(file, globs.items[i], error);
    free(found);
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
