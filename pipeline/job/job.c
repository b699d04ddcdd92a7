#include "pipeline/job/job.h"

#include <stdlib.h>
#include <string.h>

#include "pipeline/commands/label/summary.h"
#include "pipeline/job/passes.h"
#include "pipeline/terminal/messages.h"

/* What rank 0 works out between labelling and renumbering, for all ranks to use. */
typedef struct {
    cmg_bytes contact_keys;    /* in the order of their final ids */
    cmg_bytes first_candidate; /* an int64_t for each block */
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

static bool place_candidates(const cmg_job *job, cmg_bytes *firsts, int64_t *total,
                             cmg_error *error) {
    enum { BATCH = 256 };
    cmg_block_record records[BATCH];
    int64_t blocks = cmg_block_count(job->header);
    bool ok = true;
    for (int64_t first = 0; ok && first < blocks; first += BATCH) {
        size_t count = (size_t)(blocks - first < BATCH ? blocks - first : BATCH);
        ok = cmg_draft_read(&job->draft, CMG_BULK_RECORDS, first * (int64_t)sizeof *records,
                            records, count * sizeof *records, error);
        for (size_t i = 0; ok && i < count; i++) {
            ok = cmg_bytes_add(firsts, total, sizeof *total, error);
            *total += (int64_t)records[i].candidates;
        }
    }
    return ok;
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

static bool settle_tables(cmg_job *job, outcome *result, cmg_error *error) {
    const cmg_census *census = &job->workers[0].census;
    cmg_label_tables tables = {.formation_count = census->formations.count};
    bool ok = cmg_census_formations(census, &job->formations, error) &&
              (!job->header->has[CMG_CANDIDATE_PAIR] ||
               place_candidates(job, &result->first_candidate, &tables.candidate_count, error));
    /* An earlier run's tables equal ours, but its renumbering hides contacts from our census. */
    if (job->draft.layout.has_tables)
        ok = ok && cmg_draft_read_tables(&job->draft, &tables, error);
    else
        ok = ok && cmg_census_contacts(census, job->header, &tables, error) &&
             fill_examples(job, &tables, error) &&
             cmg_draft_add_tables(&job->draft, &tables, (const uint64_t *)job->formations.data,
                                  error);
    for (size_t i = 0; ok && i < tables.contact_name.count; i++) {
        uint64_t key = cmg_contact_key((size_t)tables.contact_pair[i], tables.contact_code[i]);
        ok = cmg_bytes_add(&result->contact_keys, &key, sizeof key, error);
    }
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
    return cmg_broadcast_bytes(team, &job->formations, error) &&
           cmg_broadcast_bytes(team, &result->contact_keys, error) &&
           cmg_broadcast_bytes(team, &result->first_candidate, error);
}

static bool renumber(cmg_job *job, const cmg_bytes *contact_keys, cmg_error *error) {
    cmg_formations contacts;
    bool ok = cmg_formations_init(&contacts, 64, error);
    for (size_t at = 0; ok && at < contact_keys->size; at += sizeof(uint64_t))
        ok = cmg_formations_add(&contacts, (const uint64_t *)(contact_keys->data + at), 1, error) >=
             0;
    for (int i = 0; ok && i < job->threads; i++)
        ok = cmg_worker_learn_ids(&job->workers[i], &job->formations, error);
    ok = cmg_all_ok(job->team, ok, error) && cmg_renumber_pass(job, &contacts, error);
    cmg_formations_free(&contacts);
    return ok;
}

static bool finish(cmg_job *job, cmg_error *error) {
    const cmg_team *team = job->team;
    outcome result = {0};
    bool ok = cmg_adopt_pass(job, error) && pool_findings(job, error) &&
              share_outcome(job, &result, error) && renumber(job, &result.contact_keys, error) &&
              (!job->header->has[CMG_CANDIDATE_PAIR] ||
               cmg_list_pass(job, (const int64_t *)result.first_candidate.data, error)) &&
              cmg_all_ok(team, cmg_draft_close(&job->draft, error), error) &&
              cmg_all_ok(team, team->rank != 0 || cmg_draft_publish(&job->draft, error), error);
    cmg_bytes_free(&result.contact_keys);
    cmg_bytes_free(&result.first_candidate);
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
    cmg_bytes_free(&job->formations);
    cmg_draft_free(&job->draft);
    cmg_lock_release(&job->lock);
}
