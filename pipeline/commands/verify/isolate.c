#include "pipeline/commands/verify/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    cmg_outcome outcome;
    cmg_error error;
} report;

/* Its death leaves no core file, and no backtrace from the C library or MPI. */
static void confine_child(rlim_t seconds) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        signal(fatal[i], SIG_DFL);
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
}

cmg_outcome cmg_run_isolated(bool (*check)(const char *path, cmg_error *error), const char *path,
                             int64_t seconds, cmg_error *error) {
    report *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        cmg_fail_memory(error);
        return CMG_CHECK_FAILED;
    }
    shared->outcome = CMG_CHECK_CRASHED;
    pid_t child = fork();
    if (child == 0)
        confine_child((rlim_t)seconds);
    /* Where no process can be started, a check without the shield is better than none. */
    if (child <= 0)
        shared->outcome = check(path, &shared->error) ? CMG_CHECK_PASSED : CMG_CHECK_FAILED;
    if (child == 0)
        _exit(0);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    cmg_outcome outcome = shared->outcome;
    if (outcome == CMG_CHECK_FAILED)
        *error = shared->error;
    munmap(shared, sizeof *shared);
    return outcome;
}
