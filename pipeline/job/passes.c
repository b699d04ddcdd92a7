#include "pipeline/job/passes.h"

#include <pthread.h>
#include <stdlib.h>

#include "pipeline/mpi/share_out.h"
#include "pipeline/terminal/messages.h"

typedef struct {
    int64_t *items;
    size_t count, capacity;
} block_list;

typedef struct {
    cmg_job *job;
    block_list blocks;
    cmg_progress progress;
    uint8_t mark; /* what a commit sets */
    const cmg_formations *contacts;
    const cmg_names *names;
    const int64_t *firsts;

    pthread_mutex_t mutex; /* guards `written` and the job's held blocks */
    block_list written;    /* since the last commit */
} pass;

static bool append(block_list *list, int64_t block, cmg_error *error) {
    if (!cmg_reserve(&list->items, &list->capacity, list->count + 1, sizeof block, error))
        return false;
    list->items[list->count++] = block;
    return true;
}

static bool note_written(pass *p, int64_t block, cmg_error *error) {
    pthread_mutex_lock(&p->mutex);
    bool ok = append(&p->written, block, error);
    pthread_mutex_unlock(&p->mutex);
    return ok;
}

static bool hold(pass *p, int64_t block, int owner, cmg_error *error) {
    cmg_job *job = p->job;
    pthread_mutex_lock(&p->mutex);
    bool ok =
        cmg_reserve(&job->held, &job->held_capacity, job->held_count + 1, sizeof *job->held, error);
    if (ok)
        job->held[job->held_count++] = (cmg_held_block){block, owner};
    pthread_mutex_unlock(&p->mutex);
    return ok;
}

static bool commit(void *context, cmg_error *error) {
    pass *p = context;
    pthread_mutex_lock(&p->mutex);
    block_list written = p->written;
    p->written = (block_list){0};
    pthread_mutex_unlock(&p->mutex);
    bool ok = written.count == 0 || cmg_draft_sync(&p->job->draft, error);
    for (size_t i = 0; ok && i < written.count; i++)
        ok = cmg_draft_write(&p->job->draft, CMG_BULK_MARKS, written.items[i], &p->mark, 1, error);
    free(written.items);
    return ok;
}

static void show(void *context, int64_t blocks_done) {
    pass *p = context;
    int64_t left = p->progress.total - p->progress.kept, blocks = (int64_t)p->blocks.count;
    cmg_progress_show(&p->progress,
                      p->progress.kept + (blocks ? cmg_share_start(left, blocks_done, blocks) : 0));
}

/* Storage with a cache of its own may write nothing until it is synced, so a fast run syncs by
 * volume too. Otherwise it would compute first and wait for the disk afterwards. */
static int64_t blocks_per_commit(const cmg_label_header *header) {
    const double bytes = 128e6;
    return 1 + (int64_t)(bytes * (double)cmg_block_count(header) / (cmg_label_bytes(header) + 1));
}

typedef bool block_work(void *context, int thread, int64_t item, cmg_error *error);

/* Does `work` on the blocks that have the mark `flag`, or with `has` false on those that lack it.
 */
static bool share_blocks(pass *p, int flag, bool has, const char *unit, block_work *work,
                         cmg_error *error) {
    const cmg_job *job = p->job;
    int64_t passed_over = 0;
    bool ok = true;
    for (int64_t block = 0; ok && block < (int64_t)job->marks.size; block++) {
        if (((job->marks.data[block] & flag) != 0) == has)
            ok = append(&p->blocks, block, error);
        else
            passed_over += (int64_t)cmg_block_length(job->header, block);
    }
    p->progress = cmg_progress_start(unit, job->header->row_count, passed_over);
    cmg_chore chore = {
        (int64_t)p->blocks.count,      job->threads, p, work, p->mark ? commit : NULL, show,
        blocks_per_commit(job->header)};
    ok = cmg_all_ok(job->team, ok, error) && cmg_share_out(job->team, &chore, error);
    cmg_progress_end();
    free(p->blocks.items);
    free(p->written.items);
    return ok;
}

static bool label(void *context, int thread, int64_t item, cmg_error *error) {
    pass *p = context;
    int64_t block = p->blocks.items[item];
    return cmg_label_block(&p->job->workers[thread], block, error) &&
           hold(p, block, thread, error) && note_written(p, block, error);
}

bool cmg_label_pass(cmg_job *job, cmg_error *error) {
    pass p = {job, .mark = CMG_MARK_LABELLED, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return share_blocks(&p, CMG_MARK_LABELLED, false, "rows", label, error);
}

static bool adopt(void *context, int thread, int64_t item, cmg_error *error) {
    pass *p = context;
    int64_t block = p->blocks.items[item];
    return cmg_adopt_block(&p->job->workers[thread], block, error) && hold(p, block, thread, error);
}

bool cmg_adopt_pass(cmg_job *job, cmg_error *error) {
    pass p = {job, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return share_blocks(&p, CMG_MARK_LABELLED, true, "rows counted", adopt, error);
}

static bool renumber(void *context, int thread, int64_t item, cmg_error *error) {
    const pass *p = context;
    cmg_worker *workers = p->job->workers;
    cmg_held_block held = p->job->held[item];
    return cmg_renumber_block(&workers[thread], &workers[held.owner], p->contacts, held.block,
                              error);
}

bool cmg_renumber_pass(cmg_job *job, const cmg_formations *contacts, cmg_error *error) {
    /* Only the rank that holds a block knows its numbering, so each shares out among its threads.
     */
    cmg_team alone = {.size = 1, .comm = MPI_COMM_NULL};
    pass p = {job, .contacts = contacts};
    cmg_chore chore = {(int64_t)job->held_count, job->threads, &p, .work = renumber};
    /* The sync lets whichever rank places a block's lists read its new record. */
    bool ok = cmg_share_out(&alone, &chore, error) && cmg_draft_sync(&job->draft, error);
    return cmg_all_ok(job->team, ok, error);
}

static bool place(void *context, int thread, int64_t item, cmg_error *error) {
    pass *p = context;
    int64_t block = p->blocks.items[item];
    return cmg_place_block(&p->job->workers[thread], p->names, block,
                           p->firsts + block * CMG_LIST_COUNT, error) &&
           note_written(p, block, error);
}

bool cmg_place_pass(cmg_job *job, const cmg_names *names, const int64_t *firsts, cmg_error *error) {
    pass p = {job, .mark = CMG_MARK_LABELLED | CMG_MARK_LISTED, .names = names, .firsts = firsts,
              .mutex = PTHREAD_MUTEX_INITIALIZER};
    return share_blocks(&p, CMG_MARK_LISTED, false, "rows stored", place, error);
}
