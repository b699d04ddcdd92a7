#include "io/labels/read_ahead.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

/* With only one, each side would wait for the other to wake. */
enum { SLOTS = 2 };

typedef struct {
    cmg_stored_rows stored;
    bool ok;
} slot;

struct cmg_read_ahead {
    const cmg_label_file *file;
    uint32_t wanted;
    int64_t first, next; /* the thread's first block, and the owner's next */
    pthread_t thread;
    sem_t empty, full;
    atomic_bool stopping;
    slot slots[SLOTS];
    cmg_error error;
};

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *read_blocks(void *context) {
    cmg_read_ahead *ahead = context;
    const cmg_label_header *header = &ahead->file->header;
    bool ok = true;
    for (int64_t block = ahead->first; ok && block < header->block_count; block++) {
        await(&ahead->empty);
        if (atomic_load(&ahead->stopping))
            break;
        slot *into = &ahead->slots[block % SLOTS];
        ok = cmg_label_file_rows(ahead->file, ahead->wanted, header->block_offset[block],
                                 cmg_block_length(header, block), &into->stored, &ahead->error);
        into->ok = ok;
        sem_post(&ahead->full);
    }
    return NULL;
}

static void release(cmg_read_ahead *ahead) {
    for (int i = 0; i < SLOTS; i++)
        cmg_stored_rows_free(&ahead->slots[i].stored);
    sem_destroy(&ahead->empty);
    sem_destroy(&ahead->full);
    free(ahead);
}

cmg_read_ahead *cmg_read_ahead_start(const cmg_label_file *file, uint32_t wanted, int64_t block) {
    cmg_read_ahead *ahead = malloc(sizeof *ahead);
    if (!ahead)
        return NULL;
    *ahead = (cmg_read_ahead){.file = file, .wanted = wanted, .first = block, .next = block};
    sem_init(&ahead->empty, 0, SLOTS);
    sem_init(&ahead->full, 0, 0);
    if (pthread_create(&ahead->thread, NULL, read_blocks, ahead) == 0)
        return ahead;
    release(ahead);
    return NULL;
}

bool cmg_read_ahead_take(cmg_read_ahead *ahead, cmg_stored_rows *stored, cmg_error *error) {
    await(&ahead->full);
    slot *from = &ahead->slots[ahead->next++ % SLOTS];
    if (!from->ok) {
        *error = ahead->error;
        return false;
    }
    cmg_stored_rows spent = *stored;
    *stored = from->stored;
    from->stored = spent;
    sem_post(&ahead->empty);
    return true;
}

void cmg_read_ahead_stop(cmg_read_ahead *ahead) {
    if (!ahead)
        return;
    atomic_store(&ahead->stopping, true);
    sem_post(&ahead->empty);
    pthread_join(ahead->thread, NULL);
    release(ahead);
}
