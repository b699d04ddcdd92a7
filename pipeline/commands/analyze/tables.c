#include "pipeline/commands/analyze/tables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pipeline/terminal/table.h"

enum { MOST_LINES = 30, LINE_WIDTH = 110, MOST_MEMBERS = 24 };

static int print_name(const char *name) {
    return (int)cmg_write_printable(stdout, name);
}

static void print_count(int64_t count, const char *noun, const char *after) {
    printf("%s %s%s%s", cmg_count_text(count).text, noun, cmg_plural(count), after);
}

/* The last column of a table: a list that wraps under its own start. */
typedef struct {
    int indent, column, count;
} name_list;

static void list_members(name_list *list, const cmg_strings *names, const uint64_t *key,
                         const uint64_t *without, const char *sign) {
    CMG_FOR_MEMBERS(member, key, names->count) {
        if ((without && cmg_has_member(without, member)) || ++list->count > MOST_MEMBERS)
            continue;
        const char *name = names->items[member];
        if (list->column > 0 && list->indent + list->column + (int)strlen(name) + 3 > LINE_WIDTH) {
            printf("\n%*s", list->indent, "");
            list->column = 0;
        }
        list->column += printf("  %s", sign);
        list->column += print_name(name);
    }
}

static void end_list(const name_list *list) {
    if (list->count > MOST_MEMBERS)
        printf("  and %d more", list->count - MOST_MEMBERS);
    puts(list->count ? "" : "  (no contact)");
}

static void print_heading(const cmg_analysis *analysis) {
    const cmg_thresholds *thresholds = &analysis->thresholds;
    print_name(analysis->file->path);
    printf(": ");
    print_count(analysis->file->header.row_count, "row", " in ");
    print_count(analysis->episode_count, "episode", "");
    if (analysis->invalid_rows > 0)
        printf(", %s of them invalid", cmg_count_text(analysis->invalid_rows).text);
    printf("\nLevel %s, gaps from %g to %g mm", cmg_level_name(analysis->level),
           0 - 1000 * thresholds->pen, 1000 * thresholds->on);
    if (thresholds->off > thresholds->on)
        printf(", off again at %g mm", 1000 * thresholds->off);
    if (analysis->min_rows > 1)
        printf(", changes that hold for %" PRId64 " rows", analysis->min_rows);
    printf("\n");
    print_count(analysis->tally.formation_count, "formation", ", ");
    print_count(analysis->tally.segments, "segment", ", ");
    print_count(analysis->tally.transition_count, "distinct transition", "\n");
}

static void print_rest(int64_t rest) {
    if (rest > 0)
        printf("  and %s rarer; --json lists them all\n", cmg_count_text(rest).text);
}

static void print_formation(const cmg_analysis *analysis, int64_t id, int rows_width) {
    const cmg_formation_tally *formation = &analysis->tally.formations[id];
    double rows = (double)formation->rows;
    int width = printf(
        "%5" PRId64 " %5.1f%% %*s %9s %9s %10.1f", id, 100 * rows / (double)analysis->tally.rows,
        rows_width, cmg_count_text(formation->rows).text, cmg_count_text(formation->segments).text,
        cmg_count_text(formation->where.episodes).text, rows / (double)formation->segments);
    if (formation->timed_segments > 0)
        width += printf(" %8.3f", cmg_mean_seconds(formation));
    else if (analysis->file->header.has[CMG_TIME])
        width += printf(" %8s", "-");
    name_list list = {.indent = width};
    list_members(&list, analysis->members, formation->key, NULL, "");
    end_list(&list);
}

static void print_formations(const cmg_analysis *analysis) {
    int64_t best[MOST_LINES];
    int count = cmg_commonest_formations(&analysis->tally, MOST_LINES, best);
    int rows_width = (int)strlen(cmg_count_text(analysis->tally.rows).text) + 2;
    rows_width = rows_width < 5 ? 5 : rows_width;
    printf("\nFormations, with their mean dwell\n%5s %6s %*s %9s %9s %10s%s  members\n", "id",
           "share", rows_width, "rows", "segments", "episodes", "dwell rows",
           analysis->file->header.has[CMG_TIME] ? "  dwell s" : "");
    for (int i = 0; i < count; i++)
        print_formation(analysis, best[i], rows_width);
    print_rest(analysis->tally.formation_count - count);
}

static void print_transitions(const cmg_analysis *analysis) {
    const cmg_tally *tally = &analysis->tally;
    int64_t best[MOST_LINES];
    int count = cmg_commonest_transitions(tally, MOST_LINES, best);
    printf("\nTransitions\n%5s %6s %10s %9s  made (+) and broken (-)\n", "from", "to", "count",
           "episodes");
    for (int i = 0; i < count; i++) {
        const cmg_transition *transition = &tally->transitions[best[i]];
        const uint64_t *before = tally->formations[transition->from].key;
        const uint64_t *after = tally->formations[transition->to].key;
        name_list list = {.indent = printf("%5d %6d %10s %9s", transition->from, transition->to,
                                           cmg_count_text(transition->count).text,
                                           cmg_count_text(transition->where.episodes).text)};
        list_members(&list, analysis->members, after, before, "+");
        list_members(&list, analysis->members, before, after, "-");
        end_list(&list);
    }
    print_rest(tally->transition_count - count);
}

static bool print_standout(const cmg_analysis *analysis, const cmg_standout *standout,
                           cmg_error *error) {
    char *title = cmg_episode_title(&analysis->file->header, standout->place.episode, error);
    if (!title)
        return false;
    printf("  ");
    print_name(title);
    free(title);
    printf(", from row %" PRId64 ": ", standout->place.row);
    if (standout->rare_formation < 0) {
        print_count(analysis->episodes[standout->place.episode].deep_rows, "row", "");
        printf(" with overlap deeper than %g mm\n", 1000 * analysis->thresholds.pen);
        return true;
    }
    const cmg_formation_tally *formation = &analysis->tally.formations[standout->rare_formation];
    printf("rare formation %d (", standout->rare_formation);
    print_count(formation->rows, "row", " in ");
    print_count(formation->where.episodes, "episode", ")\n  ");
    name_list list = {.indent = 2};
    list_members(&list, analysis->members, formation->key, NULL, "");
    end_list(&list);
    return true;
}

bool cmg_print_analysis(const cmg_analysis *analysis, cmg_error *error) {
    print_heading(analysis);
    if (analysis->tally.formation_count > 0)
        print_formations(analysis);
    if (analysis->tally.transition_count > 0)
        print_transitions(analysis);
    cmg_standout standouts[CMG_MAX_STANDOUTS];
    int count = cmg_find_standouts(analysis, standouts);
    puts(count ? "\nEpisodes that stand out"
               : "\nNo episode stands out by a rare formation or deep overlap.");
    for (int i = 0; i < count; i++)
        if (!print_standout(analysis, &standouts[i], error))
            return false;
    return true;
}
