/* cmg-batch select. */
#include <stdlib.h>

#include "io/events/exports.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/events/reading.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

static void print_episode(const char *path, const char *name) {
    cmg_write_printable(stdout, path);
    putchar(':');
    cmg_write_printable(stdout, name);
    putchar('\n');
}

static bool judge_all(cmg_reading *reading, cmg_selection *selection, bool *selected,
                      cmg_error *error) {
    const cmg_label_header *header = &reading->file->header;
    int64_t count = 0, flawed = 0;
    for (size_t episode = 0; episode < header->episode_count; episode++) {
        if (!reading->chosen[episode])
            continue;
        cmg_judgement verdict;
        if (!cmg_walk_to(&reading->walk, episode, error) ||
            !cmg_judge_episode(selection, (int64_t)episode, &verdict, error) ||
            (reading->csv &&
             !cmg_write_verdict_line(header, &reading->walk, &verdict, reading->csv, error)))
            return false;
        selected[episode] = verdict.selected;
        count += verdict.selected;
        flawed += verdict.selected && verdict.invalid_rows > 0;
        if (verdict.selected && reading->csv != stdout)
            print_episode(reading->walk.path, reading->walk.name);
    }
    cmg_note("selected %s of %s", cmg_count_text(count).text,
             cmg_counted(reading->chosen_count, "episode").text);
    if (flawed > 0)
        cmg_warn("the selection has %s with invalid rows, in which nothing could be checked",
                 cmg_counted(flawed, "episode").text);
    return true;
}

static cmg_selection *make_selection(cmg_reading *reading, cmg_error *error) {
    const cmg_options *options = &reading->arguments->input.catalog;
    cmg_criteria criteria = reading->arguments->criteria;
    criteria.find_deepest = reading->arguments->csv != NULL;
    criteria.no_pairs = (cmg_word_list){options->no_pair_globs, options->no_pair_glob_count};
    bool on_events =
        criteria.conditions[CMG_MUST_HAPPEN].count + criteria.conditions[CMG_NEVER_HAPPEN].count >
        0;
    if (on_events && !cmg_reading_open_stories(reading, error))
        return NULL;
    cmg_strings doubts = {0};
    cmg_selection *selection =
        cmg_selection_new(reading->file, reading->stories, &criteria, &doubts, error);
    for (size_t i = 0; i < doubts.count; i++)
        cmg_warn("%s", doubts.items[i]);
    cmg_strings_free(&doubts);
    return selection;
}

static bool run(cmg_reading *reading, cmg_error *error) {
    const cmg_arguments *arguments = reading->arguments;
    cmg_selection *selection = make_selection(reading, error);
    bool *selected =
        selection ? cmg_allocate(reading->file->header.episode_count, sizeof *selected, error)
                  : NULL;
    cmg_annotation mask = {reading->file, selected, arguments->force, cmg_may_go_on,
                           .mask = arguments->write_mask};
    bool ok = selected && (!mask.mask || cmg_check_annotation(&mask, error)) &&
              cmg_reading_open_csv(reading, CMG_VERDICTS_START, error) &&
              judge_all(reading, selection, selected, error);
    ok = cmg_reading_close_csv(reading, ok, error) &&
         (!mask.mask || cmg_write_annotation(&mask, error));
    free(selected);
    cmg_selection_free(selection);
    return ok;
}

bool cmg_run_select(const cmg_arguments *arguments, cmg_error *error) {
    cmg_reading reading;
    bool ok = cmg_reading_begin(&reading, arguments, error) && run(&reading, error);
    cmg_reading_end(&reading);
    return ok;
}
