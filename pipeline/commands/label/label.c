/* cmg-batch label. */
#include <stdlib.h>

#include "pipeline/commands/check/fit.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/label/in_place.h"
#include "pipeline/commands/label/summary.h"
#include "pipeline/commands/open_labels.h"
#include "pipeline/job/describe.h"
#include "pipeline/job/from_dataset.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

static void announce(const cmg_job *job, const cmg_dataset *dataset) {
    for (size_t i = 0; i < dataset->notices.count; i++)
        cmg_note("%s", dataset->notices.items[i]);
    cmg_warn_of_skipped(job->output, &job->header->skipped);
}

/* The labels are whole by now, so trouble here is no failure of the run. */
static void warn_of_flaws(const cmg_job *job) {
    cmg_error error;
    if (!cmg_warn_of_invalid_rows(job, &error) || !cmg_warn_of_idle_globs(job, &error))
        cmg_warn("the labels are written, but checking them failed: %s", error.message);
}

/* What the program chose or found, so that the user can tell a wrong choice. */
static bool describe_choices(const cmg_job *job, const cmg_dataset *dataset, cmg_bytes *text,
                             cmg_error *error) {
    enum { FOLDERS_SHOWN = 3 };
    const cmg_catalog *catalog = dataset->catalog;
    const cmg_strings *folders = &dataset->folders;
    bool ok = cmg_bytes_print(text, error, "Scene: %s", dataset->scene_origin) &&
              (dataset->sparse ||
               cmg_bytes_print(text, error, ", with %s",
                               cmg_counted(catalog->template_count, "template").text)) &&
              cmg_bytes_print(text, error, ", on %s", cmg_isa_name(catalog->isa));
    for (size_t i = 0; ok && i < folders->count && i <= FOLDERS_SHOWN; i++)
        ok = cmg_bytes_print(text, error, "%s%s", i ? ", " : "\nMeshes and models: found under ",
                             i < FOLDERS_SHOWN ? folders->items[i] : "and more");
    return ok &&
           (!dataset->sparse ||
            cmg_bytes_print(text, error, "\nStorage: sparse, %s; it lists the pairs within %g m",
                            dataset->storage_reason, (double)catalog->max_gap)) &&
           (!dataset->order_reason ||
            cmg_bytes_print(text, error, "\nQuaternions: %s", dataset->order_reason)) &&
           (dataset->has_time || !job->header->has[CMG_TOUCH_PAIR] ||
            cmg_bytes_print(text, error, "\nRate: %g rows a second, %s", dataset->rate,
                            dataset->rate_reason));
}

static void summarize(const cmg_job *job, const cmg_dataset *dataset, double seconds) {
    cmg_bytes detail = {0};
    cmg_error ignored;
    describe_choices(job, dataset, &detail, &ignored);
    cmg_print_summary(job, "Labelled", detail.data, seconds);
    cmg_bytes_free(&detail);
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
        cmg_warn_of_skipped(job->output, &header->skipped);
    } else {
        job->threads = cmg_team_threads(team, arguments->threads);
        announce(job, dataset);
        if (!cmg_job_run(job, error))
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
