/* The commands analyze and report, which differ only in what they write. */
#include "io/analysis/exports.h"
#include "io/files.h"
#include "io/report/report.h"
#include "io/verify/matching.h"
#include "pipeline/commands/analyze/options.h"
#include "pipeline/commands/analyze/tables.h"
#include "pipeline/commands/analyze/targets.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/open_labels.h"
#include "pipeline/terminal/messages.h"

static const cmg_target *on_standard_output(const cmg_target *targets, int count) {
    for (int i = 0; i < count; i++)
        if (targets[i].path && cmg_is_standard_output(targets[i].path))
            return &targets[i];
    return NULL;
}

/* With a model, tables and pages are simplified while exports are not, and that takes two. */
typedef struct {
    cmg_analysis first, for_script; /* the second only where they differ */
    bool differ;
    cmg_stories *stories; /* for the page, where there is a hand */
} analyses;

static const cmg_analysis *for_export(const analyses *both) {
    return both->differ ? &both->for_script : &both->first;
}

static bool write_text(const cmg_target *target, const analyses *both, FILE *stream,
                       cmg_error *error) {
    return target->write ? target->write(for_export(both), stream, error)
                         : cmg_write_report(&both->first, both->stories, stream, error);
}

static bool write_target(const cmg_target *target, const analyses *both, cmg_error *error) {
    if (cmg_is_standard_output(target->path))
        return write_text(target, both, stdout, error);
    cmg_output output;
    if (!cmg_output_open(&output, target->path, error) ||
        !cmg_output_close(&output, write_text(target, both, output.stream, error), error))
        return false;
    cmg_note("wrote %s", target->path);
    return true;
}

/* A page can do without stories, unless the options name who takes part in them. */
static bool open_stories(const cmg_arguments *arguments, const cmg_label_file *file, analyses *both,
                         cmg_error *error) {
    const cmg_role_overrides *roles = &arguments->roles;
    if (roles->hand_count + roles->object_count == 0 && !cmg_labels_have_hand(file))
        return true;
    both->stories = cmg_open_stories(file, roles, arguments->min_rows, error);
    return both->stories != NULL;
}

static bool run_analyses(const cmg_arguments *arguments, const cmg_label_file *file, bool is_read,
                         analyses *both, cmg_error *error) {
    cmg_view_options options = cmg_view_options_of(arguments);
    cmg_view_options read = cmg_settle_view_options(options, &file->header, true);
    cmg_view_options exported = cmg_settle_view_options(options, &file->header, false);
    bool is_exported = arguments->json || arguments->segments || arguments->dot;
    both->differ = is_read && is_exported &&
                   (read.level != exported.level || read.standing != exported.standing);
    if (!cmg_analyze(file, &options, is_read, &both->first, error) ||
        (both->differ && !cmg_analyze(file, &options, false, &both->for_script, error)))
        return false;
    if (both->differ)
        cmg_note(
            "the exports are not simplified for a model, so they number the formations otherwise; "
            "with --level %s --standing %s the numbers agree",
            cmg_level_name(read.level), read.standing == CMG_STANDING_HIDE ? "hide" : "keep");
    if (file->header.part_count > 1)
        cmg_warn("%s is one part of %lld, so its first and last episodes may be cut short; merge "
                 "the parts to analyse the whole dataset",
                 file->path, (long long)file->header.part_count);
    return true;
}

/* The page says why a picture is missing, but whoever writes it may never open it. */
static void note_unusable_input(const cmg_label_file *file) {
    cmg_origin origin;
    cmg_error cause;
    if (file->header.episode_count == 0)
        return;
    bool opened = cmg_open_matching_origin(file, 0, &origin, &cause);
    if (!opened ||
        (origin.changed && !cmg_fail(&cause, "%s has changed since it was labelled", origin.path)))
        cmg_note("pictures will be missing or incomplete: %s", cause.message);
    if (opened)
        cmg_origin_close(&origin);
}

static bool analyze_file(const cmg_arguments *arguments, const cmg_label_file *file, analyses *both,
                         cmg_error *error) {
    const cmg_target targets[] = {
        {"--segments",
         arguments->segments,
         {CMG_SEGMENTS_START, {".csv"}, true},
         cmg_write_segments},
        {"--dot", arguments->dot, {CMG_DOT_START, {".dot", ".gv"}, true}, cmg_write_dot},
        {"-o", arguments->output, {CMG_REPORT_START, {".html", ".htm"}, true}, NULL},
    };
    int count = sizeof targets / sizeof *targets;
    const cmg_target *piped = on_standard_output(targets, count);
    if (piped && arguments->json)
        return cmg_fail(error, "--json and %s would both write to standard output; give %s a file",
                        piped->option, piped->option);
    bool is_report = arguments->command == CMG_REPORT;
    bool prints_tables = !is_report && !piped && !arguments->json;
    if (!cmg_check_targets(targets, count, file, arguments->force, error) ||
        (is_report && !open_stories(arguments, file, both, error)) ||
        !run_analyses(arguments, file, is_report || prints_tables, both, error))
        return false;
    if (is_report)
        note_unusable_input(file);
    for (int i = 0; i < count; i++)
        if (targets[i].path && !write_target(&targets[i], both, error))
            return false;
    if (arguments->json)
        return cmg_write_analysis_json(for_export(both), stdout, error);
    return !prints_tables || cmg_print_analysis(&both->first, error);
}

bool cmg_run_analyze(const cmg_arguments *arguments, cmg_error *error) {
    cmg_label_file *file = cmg_open_labels(arguments->input.inputs[0], error);
    if (!file)
        return false;
    analyses both = {0};
    bool ok = analyze_file(arguments, file, &both, error);
    cmg_analysis_free(&both.first);
    cmg_analysis_free(&both.for_script);
    cmg_stories_close(both.stories);
    cmg_label_file_close(file);
    return ok;
}

bool cmg_run_report(const cmg_arguments *arguments, cmg_error *error) {
    return cmg_run_analyze(arguments, error);
}
