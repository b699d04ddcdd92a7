#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "io/files.h"
#include "io/store/hdf5/h5.h"
#include "pipeline/commands/commands.h"
#include "pipeline/terminal/help.h"
#include "pipeline/terminal/messages.h"

static const struct {
    bool (*on_all_ranks)(const cmg_arguments *, const cmg_team *, cmg_error *);
    bool (*on_rank_0)(const cmg_arguments *, cmg_error *);
} RUNNERS[CMG_COMMAND_COUNT] = {
    [CMG_LABEL] = {.on_all_ranks = cmg_run_label},
    [CMG_MERGE] = {.on_all_ranks = cmg_run_merge},
    [CMG_VERIFY] = {.on_all_ranks = cmg_run_verify},
    [CMG_BROADPHASE] = {.on_all_ranks = cmg_run_broadphase},
    [CMG_DEMO] = {.on_rank_0 = cmg_run_demo},
    [CMG_SHOW] = {.on_rank_0 = cmg_run_show},
    [CMG_INSPECT] = {.on_rank_0 = cmg_run_inspect},
    [CMG_EVENTS] = {.on_rank_0 = cmg_run_events},
    [CMG_SELECT] = {.on_rank_0 = cmg_run_select},
    [CMG_ANALYZE] = {.on_rank_0 = cmg_run_analyze},
    [CMG_REPORT] = {.on_rank_0 = cmg_run_report},
};

static bool run(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error) {
    if (!arguments->help && !arguments->version && RUNNERS[arguments->command].on_all_ranks)
        return RUNNERS[arguments->command].on_all_ranks(arguments, team, error);
    if (team->rank != 0)
        return true;
    if (arguments->help)
        cmg_print_help(arguments);
    else if (arguments->version)
        cmg_print_version();
    else
        return RUNNERS[arguments->command].on_rank_0(arguments, error);
    return true;
}

static bool flush_results(cmg_error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           cmg_fail_write("standard output", errno, error);
}

/* A file that took the number of a closed stream would get its messages. Writes to these fail. */
static void occupy_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv) {
    occupy_closed_streams();
    /* Past `ulimit -f`, a write should fail with a message rather than end the process. */
    signal(SIGXFSZ, SIG_IGN);
    /* The first use of the lock also quietens HDF5. */
    cmg_h5_lock();
    cmg_h5_unlock();

    cmg_error error = {0};
    cmg_team team;
    cmg_arguments arguments = {0};
    bool ok = cmg_team_start(&team, &error) &&
              cmg_all_ok(&team, cmg_parse_arguments(argc, argv, &arguments, &error), &error);
    cmg_messages_start(team.rank, arguments.quiet);
    ok = ok && cmg_all_ok(&team, run(&arguments, &team, &error) && flush_results(&error), &error);
    if (!ok)
        cmg_complain(&error);
    cmg_arguments_free(&arguments);
    cmg_team_stop(&team);
    return ok ? CMG_OK : (int)error.status;
}
