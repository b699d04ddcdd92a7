#include "io/scene/assembly/cache.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    cmg_digest key;
    size_t size;
    char data[];
} entry;

static int compare_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cmg_digest));
}

/* Without the memory for it, the result is only worked out again. */
static void remember(cmg_cache *cache, cmg_digest key, const cmg_bytes *result) {
    size_t bytes = sizeof(entry) + result->size;
    entry *added = bytes <= cache->most_bytes ? malloc(bytes) : NULL;
    if (!added)
        return;
    *added = (entry){key, result->size};
    if (result->size > 0)
        memcpy(added->data, result->data, result->size);
    pthread_mutex_lock(&cache->lock);
    if (cache->bytes + bytes > cache->most_bytes) {
        tdestroy(cache->entries, free);
        cache->entries = NULL;
        cache->bytes = 0;
    }
    entry *const *stored = tsearch(added, &cache->entries, compare_keys);
    if (stored && *stored == added)
        cache->bytes += bytes;
    else
        free(added);
    pthread_mutex_unlock(&cache->lock);
}

bool cmg_cached(cmg_cache *cache, cmg_digest key, cmg_cache_maker *make, const void *context,
                cmg_bytes *result, cmg_error *error) {
    *result = (cmg_bytes){0};
    pthread_mutex_lock(&cache->lock);
    entry *const *stored = tfind(&key, &cache->entries, compare_keys);
    bool known = stored != NULL;
    bool ok = !known || cmg_bytes_add(result, (*stored)->data, (*stored)->size, error);
    pthread_mutex_unlock(&cache->lock);
    if (known)
        return ok;
    if (!make(context, result, error))
        return false;
    remember(cache, key, result);
    return true;
}
