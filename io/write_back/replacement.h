/* A copy of a file that takes the original's place by rename, so that no failure can damage it. */
#ifndef CMG_IO_WRITE_BACK_REPLACEMENT_H
#define CMG_IO_WRITE_BACK_REPLACEMENT_H

#include <sys/stat.h>

#include "io/lock.h"

/* False, with the error filled, when the work is to stop. */
typedef bool cmg_go_on(cmg_error *error);

typedef struct {
    const char *path;   /* the original, with links resolved */
    const char *option; /* that asked for it, for messages */
    struct stat status; /* of the original, when it was opened */
    char *copy;         /* a fixed name, so that the next run clears away what a killed one left */
    int original_fd, copy_fd;
    cmg_lock lock;
} cmg_replacement;

#define CMG_NO_REPLACEMENT ((cmg_replacement){.original_fd = -1, .copy_fd = -1})

/* Makes an empty copy with the original's owner, or says why the file cannot be replaced. Call
 * cmg_replacement_end whether or not this succeeds. */
bool cmg_replacement_begin(cmg_replacement *replacement, const char *path, const char *option,
                           cmg_error *error);
/* Takes disk space for the original's bytes and `extra` more. */
bool cmg_replacement_reserve(const cmg_replacement *replacement, int64_t extra, cmg_error *error);
bool cmg_replacement_fill(const cmg_replacement *replacement, cmg_go_on *go_on, cmg_error *error);
/* Gives the copy the original's permissions and the modification time `seconds`, and renames it.
 * Fails if the original has changed meanwhile. */
bool cmg_replacement_commit(cmg_replacement *replacement, time_t seconds, cmg_error *error);
/* Removes the copy unless it was committed. */
void cmg_replacement_end(cmg_replacement *replacement);

/* False, with the message for a file that is no longer the one that was labelled. */
bool cmg_fail_changed(const char *path, cmg_error *error);

#endif
