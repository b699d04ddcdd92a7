/* cmg-batch merge. It is a labelling job whose rows come from the parts, so it resumes as one. */
#include "pipeline/commands/commands.h"
#include "pipeline/commands/label/summary.h"
#include "pipeline/commands/open_labels.h"
#include "pipeline/job/from_parts.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"

static bool carry_out(cmg_job *job, const cmg_arguments *arguments, double start,
                      cmg_error *error) {
    if (!cmg_job_claim(job, error))
        return false;
    cmg_warn_of_skipped(job->output, &job->header->skipped);
    if (job->up_to_date) {
        cmg_note("%s is up to date; --force merges again", job->output);
        return true;
    }
    job->threads = cmg_team_threads(job->team, arguments->threads);
    if (!cmg_job_run(job, error) ||
        !cmg_all_ok(job->team, job->team->rank != 0 || cmg_warn_of_invalid_rows(job, error), error))
        return false;
    if (!arguments->quiet)
        cmg_print_summary(job, "Merged", NULL, cmg_now() - start);
    return true;
}

bool cmg_run_merge(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error) {
    double start = cmg_now();
    cmg_catch_signals();
    cmg_parts parts;
    bool ok = cmg_gather_parts(arguments, team, &parts, error);
    cmg_source_of_rows source = cmg_rows_from_parts(&parts);
    cmg_job job = {
        team, &parts.header, &source, arguments->output, &parts.paths, .force = arguments->force};
    ok = ok && carry_out(&job, arguments, start, error);
    cmg_job_free(&job);
    cmg_parts_free(&parts);
    return ok;
}
