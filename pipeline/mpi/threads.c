/* How many threads a rank takes. */
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "pipeline/mpi/quota.h"
#include "pipeline/mpi/team.h"
#include "pipeline/terminal/messages.h"

/* With OMP_PROC_BIND the runtime has already narrowed this thread to one place. */
static cpu_set_t usable_cores(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[CPU_SETSIZE];
        int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET(ids[i], &cores);
    }
    return cores;
}

typedef struct {
    int place, ranks;
} node_share;

/* Fills in, for each core, how many of this node's ranks may use it. */
static node_share count_users(const cmg_team *team, const cpu_set_t *mine, int users[CPU_SETSIZE]) {
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, mine) != 0;
    if (team->size == 1)
        return (node_share){0, 1};
    MPI_Comm node;
    node_share share;
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &share.place);
    MPI_Comm_size(node, &share.ranks);
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    return share;
}

/* The launcher is the rank's parent, and is not bound itself. */
static void note_idle_cores(const int users[CPU_SETSIZE]) {
    cpu_set_t offered;
    if (!getenv("OMPI_COMM_WORLD_SIZE") || sched_getaffinity(getppid(), sizeof offered, &offered))
        return;
    int idle = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        idle += CPU_ISSET(core, &offered) && users[core] == 0;
    if (idle > 0)
        cmg_note("mpirun's binding leaves %d of this node's %d cores idle; leave out -np, or add "
                 "--bind-to none",
                 idle, CPU_COUNT(&offered));
}

static int fair_share(int cores, int sharers, int place) {
    return cores / sharers + (place % sharers < cores % sharers);
}

int cmg_team_threads(const cmg_team *team, int64_t asked) {
    cpu_set_t mine = usable_cores();
    int users[CPU_SETSIZE];
    node_share node = count_users(team, &mine, users);
    note_idle_cores(users);
    if (asked > 0)
        return (int)asked;
    const char *setting = getenv("OMP_NUM_THREADS");
    if (setting && *setting)
        return omp_get_max_threads();
    int sharers = 1;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &mine) && users[core] > sharers)
            sharers = users[core];
    int paid_for =
        (int)fmin(ceil(cmg_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup")), CPU_SETSIZE);
    int share = (int)fmin(fair_share(CPU_COUNT(&mine), sharers, node.place),
                          fair_share(paid_for, node.ranks, node.place));
    return share > 0 ? share : 1;
}
