/* Preloaded into cmg-batch, this counts the calls that change files in one directory, and makes
 * something go wrong at a chosen one. It is set up by the environment:
 *
 *   FAULT_DIR     only calls on paths that start with this are counted
 *   FAULT_MATCH   and of those, only calls whose "NAME PATH" matches this glob
 *   FAULT_AT      the call to act on, from 1
 *   FAULT_ACTION  KILL, USR1, TERM or INT raises that signal before the call;
 *                 TEAR writes the first half and then kills;
 *                 ENOSPC or EIO fails this call and every later one that is counted;
 *                 HOLD stops all but commits until a signal comes or FAULT_LOG is removed
 *   FAULT_RANK    act on this rank alone
 *   FAULT_LOG     each counted call is appended to this file
 *   FAULT_PACE    after so many writes, a thread that sleeps for over a second is woken and waited
 *                 for, so that a short run commits as often as a long one */
#undef _FORTIFY_SOURCE
/* Libraries differ in whether they call pwrite or pwrite64, so both names must be defined. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static atomic_long calls;
static atomic_bool released;

static const char *setting(const char *name, const char *absent) {
    const char *value = getenv(name);
    return value ? value : absent;
}

static long number(const char *name) {
    return strtol(setting(name, "0"), NULL, 10);
}

static bool action_is(const char *name) {
    return strcmp(setting("FAULT_ACTION", ""), name) == 0;
}

static bool is_watched(const char *path) {
    const char *directory = getenv("FAULT_DIR"), *rank = getenv("FAULT_RANK");
    return directory && strcmp(program_invocation_short_name, "cmg-batch") == 0 &&
           strncmp(path, directory, strlen(directory)) == 0 &&
           (!rank || strcmp(rank, setting("PMIX_RANK", "0")) == 0);
}

static void log_call(const char *call) {
    const char *path = getenv("FAULT_LOG");
    FILE *log = path && !released ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s\n", call);
        fclose(log);
    }
}

static struct sigaction own_handler;

static void notice(int signal) {
    if (own_handler.sa_handler != SIG_DFL && own_handler.sa_handler != SIG_IGN)
        own_handler.sa_handler(signal);
    released = true;
}

/* Any thread may get the signal, so this listens in on the program's handler. It has one for all.
 */
static void listen_for_signals(void) {
    const struct sigaction action = {.sa_handler = notice, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, &own_handler);
    sigaction(SIGTERM, &action, NULL);
}

static void hold(void) {
    enum { TRIES = 30000, PAUSE_MICROSECONDS = 10000 };
    log_call("held");
    for (int i = 0; i < TRIES && !released && access(setting("FAULT_LOG", "/"), F_OK) == 0; i++)
        usleep(PAUSE_MICROSECONDS);
    released = true;
}

static pthread_cond_t *_Atomic sleeper_condition;
static pthread_mutex_t *_Atomic sleeper_mutex;
static _Thread_local bool is_sleeper;
static atomic_long sleeps, writes;

static void keep_pace(void) {
    long pace = number("FAULT_PACE"), before = sleeps;
    pthread_cond_t *condition = sleeper_condition;
    if (pace == 0 || is_sleeper || ++writes % pace != 0 || !condition)
        return;
    pthread_mutex_lock(sleeper_mutex);
    pthread_cond_signal(condition);
    pthread_mutex_unlock(sleeper_mutex);
    while (sleeps == before)
        usleep(200);
}

typedef enum { PASS, FAIL, TEAR } verdict;

static verdict judge(const char *name, const char *path) {
    if (!is_watched(path))
        return PASS;
    if (strcmp(name, "pwrite") == 0)
        keep_pace();
    char call[PATH_MAX + 32];
    snprintf(call, sizeof call, "%s %s", name, path);
    if (fnmatch(setting("FAULT_MATCH", "*"), call, 0) != 0)
        return PASS;
    log_call(call);
    long at = number("FAULT_AT"), count = ++calls;
    if (at > 0 && count >= at && (action_is("ENOSPC") || action_is("EIO"))) {
        errno = action_is("EIO") ? EIO : ENOSPC;
        return FAIL;
    }
    if (action_is("HOLD")) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, listen_for_signals);
        if (count >= at && !is_sleeper)
            hold();
        return PASS;
    }
    if (count != at)
        return PASS;
    if (action_is("TEAR") && strcmp(name, "pwrite") == 0)
        return TEAR;
    if (action_is("USR1") || action_is("TERM") || action_is("INT"))
        raise(action_is("USR1") ? SIGUSR1 : action_is("TERM") ? SIGTERM : SIGINT);
    else
        raise(SIGKILL);
    return PASS;
}

static verdict judge_descriptor(const char *name, int fd) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 ? judge(name, path) : PASS;
}

static verdict judge_name(const char *name, const char *given) {
    char path[PATH_MAX];
    return realpath(given, path) ? judge(name, path) : PASS;
}

/* The C library's headers give the parameters reserved names.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset) {
    verdict outcome = judge_descriptor("pwrite", fd);
    if (outcome == TEAR) {
        NEXT(pwrite64)(fd, data, size / 2, offset);
        raise(SIGKILL);
    }
    return outcome == FAIL ? -1 : NEXT(pwrite64)(fd, data, size, offset);
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset) {
    return pwrite64(fd, data, size, offset);
}

ssize_t copy_file_range(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size,
                        unsigned flags) {
    if (judge_descriptor("copy_file_range", to) == FAIL)
        return -1;
    return NEXT(copy_file_range)(from, from_offset, to, to_offset, size, flags);
}

int fdatasync(int fd) {
    return judge_descriptor("fdatasync", fd) == FAIL ? -1 : NEXT(fdatasync)(fd);
}

int fsync(int fd) {
    return judge_descriptor("fsync", fd) == FAIL ? -1 : NEXT(fsync)(fd);
}

int ftruncate64(int fd, off64_t size) {
    return judge_descriptor("ftruncate", fd) == FAIL ? -1 : NEXT(ftruncate64)(fd, size);
}

int ftruncate(int fd, off_t size) {
    return ftruncate64(fd, size);
}

int fallocate64(int fd, int mode, off64_t offset, off64_t size) {
    return judge_descriptor("fallocate", fd) == FAIL ? -1
                                                     : NEXT(fallocate64)(fd, mode, offset, size);
}

int rename(const char *from, const char *to) {
    return judge_name("rename", from) == FAIL ? -1 : NEXT(rename)(from, to);
}

int unlink(const char *path) {
    /* A full or failing disk still lets a file be removed. */
    judge_name("unlink", path);
    return NEXT(unlink)(path);
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *until) {
    /* A condition's clock cannot be asked for, but only a date is this large. */
    clockid_t clock = until->tv_sec > 1000000000 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    struct timespec now;
    clock_gettime(clock, &now);
    bool is_long = clock == CLOCK_MONOTONIC && until->tv_sec - now.tv_sec > 1;
    if (is_long) {
        is_sleeper = true;
        sleeper_mutex = mutex;
        sleeper_condition = condition;
        sleeps++;
    }
    int status = pthread_cond_clockwait(condition, mutex, clock, until);
    if (is_long)
        sleeper_condition = NULL;
    return status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
