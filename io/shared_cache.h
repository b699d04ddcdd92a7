/* A bounded cache of things that are costly to make. Threads that want the same thing share the
 * tasks of making it, and then share the thing. */
#ifndef CMG_IO_SHARED_CACHE_H
#define CMG_IO_SHARED_CACHE_H

#include <pthread.h>

#include "core/error.h"
#include "io/hash.h"

/* The first member of the thing. Its maker sets the first three. */
typedef struct cmg_shared_item {
    cmg_digest key;
    int64_t task_count;
    size_t bytes;

    struct cmg_shared_item *next;
    int64_t tasks_taken, tasks_done;
    int users;
    bool failed;
    cmg_error error;
} cmg_shared_item;

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t finished;
    cmg_shared_item *items; /* the last acquired comes first */
    size_t idle_count, idle_bytes;
    void (*free_item)(cmg_shared_item *item);
} cmg_shared_cache;

/* Of the items that no thread uses, it keeps at most so many, and so many bytes; but the last two
 * may each take four times those bytes. */
#define CMG_SHARED_CACHE(count, bytes, free_item)                                                  \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, count, bytes, free_item }

/* Frees the items that no thread uses. */
void cmg_shared_clear(cmg_shared_cache *cache);

/* Takes `blank`. Gives the item with its key, which is `blank` itself if there was none. */
cmg_shared_item *cmg_shared_acquire(cmg_shared_cache *cache, cmg_shared_item *blank);
void cmg_shared_release(cmg_shared_cache *cache, cmg_shared_item *item);

/* A task that no thread has taken, or -1. */
int64_t cmg_shared_next_task(cmg_shared_cache *cache, cmg_shared_item *item);
void cmg_shared_task_done(cmg_shared_cache *cache, cmg_shared_item *item, bool ok,
                          const cmg_error *error);
/* Waits for the other threads' tasks. If one failed: false, with the item released. */
bool cmg_shared_wait(cmg_shared_cache *cache, cmg_shared_item *item, cmg_error *error);

#endif
