#include "io/shared_cache.h"

static void drop_idle(cmg_shared_cache *cache, size_t most) {
    size_t count = 0, bytes = 0;
    for (cmg_shared_item **link = &cache->items; *link;) {
        cmg_shared_item *item = *link;
        bool fits = count < 2 ? item->bytes / 4 <= cache->idle_bytes
                              : bytes + item->bytes <= cache->idle_bytes;
        if (item->users == 0 && (item->failed || count == most || !fits)) {
            *link = item->next;
            cache->free_item(item);
            continue;
        }
        if (item->users == 0) {
            count++;
            bytes += item->bytes;
        }
        link = &item->next;
    }
}

void cmg_shared_clear(cmg_shared_cache *cache) {
    pthread_mutex_lock(&cache->mutex);
    drop_idle(cache, 0);
    pthread_mutex_unlock(&cache->mutex);
}

cmg_shared_item *cmg_shared_acquire(cmg_shared_cache *cache, cmg_shared_item *blank) {
    pthread_mutex_lock(&cache->mutex);
    cmg_shared_item **link = &cache->items;
    while (*link && !cmg_digests_equal((*link)->key, blank->key))
        link = &(*link)->next;
    cmg_shared_item *item = *link ? *link : blank;
    if (item != blank) {
        *link = item->next;
        cache->free_item(blank);
    }
    item->next = cache->items;
    cache->items = item;
    item->users++;
    pthread_mutex_unlock(&cache->mutex);
    return item;
}

void cmg_shared_release(cmg_shared_cache *cache, cmg_shared_item *item) {
    pthread_mutex_lock(&cache->mutex);
    item->users--;
    drop_idle(cache, cache->idle_count);
    pthread_mutex_unlock(&cache->mutex);
}

int64_t cmg_shared_next_task(cmg_shared_cache *cache, cmg_shared_item *item) {
    pthread_mutex_lock(&cache->mutex);
    int64_t task = !item->failed && item->tasks_taken < item->task_count ? item->tasks_taken++ : -1;
    pthread_mutex_unlock(&cache->mutex);
    return task;
}

void cmg_shared_task_done(cmg_shared_cache *cache, cmg_shared_item *item, bool ok,
                          const cmg_error *error) {
    pthread_mutex_lock(&cache->mutex);
    if (!ok && !item->failed) {
        item->failed = true;
        item->error = *error;
    }
    if (++item->tasks_done == item->task_count || !ok)
        pthread_cond_broadcast(&cache->finished);
    pthread_mutex_unlock(&cache->mutex);
}

bool cmg_shared_wait(cmg_shared_cache *cache, cmg_shared_item *item, cmg_error *error) {
    pthread_mutex_lock(&cache->mutex);
    while (!item->failed && item->tasks_done < item->task_count)
        pthread_cond_wait(&cache->finished, &cache->mutex);
    bool failed = item->failed;
    if (failed)
        *error = item->error;
    pthread_mutex_unlock(&cache->mutex);
    if (failed)
        cmg_shared_release(cache, item);
    return !failed;
}
