#include "pipeline/job/job.h"

#include <stdlib.h>
#include <string.h>

#include "io/labels/name_tables.h"
#include "pipeline/job/flaws.h"
#include "pipeline/job/passes.h"
#include "pipeline/terminal/messages.h"

/* What rank 0 works out between labelling and renumbering, for all ranks to use. */
typedef struct {
    cmg_bytes formations;   /* a dense run's entries, in their final order */
    cmg_bytes contact_keys; /* likewise */
    cmg_bytes firsts;       /* for each block, the entries of every list that lie before it */
} outcome;

static bool start_workers(cmg_job *job, cmg_error *error) {
    job->workers = cmg_allocate((size_t)job->threads, sizeof *job->workers, error);
    bool ok = job->workers != NULL;
    for (int i = 0; ok && i < job->threads; i++)
        ok = cmg_worker_init(&job->workers[i], &job->draft, job->source, job->strict, error);
    return cmg_all_ok(job->team, ok, error);
}

/* Leaves all the findings with rank 0's first worker. */
static bool pool_findings(cmg_job *job, cmg_error *error) {
    bool ok = !job->source->check || job->source->check(job->source->context, error);
    for (int i = 1; ok && i < job->threads; i++)
        ok = cmg_census_merge(&job->workers[0].census, &job->workers[i].census, error);
    return cmg_all_ok(job->team, ok, error) &&
           cmg_census_gather(&job->workers[0].census, job->team, error);
}

/* A run that was killed at the very end has placed every block, and may have removed the spool. */
static bool has_blocks_to_place(const cmg_job *job) {
    bool any = false;
    for (size_t block = 0; block < job->marks.size; block++)
        any |= !(job->marks.data[block] & CMG_MARK_LISTED);
    return any && cmg_has_lists(job->header);
}

static bool count_entries(const cmg_job *job, cmg_bytes *firsts, cmg_label_tables *tables,
                          cmg_error *error) {
    int64_t blocks = cmg_block_count(job->header);
    firsts->size = (size_t)(blocks + 1) * sizeof tables->entries;
    if (!cmg_reserve(&firsts->data, &firsts->capacity, firsts->size + 1, 1, error) ||
        !cmg_spool_count(&job->draft.spool, blocks, (int64_t(*)[CMG_LIST_COUNT])firsts->data,
                         error))
        return false;
    memcpy(tables->entries, firsts->data + firsts->size - sizeof tables->entries,
           sizeof tables->entries);
    return true;
}

static bool fill_examples(cmg_job *job, cmg_label_tables *tables, cmg_error *error) {
    cmg_worker *worker = &job->workers[0];
    cmg_examples *examples = &worker->census.examples;
    size_t bodies = job->header->body.count;
    cmg_examples_finish(examples);
    tables->example_row = cmg_allocate(examples->count, sizeof(int64_t), error);
    tables->example_poses = cmg_allocate(examples->count * bodies, sizeof(cmg_pose), error);
    if (!tables->example_row || !tables->example_poses)
        return false;
    for (size_t i = 0; i < examples->count; i++) {
        cmg_example *example = cmg_example_at(examples, i);
        if (!example->has_poses && !job->source->poses(worker->cursor, example->row, example->poses,
                                                       &example->has_poses, error))
            return false;
        if (!example->has_poses)
            continue;
        size_t at = (size_t)tables->example_count++;
        tables->example_row[at] = example->row - job->header->first_row;
        memcpy(tables->example_poses + at * bodies, example->poses, bodies * sizeof(cmg_pose));
    }
    return true;
}

static bool add_sparse_tables(cmg_job *job, cmg_label_tables *tables, cmg_error *error) {
    cmg_label_header named = *job->header;
    cmg_formation_lists lists = {0};
    bool ok = cmg_tabulate_names(&job->workers[0].census.names, &named, tables, &lists, error) &&
              cmg_draft_add_tables(&job->draft, &named, tables,
                                   (cmg_final_formations){.lists = &lists}, error);
    cmg_label_arrays_free(CMG_NAME_ARRAYS, &named);
    cmg_formation_lists_free(&lists);
    return ok;
}

static bool list_contacts(const cmg_label_tables *tables, cmg_bytes *keys, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < tables->contact_name.count; i++) {
        uint64_t key = cmg_contact_key((size_t)tables->contact_pair[i], tables->contact_code[i]);
        ok = cmg_bytes_add(keys, &key, sizeof key, error);
    }
    return ok;
}

static bool settle_dense_tables(cmg_job *job, cmg_label_tables *tables, outcome *result,
                                cmg_error *error) {
    const cmg_census *census = &job->workers[0].census;
    tables->formation_count = census->formations.count;
    if (!cmg_census_formations(census, &result->formations, error))
        return false;
    if (!job->draft.layout.has_tables)
        return cmg_census_contacts(census, job->header, tables, error) &&
               fill_examples(job, tables, error) &&
               cmg_draft_add_tables(
                   &job->draft, job->header, tables,
                   (cmg_final_formations){.entries = (const uint64_t *)result->formations.data},
                   error) &&
               list_contacts(tables, &result->contact_keys, error);
    /* An earlier run's tables equal ours, but its renumbering hides contacts from our census. */
    cmg_label_file *file = cmg_label_file_open_draft(job->draft.path, error);
    bool ok = file && list_contacts(&file->tables, &result->contact_keys, error);
    cmg_label_file_close(file);
    return ok;
}

static bool settle_tables(cmg_job *job, outcome *result, cmg_error *error) {
    cmg_label_tables tables = {0};
    bool ok = (!has_blocks_to_place(job) || count_entries(job, &result->firsts, &tables, error)) &&
              (job->header->sparse
                   ? job->draft.layout.has_tables || add_sparse_tables(job, &tables, error)
                   : settle_dense_tables(job, &tables, result, error));
    cmg_label_tables_free(&tables);
    return ok;
}

static bool share_outcome(cmg_job *job, outcome *result, cmg_error *error) {
    const cmg_team *team = job->team;
    bool ok = team->rank != 0 ||
              (cmg_check_some_row_valid(job, error) && settle_tables(job, result, error));
    if (!cmg_all_ok(team, ok, error))
        return false;
    cmg_broadcast(team, &job->draft.layout, sizeof job->draft.layout);
    return cmg_broadcast_bytes(team, &result->formations, error) &&
           cmg_broadcast_bytes(team, &result->contact_keys, error) &&
           cmg_broadcast_bytes(team, &result->firsts, error);
}

static bool renumber(cmg_job *job, const outcome *result, cmg_error *error) {
    const cmg_bytes *contact_keys = &result->contact_keys;
    cmg_formations contacts;
    bool ok = cmg_formations_init(&contacts, 64, error);
    for (size_t at = 0; ok && at < contact_keys->size; at += sizeof(uint64_t))
        ok = cmg_formations_add(&contacts, (const uint64_t *)(contact_keys->data + at), 1, error) >=
             0;
    for (int i = 0; ok && i < job->threads; i++)
        ok = cmg_worker_learn_ids(&job->workers[i], &result->formations, error);
    ok = cmg_all_ok(job->team, ok, error) && cmg_renumber_pass(job, &contacts, error);
    cmg_formations_free(&contacts);
    return ok;
}

static bool place(cmg_job *job, const outcome *result, cmg_error *error) {
    cmg_names names = {0};
    cmg_label_file *file = cmg_label_file_open_draft(job->draft.path, error);
    bool ok = file && cmg_names_of_file(file, &names, error);
    cmg_label_file_close(file);
    ok = cmg_all_ok(job->team, ok, error) &&
         cmg_place_pass(job, &names, (const int64_t *)result->firsts.data, error);
    cmg_names_free(&names);
    return ok;
}

static bool finish(cmg_job *job, cmg_error *error) {
    const cmg_team *team = job->team;
    outcome result = {0};
    bool ok =
        cmg_adopt_pass(job, error) && pool_findings(job, error) &&
        share_outcome(job, &result, error) &&
        (job->header->sparse || renumber(job, &result, error)) &&
        (!has_blocks_to_place(job) || place(job, &result, error)) &&
        cmg_all_ok(team, cmg_draft_sync(&job->draft, error) && cmg_draft_close(&job->draft, error),
                   error) &&
        cmg_all_ok(team, team->rank != 0 || cmg_draft_publish(&job->draft, error), error);
    cmg_bytes_free(&result.formations);
    cmg_bytes_free(&result.contact_keys);
    cmg_bytes_free(&result.firsts);
    return ok;
}

/* On rank 0. Mending bad input changes the fingerprint, so a draft is seldom of use afterwards and
 * stays only if it took a while to make: the fault may be a passing one, such as a locked file. */
static void explain_what_is_left(cmg_job *job, double seconds, cmg_error *error) {
    const double worth_keeping = 10;
    if (error->status == CMG_BAD_INPUT && job->kept_rows == 0 && seconds < worth_keeping) {
        cmg_draft_discard(&job->draft);
        return;
    }
    cmg_error ignored;
    int64_t rows = cmg_job_read_marks(job, &ignored) ? cmg_job_marked_rows(job) : 0;
    if (rows > 0)
        cmg_set_error(error, error->status, "%s (%s of %s rows are kept in %s)", error->message,
                      cmg_count_text(rows).text, cmg_count_text(job->header->row_count).text,
                      job->draft.path);
}

bool cmg_job_run(cmg_job *job, cmg_error *error) {
    double start = cmg_now();
    if (start_workers(job, error) && cmg_label_pass(job, error) && finish(job, error))
        return true;
    if (job->team->rank == 0)
        explain_what_is_left(job, cmg_now() - start, error);
    return false;
}

void cmg_job_free(cmg_job *job) {
    for (int i = 0; job->workers && i < job->threads; i++)
        cmg_worker_free(&job->workers[i]);
    free(job->workers);
    free(job->held);
    cmg_bytes_free(&job->marks);
    cmg_draft_free(&job->draft);
    cmg_lock_release(&job->lock);
}
