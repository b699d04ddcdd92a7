/* A bounded cache of things that are costly to make. Threads that want the same thing share the
 * tasks of making it, and then share the thing. */
#ifndef CMG_IO_SHELF_H
#define CMG_IO_SHELF_H

#include <pthread.h>

#include "core/error.h"

/* The first member of the thing. Its maker sets the first three. */
typedef struct cmg_shelf_item {
    int64_t key[3];
    int64_t task_count;
    size_t bytes;

    struct cmg_shelf_item *next;
    int64_t tasks_taken, tasks_done;
    int users;
    bool failed;
    cmg_error error;
} cmg_shelf_item;

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t finished;
    cmg_shelf_item *items; /* the last acquired comes first */
    size_t idle_count, idle_bytes;
    void (*free_item)(cmg_shelf_item *item);
} cmg_shelf;

/* Of the items that no thread uses, it keeps at most so many, and so many bytes. */
void cmg_shelf_start(cmg_shelf *shelf, size_t idle_count, size_t idle_bytes,
                     void (*free_item)(cmg_shelf_item *item));
void cmg_shelf_end(cmg_shelf *shelf);

/* Takes `blank`. Gives the item with its key, which is `blank` itself if there was none. */
cmg_shelf_item *cmg_shelf_acquire(cmg_shelf *shelf, cmg_shelf_item *blank);
void cmg_shelf_release(cmg_shelf *shelf, cmg_shelf_item *item);

/* A task that no thread has taken, or -1. */
int64_t cmg_shelf_next_task(cmg_shelf *shelf, cmg_shelf_item *item);
void cmg_shelf_task_done(cmg_shelf *shelf, cmg_shelf_item *item, bool ok, const cmg_error *error);
/* Waits for the other threads' tasks. If one failed: false, with the item released. */
bool cmg_shelf_wait(cmg_shelf *shelf, cmg_shelf_item *item, cmg_error *error);

#endif
