/* A set of digests, each with the number that it came with first. A zeroed one is empty. */
#ifndef CMG_IO_SEEN_H
#define CMG_IO_SEEN_H

#include "core/error.h"
#include "io/hash.h"

typedef struct {
    void *tree;
} cmg_seen;

cmg_digest cmg_text_digest(const char *text);

/* The key's number, or -1. */
int64_t cmg_seen_find(const cmg_seen *seen, cmg_digest key);
/* Changes nothing if the key is there. */
bool cmg_seen_add(cmg_seen *seen, cmg_digest key, int64_t number, cmg_error *error);
void cmg_seen_free(cmg_seen *seen);

#endif
