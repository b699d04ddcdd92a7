/* On each rank the OpenMP threads work, a steward keeps their queue filled by asking rank 0, and a
 * committer waits for the disk. The last two sleep nearly always. Only the steward calls MPI, and
 * it uses plain messages, since one-sided windows fail over TCP with common settings. */
#include "pipeline/mpi/share_out.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"

enum { REQUEST_TAG = 10, GRANT_TAG, QUEUE_LENGTH = 16 };
static const double BATCH_SECONDS = 0.25, COMMIT_SECONDS = 2, POLL_SECONDS = 0.002;

typedef struct {
    int64_t first, count;
} item_run;

/* Wanting nothing means that the rank has failed. */
typedef struct {
    int64_t wanted, newly_done;
} request;

typedef struct {
    const cmg_team *team;
    const cmg_chore *chore;
    double start;

    pthread_mutex_t mutex; /* guards this paragraph */
    pthread_cond_t filled, low, commit_due;
    item_run queue[QUEUE_LENGTH];
    int head, length;
    int64_t queued, low_water, done, committed;
    bool closed; /* nothing more will be queued */
    bool workers_left, failed, commit_failed;
    cmg_error error;

    /* The steward's own. */
    int64_t reported;
    int64_t dealt, done_elsewhere; /* on rank 0 */
    int ranks_dismissed;
} dealer;

/* With the mutex held. */
static void wait_for(dealer *d, pthread_cond_t *condition, double seconds) {
    double until = cmg_now() + seconds;
    struct timespec time = {(time_t)until, (long)(1e9 * (until - (double)(time_t)until))};
    pthread_cond_timedwait(condition, &d->mutex, &time);
}

static void fail(dealer *d, const cmg_error *error) {
    pthread_mutex_lock(&d->mutex);
    if (!d->failed || (d->error.status == CMG_STOPPED && error->status != CMG_STOPPED))
        d->error = *error;
    d->failed = true;
    pthread_cond_broadcast(&d->filled);
    pthread_cond_signal(&d->low);
    pthread_mutex_unlock(&d->mutex);
}

static bool has_much_to_commit(const dealer *d) {
    return d->chore->commit_items > 0 && d->done - d->committed >= d->chore->commit_items;
}

/* -1 when there is no more to do. */
static int64_t next_item(dealer *d, bool finished_one) {
    pthread_mutex_lock(&d->mutex);
    d->done += finished_one;
    if (has_much_to_commit(d))
        pthread_cond_signal(&d->commit_due);
    while (!d->queued && !d->closed && !d->failed)
        pthread_cond_wait(&d->filled, &d->mutex);
    int64_t item = -1;
    if (d->queued && !d->failed) {
        item_run *run = &d->queue[d->head];
        item = run->first++;
        if (--run->count == 0) {
            d->head = (d->head + 1) % QUEUE_LENGTH;
            d->length--;
        }
        if (--d->queued < d->low_water && !d->closed)
            pthread_cond_signal(&d->low);
    }
    pthread_mutex_unlock(&d->mutex);
    return item;
}

static void work(dealer *d, int thread) {
    cmg_error error;
    for (int64_t item = next_item(d, false); item >= 0; item = next_item(d, true))
        if (!cmg_may_go_on(&error) || !d->chore->work(d->chore->context, thread, item, &error))
            fail(d, &error);
}

/* On rank 0. Runs shrink towards the end, so that the ranks finish together. */
static item_run deal(dealer *d, int64_t wanted) {
    if (wanted == 0)
        d->dealt = d->chore->count;
    int64_t left = d->chore->count - d->dealt;
    int64_t shares = 2 * (int64_t)d->team->size, fair = (left + shares - 1) / shares;
    item_run run = {d->dealt, d->team->size == 1 ? left : wanted < fair ? wanted : fair};
    d->dealt += run.count;
    d->ranks_dismissed += run.count == 0;
    return run;
}

static void answer_requests(dealer *d) {
    MPI_Status status;
    int waiting;
    while (MPI_Iprobe(MPI_ANY_SOURCE, REQUEST_TAG, d->team->comm, &waiting, &status), waiting) {
        request asked;
        MPI_Recv(&asked, 2, MPI_INT64_T, status.MPI_SOURCE, REQUEST_TAG, d->team->comm,
                 MPI_STATUS_IGNORE);
        d->done_elsewhere += asked.newly_done;
        item_run run = deal(d, asked.wanted);
        MPI_Send(&run, 2, MPI_INT64_T, status.MPI_SOURCE, GRANT_TAG, d->team->comm);
    }
}

static item_run ask(dealer *d, request asking) {
    if (d->team->rank == 0)
        return deal(d, asking.wanted);
    MPI_Send(&asking, 2, MPI_INT64_T, 0, REQUEST_TAG, d->team->comm);
    int answered;
    while (MPI_Iprobe(0, GRANT_TAG, d->team->comm, &answered, MPI_STATUS_IGNORE), !answered)
        cmg_pause(POLL_SECONDS / 4);
    item_run run;
    MPI_Recv(&run, 2, MPI_INT64_T, 0, GRANT_TAG, d->team->comm, MPI_STATUS_IGNORE);
    return run;
}

/* With the mutex held, which it lets go while it asks. */
static void refill(dealer *d) {
    int64_t threads = d->chore->threads;
    int64_t batch = (int64_t)(BATCH_SECONDS * (double)d->done / (cmg_now() - d->start + 0.02));
    batch = batch > threads ? batch : threads;
    request asking = {d->failed ? 0 : batch, d->done - d->reported};
    d->reported = d->done;
    pthread_mutex_unlock(&d->mutex);
    item_run run = ask(d, asking);
    pthread_mutex_lock(&d->mutex);
    if (run.count > 0)
        d->queue[(d->head + d->length++) % QUEUE_LENGTH] = run;
    d->queued += run.count;
    d->closed = run.count == 0;
    d->low_water = run.count / 2 > threads ? run.count / 2 : threads;
    pthread_cond_broadcast(&d->filled);
}

static bool needs_refill(const dealer *d) {
    return !d->closed && (d->failed || (d->queued < d->low_water && d->length < QUEUE_LENGTH));
}

static void *steward(void *context) {
    dealer *d = context;
    bool leads = d->team->rank == 0;
    pthread_mutex_lock(&d->mutex);
    while (!d->closed || (leads && (!d->workers_left || d->ranks_dismissed < d->team->size))) {
        if (leads) {
            int64_t done = d->done + d->done_elsewhere;
            pthread_mutex_unlock(&d->mutex);
            if (d->team->size > 1)
                answer_requests(d);
            if (d->chore->show)
                d->chore->show(d->chore->context, done);
            pthread_mutex_lock(&d->mutex);
        }
        bool serving = leads && d->ranks_dismissed < d->team->size && d->team->size > 1;
        if (needs_refill(d))
            refill(d);
        else if (serving || !d->workers_left)
            wait_for(d, &d->low, serving ? POLL_SECONDS : 0.1);
    }
    pthread_mutex_unlock(&d->mutex);
    return NULL;
}

static void commit(dealer *d) {
    cmg_error error;
    if (d->commit_failed || d->chore->commit(d->chore->context, &error))
        return;
    d->commit_failed = true;
    fail(d, &error);
}

static void *committer(void *context) {
    dealer *d = context;
    for (bool last = false; !last;) {
        pthread_mutex_lock(&d->mutex);
        if (!d->workers_left && !has_much_to_commit(d))
            wait_for(d, &d->commit_due, COMMIT_SECONDS);
        last = d->workers_left;
        d->committed = d->done;
        pthread_mutex_unlock(&d->mutex);
        commit(d);
    }
    return NULL;
}

static bool start_thread(dealer *d, pthread_t *thread, void *(*routine)(void *)) {
    int cause = pthread_create(thread, NULL, routine, d);
    if (cause == 0)
        return true;
    cmg_error error;
    cmg_fail_system(&error, "a thread cannot be started: %s; raise ulimit -u or ulimit -v",
                    strerror(cause));
    fail(d, &error);
    return false;
}

static void run(dealer *d) {
    pthread_t steward_thread, committer_thread;
    bool has_committer = d->chore->commit && start_thread(d, &committer_thread, committer);
    bool has_steward = start_thread(d, &steward_thread, steward);
#pragma omp parallel num_threads(d->chore->threads)
    work(d, omp_get_thread_num());
    pthread_mutex_lock(&d->mutex);
    d->workers_left = true;
    pthread_cond_signal(&d->low);
    pthread_cond_signal(&d->commit_due);
    pthread_mutex_unlock(&d->mutex);
    if (has_steward)
        pthread_join(steward_thread, NULL);
    else
        steward(d); /* The other ranks still have to hear of the failure. */
    if (has_committer)
        pthread_join(committer_thread, NULL);
}

bool cmg_share_out(const cmg_team *team, const cmg_chore *chore, cmg_error *error) {
    if (chore->count == 0)
        return true;
    dealer d = {.team = team,
                .chore = chore,
                .start = cmg_now(),
                .mutex = PTHREAD_MUTEX_INITIALIZER,
                .filled = PTHREAD_COND_INITIALIZER,
                .low_water = chore->threads};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&d.low, &steady);
    pthread_cond_init(&d.commit_due, &steady);
    pthread_condattr_destroy(&steady);
    run(&d);
    pthread_cond_destroy(&d.low);
    pthread_cond_destroy(&d.commit_due);
    if (d.failed)
        *error = d.error;
    return cmg_all_ok(team, !d.failed, error);
}
