/* The commands analyze and report, which differ only in what they write. */
#include "io/analysis/exports.h"
#include "io/files.h"
#include "io/report/report.h"
#include "pipeline/commands/analyze/tables.h"
#include "pipeline/commands/analyze/targets.h"
#include "pipeline/commands/commands.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

static bool write_target(const cmg_target *target, const cmg_analysis *analysis, cmg_error *error) {
    if (cmg_is_standard_output(target->path))
        return target->write(analysis, stdout, error);
    cmg_output output;
    if (!cmg_output_open(&output, target->path, error) ||
        !cmg_output_close(&output, target->write(analysis, output.stream, error), error))
        return false;
    cmg_note("wrote %s", target->path);
    return true;
}

static const cmg_target *on_standard_output(const cmg_target *targets, int count) {
    for (int i = 0; i < count; i++)
        if (targets[i].path && cmg_is_standard_output(targets[i].path))
            return &targets[i];
    return NULL;
}

static void warn_of_omissions(const cmg_label_file *file) {
    if (file->header.part_count > 1)
        cmg_warn("%s is one part of %lld, so its first and last episodes may be cut short; merge "
                 "the parts to analyse the whole dataset",
                 file->path, (long long)file->header.part_count);
    if (file->header.skipped.count > 0)
        cmg_warn("%s lacks the contacts of %s; cmg-batch inspect lists them and the causes",
                 file->path,
                 cmg_counted((int64_t)file->header.skipped.count, "skipped shape").text);
}

static bool analyze_file(const cmg_arguments *arguments, const cmg_label_file *file,
                         cmg_analysis *analysis, cmg_error *error) {
    const cmg_target targets[] = {
        {"--segments",
         arguments->segments,
         {CMG_SEGMENTS_START, {".csv"}, true},
         cmg_write_segments},
        {"--dot", arguments->dot, {CMG_DOT_START, {".dot", ".gv"}, true}, cmg_write_dot},
        {"-o", arguments->output, {CMG_REPORT_START, {".html", ".htm"}, true}, cmg_write_report},
    };
    int count = sizeof targets / sizeof *targets;
    const cmg_target *piped = on_standard_output(targets, count);
    if (piped && arguments->json)
        return cmg_fail(error, "--json and %s would both write to standard output; give %s a file",
                        piped->option, piped->option);
    cmg_analysis_options options = {(cmg_level)(arguments->level ? arguments->level - 1 : 0),
                                    arguments->input.catalog.epsilon_on, arguments->epsilon_off,
                                    arguments->min_rows};
    if (!cmg_check_targets(targets, count, file, arguments->force, error) ||
        !cmg_analyze(file, &options, analysis, error))
        return false;
    warn_of_omissions(file);
    for (int i = 0; i < count; i++)
        if (targets[i].path && !write_target(&targets[i], analysis, error))
            return false;
    if (arguments->json)
        return cmg_write_analysis_json(analysis, stdout, error);
    return piped || arguments->command == CMG_REPORT || cmg_print_analysis(analysis, error);
}

bool cmg_run_analyze(const cmg_arguments *arguments, cmg_error *error) {
    cmg_label_file *file = cmg_label_file_open(arguments->input.inputs[0], error);
    if (!file)
        return false;
    cmg_analysis analysis = {0};
    bool ok = analyze_file(arguments, file, &analysis, error);
    cmg_analysis_free(&analysis);
    cmg_label_file_close(file);
    return ok;
}

bool cmg_run_report(const cmg_arguments *arguments, cmg_error *error) {
    return cmg_run_analyze(arguments, error);
}
