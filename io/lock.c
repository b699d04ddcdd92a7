#include "io/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "io/files.h"

/* Ranks outlive a killed mpirun by about a second, so a quick restart has to wait for them. */
enum { TRIES = 60, PAUSE_NANOSECONDS = 50000000 };

/* False if another run holds it. */
static bool set_lock(cmg_lock *lock, short type) {
    if (fcntl(lock->fd, F_OFD_SETLK, &(struct flock){.l_type = type, .l_whence = SEEK_SET}) == 0)
        return true;
    lock->unsupported = errno != EAGAIN && errno != EACCES;
    return lock->unsupported;
}

/* The run before may have removed the file between our opening and our locking it. */
static bool still_named(int fd, const char *path) {
    struct stat held, named;
    return fstat(fd, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

static bool acquire(cmg_lock *lock, const char *output, bool first, cmg_error *error) {
    *lock = (cmg_lock){.first = first};
    char *path = cmg_format(error, "%s.lock", output);
    for (int try = 0; path && try < TRIES; try++) {
        lock->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->fd < 0) {
            cmg_fail_write(path, errno, error);
            break;
        }
        if ((!first || set_lock(lock, F_WRLCK)) && set_lock(lock, F_RDLCK) &&
            still_named(lock->fd, path)) {
            lock->path = path;
            return true;
        }
        close(lock->fd);
        cmg_fail(error, "another run is writing %s; wait for it, stop it, or choose another output",
                 output);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
    free(path);
    return false;
}

bool cmg_lock_take(cmg_lock *lock, const char *output, cmg_error *error) {
    return acquire(lock, output, true, error);
}

bool cmg_lock_join(cmg_lock *lock, const char *output, cmg_error *error) {
    return acquire(lock, output, false, error);
}

void cmg_lock_release(cmg_lock *lock) {
    if (!lock->path)
        return;
    if (lock->first)
        unlink(lock->path);
    close(lock->fd);
    free(lock->path);
    lock->path = NULL;
}
