/* A bounded store of results that are costly to work out, by a digest of all that decides them.
 * Threads may share one. */
#ifndef CMG_IO_SCENE_CACHE_H
#define CMG_IO_SCENE_CACHE_H

#include <pthread.h>

#include "core/text.h"
#include "io/hash.h"

typedef struct {
    pthread_mutex_t lock;
    size_t most_bytes, bytes;
    void *entries; /* a search tree */
    /* For results that point to something shared, or NULL. `hold` is called for each copy of a
     * result, and returns that thing's bytes; `drop` when the cache forgets its own copy. */
    size_t (*hold)(const void *result);
    void (*drop)(const void *result);
} cmg_cache;

#define CMG_CACHE(limit)                                                                           \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .most_bytes = (limit) }

/* Fills `result`, which starts empty. */
typedef bool cmg_cache_maker(const void *context, cmg_bytes *result, cmg_error *error);

/* Fills `result` with a copy of what is stored under the key, which `make` works out if nothing is.
 * A cache that is full forgets everything. The caller frees `result`, on failure too. */
bool cmg_cached(cmg_cache *cache, cmg_digest key, cmg_cache_maker *make, const void *context,
                cmg_bytes *result, cmg_error *error);

#endif
