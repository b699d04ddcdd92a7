#include <inttypes.h>

#include "io/analysis/exports.h"
#include "io/analysis/json_text.h"

/* The lists are printed as they go: there may be millions of formations. */

static void print_formation(const cmg_analysis *analysis, const cmg_strings *quoted, int32_t id,
                            FILE *stream) {
    const cmg_formation_tally *formation = &analysis->tally.formations[id];
    fprintf(stream, "%s\n  {\"id\": %d, \"members\": ", id ? "," : "", id);
    cmg_print_json_members(stream, quoted, formation->key, NULL);
    fprintf(stream,
            ", \"rows\": %" PRId64 ", \"segments\": %" PRId64 ", \"episodes\": %" PRId64
            ", \"longest_rows\": %" PRId64,
            formation->rows, formation->segments, formation->where.episodes,
            formation->longest_rows);
    if (formation->timed_segments > 0)
        fprintf(stream, ", \"mean_seconds\": %.9g", cmg_mean_seconds(formation));
    fputc('}', stream);
}

static void print_transition(const cmg_tally *tally, const cmg_strings *quoted, int32_t index,
                             FILE *stream) {
    const cmg_transition *transition = &tally->transitions[index];
    const uint64_t *before = tally->formations[transition->from].key;
    const uint64_t *after = tally->formations[transition->to].key;
    fprintf(stream,
            "%s\n  {\"from\": %d, \"to\": %d, \"count\": %" PRId64 ", \"episodes\": %" PRId64
            ", \"made\": ",
            index ? "," : "", transition->from, transition->to, transition->count,
            transition->where.episodes);
    cmg_print_json_members(stream, quoted, after, before);
    fputs(", \"broken\": ", stream);
    cmg_print_json_members(stream, quoted, before, after);
    fputc('}', stream);
}

bool cmg_write_analysis_json(const cmg_analysis *analysis, FILE *stream, cmg_error *error) {
    const cmg_tally *tally = &analysis->tally;
    cmg_strings quoted = {0};
    bool ok = cmg_quote_names(analysis->view.members, &quoted, error);
    if (ok) {
        fprintf(stream,
                "{\"level\": \"%s\", \"epsilon_on\": %.15g, \"epsilon_off\": %.15g, "
                "\"min_rows\": %" PRId64 ",\n \"rows\": %" PRId64 ", \"invalid_rows\": %" PRId64
                ", \"deep_rows\": %" PRId64 ", \"episodes\": %" PRId64 ",\n \"formations\": [",
                cmg_level_name(analysis->view.options.level), analysis->view.thresholds.on,
                analysis->view.thresholds.off, analysis->view.options.min_rows,
                analysis->view.row_count, analysis->invalid_rows, analysis->deep_rows,
                analysis->view.episode_count);
        for (int32_t id = 0; id < tally->formation_count; id++)
            print_formation(analysis, &quoted, id, stream);
        fputs("],\n \"transitions\": [", stream);
        for (int32_t index = 0; index < tally->transition_count; index++)
            print_transition(tally, &quoted, index, stream);
        fputs("]}\n", stream);
    }
    cmg_strings_free(&quoted);
    return ok;
}
