/* Deciding what to do about an output: leave it, resume it, start it or refuse. */
#include "io/files.h"
#include "pipeline/job/estimate.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"

static bool check_name(const cmg_job *job, const char *path, bool replace, cmg_error *error) {
    return cmg_check_output(path, (const char *const *)job->inputs->items, job->inputs->count,
                            replace, error);
}

static bool find_or_make_draft(cmg_job *job, cmg_error *error) {
    cmg_draft *draft = &job->draft;
    bool same;
    if (!check_name(job, draft->path, true, error) || !check_name(job, draft->undo, true, error) ||
        !check_name(job, draft->spare, true, error) || !cmg_draft_recover(draft, error) ||
        !cmg_is_same_run(draft->path, job->header, &same, error))
        return false;
    if (!same && cmg_path_exists(draft->path) && !job->force)
        return cmg_fail(
            error,
            "%s is an unfinished run whose inputs, settings or build of cmg-batch differ "
            "from these, or whose inputs have changed since; add --force to start "
            "afresh, or choose another output",
            draft->path);
    if (same && !cmg_read_layout(draft->path, &draft->layout, error))
        return false;
    /* A draft that was moved without its spool has lost its blocks' lists. */
    bool has_lists = cmg_has_lists(job->header);
    if ((!same || (has_lists && !draft->layout.has_tables && !cmg_spool_exists(&draft->spool))) &&
        !(cmg_note_size(job, error) && cmg_draft_create(draft, job->source->scenes, error) &&
          cmg_read_layout(draft->path, &draft->layout, error)))
        return false;
    return cmg_draft_unseal(draft, error) &&
           (!has_lists ||
            cmg_spool_prepare(&draft->spool, cmg_block_count(job->header), job->team->size, error));
}

static bool look_for_labels(cmg_job *job, cmg_error *error) {
    cmg_layout layout;
    if (!cmg_is_same_run(job->output, job->header, &job->up_to_date, error))
        return false;
    return !job->up_to_date ||
           (cmg_read_layout(job->output, &layout, error) &&
            (layout.finished ||
             cmg_fail(error, "%s is unfinished; rename it to %s and run the command again to go on",
                      job->output, job->draft.path)));
}

static bool decide(cmg_job *job, cmg_error *error) {
    if (cmg_is_draft_name(job->output))
        return cmg_fail(error,
                        "%s ends in .partial, which marks unfinished labels; give the "
                        "output its final name, such as NAME.cmg.h5",
                        job->output);
    /* Labels in a directory that cannot be written to may still be up to date. */
    bool writable = check_name(job, job->output, true, error);
    if (writable && !cmg_lock_take(&job->lock, job->output, error))
        return false;
    if ((!job->force || job->keep_finished) && !look_for_labels(job, error))
        return false;
    if (job->up_to_date || !writable)
        return job->up_to_date;
    if (job->lock.unsupported)
        cmg_warn("%s is on a file system without locks; see that no second run writes it",
                 job->output);
    if (cmg_path_exists(job->output) && !job->force)
        return cmg_fail(
            error, "%s exists, and %s; replace it with --force, or choose another output with -o",
            job->output,
            cmg_is_of_other_build(job->output, job->header)
                ? "was made by another version or build of cmg-batch"
                : "was not made from these inputs and settings as they are now");
    return find_or_make_draft(job, error);
}

/* Labels are up to date only if they are still what was written. Each rank reads a share. */
static bool check_finished(const cmg_job *job, cmg_error *error) {
    const cmg_team *team = job->team;
    cmg_label_file *file = cmg_label_file_open(job->output, error);
    bool ok = file && (team->rank != 0 || cmg_label_file_check_tables(file, error));
    int64_t blocks = file ? cmg_block_count(&file->header) : 0,
            end = cmg_share_start(blocks, team->rank + 1, team->size);
    for (int64_t block = cmg_share_start(blocks, team->rank, team->size); ok && block < end;
         block++)
        ok = cmg_may_go_on(error) && cmg_label_file_check_block(file, block, error);
    cmg_label_file_close(file);
    return cmg_all_ok(team, ok, error);
}

bool cmg_job_read_marks(cmg_job *job, cmg_error *error) {
    size_t count = (size_t)cmg_block_count(job->header);
    job->marks.size = count;
    return cmg_reserve(&job->marks.data, &job->marks.capacity, count + 1, 1, error) &&
           cmg_draft_read(&job->draft, CMG_BULK_MARKS, 0, job->marks.data, count, error);
}

int64_t cmg_job_marked_rows(const cmg_job *job) {
    int64_t rows = 0;
    for (size_t block = 0; block < job->marks.size; block++)
        if (job->marks.data[block] & CMG_MARK_LABELLED)
            rows += (int64_t)cmg_block_length(job->header, (int64_t)block);
    return rows;
}

bool cmg_job_claim(cmg_job *job, cmg_error *error) {
    const cmg_team *team = job->team;
    bool leads = team->rank == 0;
    bool ok = cmg_draft_init(&job->draft, job->output, job->header, team->rank, error) &&
              (!leads || decide(job, error));
    if (!cmg_all_ok(team, ok, error))
        return false;
    cmg_broadcast(team, &job->up_to_date, sizeof job->up_to_date);
    if (job->up_to_date)
        return check_finished(job, error);
    cmg_broadcast(team, &job->draft.layout, sizeof job->draft.layout);
    ok = cmg_draft_join(&job->draft, team->size > 1, error) &&
         (leads ? cmg_job_read_marks(job, error) : cmg_lock_join(&job->lock, job->output, error));
    if (!cmg_all_ok(team, ok, error) || !cmg_broadcast_bytes(team, &job->marks, error))
        return false;
    job->kept_rows = cmg_job_marked_rows(job);
    if (job->kept_rows > 0)
        cmg_note("resuming %s: kept %s of %s rows", job->output,
                 cmg_count_text(job->kept_rows).text, cmg_count_text(job->header->row_count).text);
    return true;
}
