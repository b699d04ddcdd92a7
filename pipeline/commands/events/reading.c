#include "pipeline/commands/events/reading.h"

#include <stdlib.h>

#include "io/analysis/episodes.h"
#include "pipeline/commands/analyze/targets.h"
#include "pipeline/commands/open_labels.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

static bool choose_episodes(cmg_reading *reading, cmg_error *error) {
    const cmg_input *input = &reading->arguments->input;
    cmg_globs globs = {input->episodes, input->episode_glob_count};
    size_t count = reading->file->header.episode_count;
    reading->chosen = cmg_allocate(count, sizeof(bool), error);
    if (!reading->chosen || !cmg_choose_episodes(reading->file, globs, reading->chosen, error))
        return false;
    for (size_t i = 0; i < count; i++)
        reading->chosen_count += reading->chosen[i];
    return true;
}

bool cmg_reading_begin(cmg_reading *reading, const cmg_arguments *arguments, cmg_error *error) {
    const char *path = arguments->input.inputs[0];
    cmg_label_file *file = arguments->write_signals || arguments->write_mask
                               ? cmg_label_file_open(path, error)
                               : cmg_label_file_open_for_walk(path, error);
    *reading = (cmg_reading){.arguments = arguments, .file = file, .walk.file = file};
    if (!file)
        return false;
    cmg_warn_of_skipped(path, &file->header.skipped);
    if (reading->file->header.part_count > 1)
        return cmg_fail(error,
                        "%s is one part of %lld, whose episodes may be cut short; join the parts "
                        "with cmg-batch merge",
                        reading->file->path, (long long)reading->file->header.part_count);
    return choose_episodes(reading, error);
}

bool cmg_reading_open_stories(cmg_reading *reading, cmg_error *error) {
    const cmg_arguments *arguments = reading->arguments;
    reading->stories =
        cmg_open_stories(reading->file, &arguments->roles, arguments->event_rows, error);
    return reading->stories != NULL;
}

bool cmg_reading_open_csv(cmg_reading *reading, const char *start, cmg_error *error) {
    const cmg_arguments *arguments = reading->arguments;
    cmg_target target = {
        .option = "--csv", .path = arguments->csv, .kind = {start, {".csv"}, true}};
    if (!target.path)
        return true;
    if (!cmg_check_targets(&target, 1, reading->file, arguments->force, error))
        return false;
    bool piped = cmg_is_standard_output(target.path);
    if (piped && arguments->json)
        return cmg_fail(error,
                        "--json and --csv would both write to standard output; give --csv a file");
    if (!piped && !cmg_output_open(&reading->output, target.path, error))
        return false;
    reading->csv = piped ? stdout : reading->output.stream;
    fputs(start, reading->csv);
    return true;
}

bool cmg_reading_close_csv(cmg_reading *reading, bool ok, cmg_error *error) {
    if (!reading->csv || reading->csv == stdout)
        return ok;
    reading->csv = NULL;
    if (!cmg_output_close(&reading->output, ok, error))
        return false;
    cmg_note("wrote %s", reading->arguments->csv);
    return true;
}

void cmg_reading_end(cmg_reading *reading) {
    cmg_stories_close(reading->stories);
    free(reading->chosen);
    cmg_walk_free(&reading->walk);
    if (reading->file)
        cmg_label_file_close(reading->file);
}

bool cmg_write_annotation(const cmg_annotation *annotation, cmg_error *error) {
    cmg_annotated tally;
    cmg_catch_signals();
    if (!cmg_annotate(annotation, &tally, error))
        return false;
    const char *what = annotation->mask ? "the mask" : "the signals";
    if (tally.linked > 0)
        cmg_warn("%s had other hard links; those keep the old contents",
                 cmg_counted(tally.linked, "file").text);
    cmg_note("wrote %s into %s", what, cmg_counted(tally.written, "input file").text);
    return true;
}
