#include "io/digest_map.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    cmg_digest key;
    int64_t number;
} entry;

static int compare_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cmg_digest));
}

cmg_digest cmg_text_digest(const char *text) {
    cmg_digest digest = {0};
    cmg_digest_add_text(&digest, text);
    return digest;
}

int64_t cmg_digest_map_find(const cmg_digest_map *map, cmg_digest key) {
    entry *const *found = tfind(&key, &map->tree, compare_keys);
    return found ? (*found)->number : -1;
}

bool cmg_digest_map_add(cmg_digest_map *map, cmg_digest key, int64_t number, cmg_error *error) {
    entry *added = cmg_allocate(1, sizeof *added, error);
    if (!added)
        return false;
    *added = (entry){key, number};
    entry *const *found = tsearch(added, &map->tree, compare_keys);
    if (!found || *found != added)
        free(added);
    return found || cmg_fail_memory(error);
}

void cmg_digest_map_free(cmg_digest_map *map) {
    tdestroy(map->tree, free);
    map->tree = NULL;
}
