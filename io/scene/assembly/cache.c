#include "io/scene/assembly/cache.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    cmg_digest key;
    void (*drop)(const void *result);
    size_t size;
    char data[];
} entry;

static int compare_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cmg_digest));
}

static void free_entry(void *item) {
    entry *stored = item;
    if (stored->drop)
        stored->drop(stored->data);
    free(stored);
}

/* Without the memory for it, the result is only worked out again. */
static void remember(cmg_cache *cache, cmg_digest key, const cmg_bytes *result) {
    size_t bytes = sizeof(entry) + result->size;
    entry *added = bytes <= cache->most_bytes ? malloc(bytes) : NULL;
    if (!added)
        return;
    *added = (entry){key, cache->drop, result->size};
    if (result->size > 0)
        memcpy(added->data, result->data, result->size);
    bytes += cache->hold ? cache->hold(added->data) : 0;
    pthread_mutex_lock(&cache->lock);
    if (cache->bytes + bytes > cache->most_bytes) {
        tdestroy(cache->entries, free_entry);
        cache->entries = NULL;
        cache->bytes = 0;
    }
    entry *const *stored = tsearch(added, &cache->entries, compare_keys);
    if (stored && *stored == added)
        cache->bytes += bytes;
    else
        free_entry(added);
    pthread_mutex_unlock(&cache->lock);
}

bool cmg_cached(cmg_cache *cache, cmg_digest key, cmg_cache_maker *make, const void *context,
                cmg_bytes *result, cmg_error *error) {
    *result = (cmg_bytes){0};
    pthread_mutex_lock(&cache->lock);
    entry *const *stored = tfind(&key, &cache->entries, compare_keys);
    bool known = stored != NULL;
    bool ok = !known || cmg_bytes_add(result, (*stored)->data, (*stored)->size, error);
    if (known && ok && cache->hold)
        cache->hold(result->data);
    pthread_mutex_unlock(&cache->lock);
    if (known)
        return ok;
    if (!make(context, result, error))
        return false;
    remember(cache, key, result);
    return true;
}
