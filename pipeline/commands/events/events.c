/* cmg-batch events. */
#include "pipeline/commands/commands.h"
#include "pipeline/commands/events/narration.h"
#include "pipeline/commands/events/reading.h"
#include "pipeline/mpi/signals.h"

/* With more episodes than this, only the first one's story is told unless they were named. */
enum { FEW_EPISODES = 3 };

static bool tell(cmg_reading *reading, cmg_event_totals *totals, cmg_error *error) {
    const cmg_arguments *arguments = reading->arguments;
    const cmg_label_header *header = &reading->file->header;
    cmg_telling telling = {.cast = totals->cast, .episode = &reading->walk};
    bool in_words = !arguments->json && reading->csv != stdout;
    bool tells_all =
        reading->chosen_count <= FEW_EPISODES || arguments->input.episode_glob_count > 0;
    if (in_words)
        cmg_print_cast(header, telling.cast);
    bool ok = !arguments->json || cmg_begin_events_json(header, telling.cast, stdout, error);
    for (size_t episode = 0; ok && episode < header->episode_count; episode++) {
        if (!reading->chosen[episode])
            continue;
        bool first = totals->episodes == 0;
        ok = cmg_walk_to(&reading->walk, episode, error) &&
             cmg_stories_read(reading->stories, (int64_t)episode, &telling.story, error) &&
             cmg_event_totals_add(totals, &telling.story, error) &&
             (!reading->csv || cmg_write_event_lines(&telling, reading->csv, error)) &&
             (!arguments->json || cmg_write_episode_json(&telling, first, stdout, error)) &&
             (!in_words || !(first || tells_all) || cmg_print_story(&telling, error));
    }
    if (!ok || !in_words)
        return ok && (!arguments->json || cmg_end_events_json(totals, stdout, error));
    ok = totals->episodes < 2 || cmg_print_totals(totals, error);
    if (ok && !tells_all)
        puts("\n--episodes GLOB tells the other stories, and --csv FILE lists every event.");
    return ok;
}

static bool run(cmg_reading *reading, cmg_error *error) {
    const cmg_arguments *arguments = reading->arguments;
    cmg_annotation signals = {reading->file, reading->chosen, arguments->force, cmg_may_go_on,
                              .stories = reading->stories};
    cmg_event_totals totals = {0};
    bool ok = (!arguments->write_signals || cmg_check_annotation(&signals, error)) &&
              cmg_event_totals_init(&totals, cmg_stories_cast(reading->stories), error) &&
              cmg_reading_open_csv(reading, CMG_EVENTS_START, error) &&
              tell(reading, &totals, error);
    cmg_event_totals_free(&totals);
    if (!cmg_reading_close_csv(reading, ok, error))
        return false;
    return !arguments->write_signals || cmg_write_annotation(&signals, error);
}

bool cmg_run_events(const cmg_arguments *arguments, cmg_error *error) {
    cmg_reading reading;
    bool ok = cmg_reading_begin(&reading, arguments, error) &&
              cmg_reading_open_stories(&reading, error) && run(&reading, error);
    cmg_reading_end(&reading);
    return ok;
}
