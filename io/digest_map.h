/* A set of digests, each with the number that it came with first. A zeroed one is empty. */
#ifndef CMG_IO_DIGEST_MAP_H
#define CMG_IO_DIGEST_MAP_H

#include "core/error.h"
#include "io/hash.h"

typedef struct {
    void *tree;
} cmg_digest_map;

cmg_digest cmg_text_digest(const char *text);

/* The key's number, or -1. */
int64_t cmg_digest_map_find(const cmg_digest_map *map, cmg_digest key);
/* Changes nothing if the key is there. */
bool cmg_digest_map_add(cmg_digest_map *map, cmg_digest key, int64_t number, cmg_error *error);
void cmg_digest_map_free(cmg_digest_map *map);

#endif
