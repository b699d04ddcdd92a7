#include "pipeline/mpi/signals.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int caught;

static void remember(int signal) {
    atomic_store(&caught, signal);
}

void cmg_catch_signals(void) {
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A second Ctrl-C ends the process at once, which costs only the uncommitted rows. */
    action.sa_flags = (int)(SA_RESTART | SA_RESETHAND);
    sigaction(SIGINT, &action, NULL);
}

bool cmg_may_go_on(cmg_error *error) {
    int signal = atomic_load(&caught);
    if (!signal)
        return true;
    const char *name = signal == SIGUSR1 ? "USR1" : signal == SIGTERM ? "TERM" : "INT";
    cmg_set_error(error, CMG_STOPPED,
                  "stopped by the signal %s; run the same command again to go on", name);
    return false;
}
