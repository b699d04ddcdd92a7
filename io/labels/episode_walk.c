#include "io/labels/episode_walk.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void free_batch(cmg_episode_walk *walk) {
    for (int table = CMG_EPISODE_FILES; table <= CMG_EPISODE_NAMES; table++)
        for (size_t i = 0; i < walk->count; i++)
            free(walk->texts[table][i]);
    memset((void *)walk->texts, 0, sizeof walk->texts);
}

static bool read_next_batch(cmg_episode_walk *walk, cmg_error *error) {
    free_batch(walk);
    walk->first += walk->count;
    size_t left = walk->file->header.episode_count - walk->first;
    walk->count = left < CMG_WALK_BATCH ? left : CMG_WALK_BATCH;
    for (int table = CMG_EPISODE_FILES; table <= CMG_EPISODE_NAMES; table++)
        if (!cmg_label_file_texts(walk->file, &CMG_HEADER_ARRAYS[table], walk->first, walk->count,
                                  walk->texts[table], &walk->digests[table], error))
            return false;
    return true;
}

static const char *path_below(const char *directory, const char *path) {
    size_t length = directory ? strlen(directory) : 0;
    bool is_below = length > 1 && strncmp(path, directory, length) == 0 && path[length] == '/';
    return is_below ? path + length + 1 : path;
}

static bool enter_input(cmg_episode_walk *walk, const char *stored, cmg_error *error) {
    char *here = getcwd(NULL, 0), *path = cmg_label_file_locate(walk->file, stored, error);
    free(walk->stored);
    free(walk->path);
    walk->stored = cmg_format(error, "%s", stored);
    walk->path = path ? cmg_format(error, "%s", path_below(here, path)) : NULL;
    free(path);
    free(here);
    return walk->stored && walk->path;
}

static const char *text_at(const cmg_episode_walk *walk, int table, size_t episode) {
    const char *text = walk->texts[table][episode - walk->first];
    return text ? text : "";
}

bool cmg_walk_to(cmg_episode_walk *walk, size_t episode, cmg_error *error) {
    while (episode >= walk->first + walk->count)
        if (!read_next_batch(walk, error))
            return false;
    const char *stored = text_at(walk, CMG_EPISODE_FILES, episode);
    walk->name = text_at(walk, CMG_EPISODE_NAMES, episode);
    walk->is_new_input = !walk->stored || strcmp(stored, walk->stored) != 0;
    return !walk->is_new_input || enter_input(walk, stored, error);
}

void cmg_walk_free(cmg_episode_walk *walk) {
    free_batch(walk);
    free(walk->stored);
    free(walk->path);
}
