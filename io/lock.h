/* A lock file that every rank of a run holds, so that the next run waits for the last of them. */
#ifndef CMG_IO_LOCK_H
#define CMG_IO_LOCK_H

#include "core/error.h"

typedef struct {
    char *path; /* NULL unless it is held */
    int fd;
    bool first;
    bool unsupported; /* the file system has no locks, so it guards nothing */
} cmg_lock;

/* The first rank takes OUTPUT.lock, and the others then join it. */
bool cmg_lock_take(cmg_lock *lock, const char *output, cmg_error *error);
bool cmg_lock_join(cmg_lock *lock, const char *output, cmg_error *error);
/* The first rank's release removes the file. */
void cmg_lock_release(cmg_lock *lock);

#endif
