#include "io/dataset/shelf.h"

#include <string.h>

void cmg_shelf_start(cmg_shelf *shelf, size_t idle_count, size_t idle_bytes,
                     void (*free_item)(cmg_shelf_item *item)) {
    *shelf = (cmg_shelf){.mutex = PTHREAD_MUTEX_INITIALIZER,
                         .finished = PTHREAD_COND_INITIALIZER,
                         .idle_count = idle_count,
                         .idle_bytes = idle_bytes,
                         .free_item = free_item};
}

static void drop_idle(cmg_shelf *shelf, size_t count, size_t bytes) {
    for (cmg_shelf_item **link = &shelf->items; *link;) {
        cmg_shelf_item *item = *link;
        if (item->users == 0 && (item->failed || count == 0 || item->bytes > bytes)) {
            *link = item->next;
            shelf->free_item(item);
            continue;
        }
        if (item->users == 0) {
            count--;
            bytes -= item->bytes;
        }
        link = &item->next;
    }
}

void cmg_shelf_end(cmg_shelf *shelf) {
    while (shelf->items) {
        cmg_shelf_item *item = shelf->items;
        shelf->items = item->next;
        shelf->free_item(item);
    }
    pthread_cond_destroy(&shelf->finished);
    pthread_mutex_destroy(&shelf->mutex);
}

cmg_shelf_item *cmg_shelf_acquire(cmg_shelf *shelf, cmg_shelf_item *blank) {
    pthread_mutex_lock(&shelf->mutex);
    cmg_shelf_item **link = &shelf->items;
    while (*link && memcmp((*link)->key, blank->key, sizeof blank->key) != 0)
        link = &(*link)->next;
    cmg_shelf_item *item = *link ? *link : blank;
    if (item != blank) {
        *link = item->next;
        shelf->free_item(blank);
    }
    item->next = shelf->items;
    shelf->items = item;
    item->users++;
    pthread_mutex_unlock(&shelf->mutex);
    return item;
}

void cmg_shelf_release(cmg_shelf *shelf, cmg_shelf_item *item) {
    pthread_mutex_lock(&shelf->mutex);
    item->users--;
    drop_idle(shelf, shelf->idle_count, shelf->idle_bytes);
    pthread_mutex_unlock(&shelf->mutex);
}

int64_t cmg_shelf_next_task(cmg_shelf *shelf, cmg_shelf_item *item) {
    pthread_mutex_lock(&shelf->mutex);
    int64_t task = !item->failed && item->tasks_taken < item->task_count ? item->tasks_taken++ : -1;
    pthread_mutex_unlock(&shelf->mutex);
    return task;
}

void cmg_shelf_task_done(cmg_shelf *shelf, cmg_shelf_item *item, bool ok, const cmg_error *error) {
    pthread_mutex_lock(&shelf->mutex);
    if (!ok && !item->failed) {
        item->failed = true;
        item->error = *error;
    }
    if (++item->tasks_done == item->task_count || !ok)
        pthread_cond_broadcast(&shelf->finished);
    pthread_mutex_unlock(&shelf->mutex);
}

bool cmg_shelf_wait(cmg_shelf *shelf, cmg_shelf_item *item, cmg_error *error) {
    pthread_mutex_lock(&shelf->mutex);
    while (!item->failed && item->tasks_done < item->task_count)
        pthread_cond_wait(&shelf->finished, &shelf->mutex);
    bool failed = item->failed;
    if (failed)
        *error = item->error;
    pthread_mutex_unlock(&shelf->mutex);
    if (failed)
        cmg_shelf_release(shelf, item);
    return !failed;
}
