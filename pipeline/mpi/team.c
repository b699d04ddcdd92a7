#include "pipeline/mpi/team.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "pipeline/terminal/messages.h"

enum { BYTES_TAG = 1 };
/* MPI counts are int, so longer messages go in pieces. */
static const size_t PIECE = 1 << 30;

static long number_in(const char *variable, long absent) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : absent;
}

/* Starting MPI takes longer than many whole runs, and without a launcher it can fail. */
static bool needs_mpi(void) {
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return number_in("OMPI_COMM_WORLD_SIZE", 1) > 1;
    if (getenv("PMI_SIZE"))
        return number_in("PMI_SIZE", 1) > 1;
    return getenv("PMIX_RANK") || getenv("PMI_RANK");
}

/* A launcher that this MPI library cannot talk to, such as Open MPI 5's for a build with 4, leaves
 * each task alone in a world of its own. Only the launcher's variables then show the others. */
static bool is_cut_off(cmg_team *team) {
    static const char *const VARIABLES[][2] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                               {"PMI_SIZE", "PMI_RANK"},
                                               {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};
    for (size_t i = 0; team->size == 1 && i < sizeof VARIABLES / sizeof *VARIABLES; i++) {
        if (!getenv(VARIABLES[i][0]))
            continue;
        if (number_in(VARIABLES[i][0], 1) == 1)
            return false;
        team->rank = (int)number_in(VARIABLES[i][1], 0);
        return true;
    }
    return false;
}

bool cmg_team_start(cmg_team *team, cmg_error *error) {
    *team = (cmg_team){.size = 1, .comm = MPI_COMM_NULL};
    if (!needs_mpi())
        return !is_cut_off(team) ||
               cmg_fail(error, "srun started several tasks with no way to reach one another; use "
                               "srun --mpi=pmix, or mpirun");
    int threading;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    team->comm = MPI_COMM_WORLD;
    MPI_Comm_rank(team->comm, &team->rank);
    MPI_Comm_size(team->comm, &team->size);
    if (is_cut_off(team))
        return cmg_fail(error, "the launcher started several tasks with no way to reach one "
                               "another; use srun --mpi=pmix, or the mpirun of the MPI library "
                               "that cmg-batch --version names");
    return threading >= MPI_THREAD_SERIALIZED ||
           cmg_fail_system(error, "this MPI library lacks MPI_THREAD_SERIALIZED; build against one "
                                  "with thread support");
}

void cmg_team_stop(cmg_team *team) {
    if (team->comm != MPI_COMM_NULL)
        MPI_Finalize();
}

void cmg_pause(double seconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

/* MPI's own waiting spins, which takes a core from ranks and threads that still have work. */
static void meet(const cmg_team *team) {
    MPI_Request request;
    MPI_Ibarrier(team->comm, &request);
    double start = cmg_now();
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) {
        double waited = cmg_now() - start;
        if (waited > 1e-4)
            cmg_pause(waited < 1e-2 ? waited / 10 : 1e-3);
    }
}

bool cmg_agree(const cmg_team *team, bool ok, cmg_error *error) {
    if (team->size == 1)
        return ok;
    meet(team);
    /* A rank that only stopped yields to one that has a failure to tell. */
    int mine = ok ? 2 * team->size : team->rank + (error->status == CMG_STOPPED ? team->size : 0);
    int first;
    MPI_Allreduce(&mine, &first, 1, MPI_INT, MPI_MIN, team->comm);
    if (first == 2 * team->size)
        return true;
    MPI_Bcast(error, sizeof *error, MPI_BYTE, first % team->size, team->comm);
    return false;
}

static int piece_of(size_t size, size_t done) {
    return (int)(size - done < PIECE ? size - done : PIECE);
}

void cmg_broadcast(const cmg_team *team, void *data, size_t size) {
    if (team->size == 1)
        return;
    meet(team);
    for (size_t done = 0; done < size; done += PIECE)
        MPI_Bcast((char *)data + done, piece_of(size, done), MPI_BYTE, 0, team->comm);
}

static bool resize(cmg_bytes *bytes, size_t size, cmg_error *error) {
    if (!cmg_reserve(&bytes->data, &bytes->capacity, size + 1, 1, error))
        return false;
    bytes->size = size;
    bytes->data[size] = '\0';
    return true;
}

bool cmg_broadcast_bytes(const cmg_team *team, cmg_bytes *bytes, cmg_error *error) {
    size_t size = bytes->size;
    cmg_broadcast(team, &size, sizeof size);
    if (!cmg_all_ok(team, resize(bytes, size, error), error))
        return false;
    cmg_broadcast(team, bytes->data, size);
    return true;
}

static void combine(const cmg_team *team, int64_t *values, size_t count, MPI_Op operation) {
    if (team->size == 1)
        return;
    meet(team);
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, operation, team->comm);
}

void cmg_sum(const cmg_team *team, int64_t *values, size_t count) {
    combine(team, values, count, MPI_SUM);
}

void cmg_maximum(const cmg_team *team, int64_t *values, size_t count) {
    combine(team, values, count, MPI_MAX);
}

/* One level of the tree: ranks at odd multiples of `step` hand their bytes to the rank below. */
static bool fold_level(const cmg_team *team, int step, cmg_bytes *mine, cmg_fold *fold,
                       void *context, cmg_error *error) {
    bool sends = team->rank % (2 * step) == step;
    bool receives = team->rank % (2 * step) == 0 && team->rank + step < team->size;
    cmg_bytes other = {0};
    uint64_t size = mine->size;
    if (sends)
        MPI_Send(&size, 1, MPI_UINT64_T, team->rank - step, BYTES_TAG, team->comm);
    if (receives)
        MPI_Recv(&size, 1, MPI_UINT64_T, team->rank + step, BYTES_TAG, team->comm,
                 MPI_STATUS_IGNORE);
    bool ok = cmg_all_ok(team, !receives || resize(&other, size, error), error);
    for (size_t done = 0; ok && done < size; done += PIECE) {
        if (sends)
            MPI_Send(mine->data + done, piece_of(size, done), MPI_BYTE, team->rank - step,
                     BYTES_TAG, team->comm);
        if (receives)
            MPI_Recv(other.data + done, piece_of(size, done), MPI_BYTE, team->rank + step,
                     BYTES_TAG, team->comm, MPI_STATUS_IGNORE);
    }
    ok = ok && cmg_all_ok(team, !receives || fold(context, mine, &other, error), error);
    cmg_bytes_free(&other);
    return ok;
}

bool cmg_reduce(const cmg_team *team, cmg_bytes *mine, cmg_fold *fold, void *context,
                cmg_error *error) {
    if (team->size > 1)
        meet(team);
    for (int step = 1; step < team->size; step *= 2)
        if (!fold_level(team, step, mine, fold, context, error))
            return false;
    return true;
}

static bool concatenate(void *context, cmg_bytes *mine, const cmg_bytes *other, cmg_error *error) {
    (void)context;
    return cmg_bytes_add(mine, other->data, other->size, error);
}

bool cmg_share(const cmg_team *team, bool ok, const cmg_bytes *mine, cmg_bytes *all,
               cmg_error *error) {
    all->size = 0;
    return cmg_all_ok(team, ok && cmg_bytes_add(all, mine->data, mine->size, error), error) &&
           cmg_reduce(team, all, concatenate, NULL, error) && cmg_broadcast_bytes(team, all, error);
}

static bool share_in(void *team, bool ok, const cmg_bytes *mine, cmg_bytes *all, cmg_error *error) {
    return cmg_share(team, ok, mine, all, error);
}

cmg_exchange cmg_team_exchange(const cmg_team *team) {
    return (cmg_exchange){team->rank, team->size, share_in, (void *)team};
}
