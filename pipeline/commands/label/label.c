/* cmg-batch label. */
#include <stdlib.h>

#include "pipeline/commands/check/fit.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/label/in_place.h"
#include "pipeline/commands/label/summary.h"
#include "pipeline/job/describe.h"
#include "pipeline/job/from_dataset.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"

static bool warn_of_skipped(const cmg_strings *skipped, cmg_error *error) {
    enum { SHOWN = 40 };
    cmg_bytes list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < skipped->count && i < SHOWN; i++)
        ok = cmg_bytes_print(&list, error, "\n  %s", skipped->items[i]);
    if (ok && skipped->count > 0)
        cmg_warn("%zu collision shapes are skipped, so their contacts will be missing; --mesh-dir "
                 "DIR says where to find meshes, and --strict makes this an error:%s%s",
                 skipped->count, list.data,
                 skipped->count > SHOWN ? "\n  and more, in the label file's attribute skipped"
                                        : "");
    cmg_bytes_free(&list);
    return ok;
}

static bool announce(const cmg_dataset *dataset, cmg_error *error) {
    for (size_t i = 0; i < dataset->notices.count; i++)
        cmg_note("%s", dataset->notices.items[i]);
    return warn_of_skipped(&dataset->skipped, error);
}

/* The labels are whole by now, so trouble here is no failure of the run. */
static void warn_of_flaws(const cmg_job *job) {
    cmg_error error;
    if (!cmg_warn_of_invalid_rows(job, &error))
        cmg_warn("the labels are written, but checking them failed: %s", error.message);
}

static void summarize(const cmg_job *job, const cmg_dataset *dataset, double seconds) {
    const cmg_catalog *catalog = dataset->catalog;
    cmg_error ignored;
    char *detail =
        cmg_format(&ignored, "Scene: %s, with %s templates, on %s%s%s", dataset->scene_origin,
                   cmg_count_text(catalog->template_count).text, cmg_isa_name(catalog->isa),
                   dataset->order_reason ? "\nQuaternions: " : "",
                   dataset->order_reason ? dataset->order_reason : "");
    cmg_print_summary(job, "Labelled", detail, seconds);
    free(detail);
}

static bool carry_out(cmg_job *job, const cmg_arguments *arguments, cmg_dataset *dataset,
                      double start, cmg_error *error) {
    const cmg_team *team = job->team;
    job->keep_finished = arguments->in_place && cmg_write_back_is_unfinished(job->output);
    const cmg_label_header *header = job->header;
    bool fits =
        team->rank != 0 || cmg_check_fit(dataset, header->first_row, header->row_count, error);
    if (!cmg_all_ok(team, fits, error) ||
        (arguments->in_place && !cmg_check_in_place(dataset, team, error)) ||
        !cmg_job_claim(job, error))
        return false;
    if (job->up_to_date) {
        cmg_note("%s is up to date%s", job->output, job->force ? "" : "; --force labels again");
    } else {
        job->threads = cmg_team_threads(team, arguments->threads);
        if (!cmg_all_ok(team, announce(dataset, error), error) || !cmg_job_run(job, error))
            return false;
        double seconds = cmg_now() - start;
        if (team->rank == 0)
            warn_of_flaws(job);
        if (!arguments->quiet)
            summarize(job, dataset, seconds);
    }
    cmg_write_back_plan plan = {job->output, .fresh = !job->up_to_date, .forced = job->force};
    return !arguments->in_place || cmg_write_in_place(dataset, plan, team, error);
}

static bool label_dataset(const cmg_arguments *arguments, cmg_dataset *dataset,
                          const cmg_team *team, double start, cmg_error *error) {
    cmg_label_header header = {0};
    cmg_dataset_rows rows = {0};
    cmg_source_of_rows source;
    char *output = cmg_output_name(arguments, dataset, error);
    bool ok = output && cmg_may_go_on(error) &&
              (dataset->row_count > 0 ||
               cmg_fail(error, "%s has no rows to label; cmg-batch inspect shows what it holds",
                        arguments->input.inputs[0])) &&
              cmg_describe_labels(arguments, dataset, output, &header, error) &&
              cmg_rows_from_dataset(&rows, dataset, team, &source, error);
    cmg_job job = {team,
                   &header,
                   &source,
                   output,
                   &dataset->files,
                   .force = arguments->force,
                   .strict = arguments->input.strict};
    ok = cmg_all_ok(team, ok, error) && carry_out(&job, arguments, dataset, start, error);
    cmg_job_free(&job);
    cmg_dataset_rows_free(&rows);
    cmg_label_header_free(&header);
    free(output);
    return ok;
}

bool cmg_run_label(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error) {
    double start = cmg_now();
    cmg_catch_signals();
    cmg_input input = arguments->input;
    input.catalog.band_only = arguments->no_gap;
    cmg_exchange exchange = cmg_team_exchange(team);
    cmg_dataset *dataset = cmg_dataset_open(&input, &exchange, error);
    bool ok = cmg_all_ok(team, dataset != NULL, error) &&
              label_dataset(arguments, dataset, team, start, error);
    if (dataset)
        cmg_dataset_free(dataset);
    return ok;
}
