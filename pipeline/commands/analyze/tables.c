#include "pipeline/commands/analyze/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/analysis/standouts.h"
#include "pipeline/terminal/table.h"

enum { MOST_LINES = 30, MODEL_LINES = 12, LINE_WIDTH = 110, MOST_MEMBERS = 24, LIST_LINES = 6 };

/* A model's names are long, so each entry takes several lines. */
static int most_lines(const cmg_analysis *analysis) {
    return analysis->view.header->has_model ? MODEL_LINES : MOST_LINES;
}

static int print_name(const char *name) {
    return (int)cmg_write_printable(stdout, name);
}

static void print_count(int64_t count, const char *noun, const char *after) {
    printf("%s %s%s%s", cmg_count_text(count).text, noun, cmg_plural(count), after);
}

/* The last column of a table: a list that wraps under its own start. */
typedef struct {
    int indent, column, lines, count, left_out;
} name_list;

static void list_members(name_list *list, const cmg_strings *names, const uint64_t *key,
                         const uint64_t *without, const char *sign) {
    CMG_FOR_MEMBERS(member, key, names->count) {
        if (without && cmg_has_member(without, member))
            continue;
        const char *name = names->items[member];
        bool wraps =
            list->column > 0 && list->indent + list->column + (int)strlen(name) + 3 > LINE_WIDTH;
        if (++list->count > MOST_MEMBERS || list->left_out ||
            (wraps && ++list->lines == LIST_LINES)) {
            list->left_out++;
            continue;
        }
        if (wraps) {
            printf("\n%*s", list->indent, "");
            list->column = 0;
        }
        list->column += printf("  %s", sign);
        list->column += print_name(name);
    }
}

static void end_list(const name_list *list, const cmg_view *view) {
    if (list->left_out)
        printf("  and %s more", cmg_count_text(list->left_out).text);
    puts(list->count                   ? ""
         : cmg_view_has_standing(view) ? "  (only standing contacts)"
                                       : "  (no contact)");
}

static void print_heading(const cmg_analysis *analysis) {
    const cmg_thresholds *thresholds = &analysis->view.thresholds;
    print_name(analysis->view.file->path);
    printf(": ");
    print_count(analysis->view.row_count, "row", " in ");
    print_count(analysis->view.episode_count, "episode", "");
    if (analysis->invalid_rows > 0)
        printf(", %s of them invalid", cmg_count_text(analysis->invalid_rows).text);
    printf("\nLevel %s, gaps ", cmg_level_name(analysis->view.options.level));
    if (isinf(thresholds->pen))
        printf("below %g mm", 1000 * thresholds->on);
    else
        printf("from %g to %g mm", 0 - 1000 * thresholds->pen, 1000 * thresholds->on);
    if (thresholds->off > thresholds->on)
        printf(", off again at %g mm", 1000 * thresholds->off);
    if (analysis->view.options.min_rows > 1)
        printf(", changes that hold for %" PRId64 " rows", analysis->view.options.min_rows);
    printf("\n");
    print_count(analysis->tally.formation_count, "formation", ", ");
    print_count(analysis->tally.segments, "segment", ", ");
    print_count(analysis->tally.transition_count, "distinct transition", "\n");
}

/* The members that stand in some episode. */
static bool print_standing(const cmg_view *view, cmg_error *error) {
    if (!cmg_view_has_standing(view))
        return true;
    uint64_t *any = cmg_allocate(view->words, sizeof *any, error);
    if (!any)
        return false;
    for (int32_t id = 0; id < view->standing.count; id++)
        for (size_t word = 0; word < view->words; word++)
            any[word] |= cmg_formation_key(&view->standing, id)[word];
    puts("Set aside where they hold through a whole episode (--standing keep shows them):");
    name_list list = {.lines = LIST_LINES / 2};
    list_members(&list, view->members, any, NULL, "");
    end_list(&list, view);
    free(any);
    return true;
}

static void print_rest(const cmg_view *view, int64_t rest) {
    if (rest == 0)
        return;
    printf("  and %s rarer; ", cmg_count_text(rest).text);
    if (view->header->has_model)
        printf("--level %s%s ", cmg_level_name(view->options.level),
               view->standing_of ? " --standing hide" : "");
    puts("--json lists them all");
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
    else if (analysis->view.header->has[CMG_TIME])
        width += printf(" %8s", "-");
    name_list list = {.indent = width};
    list_members(&list, analysis->view.members, formation->key, NULL, "");
    end_list(&list, &analysis->view);
}

static void print_formations(const cmg_analysis *analysis) {
    int64_t best[MOST_LINES];
    int count = cmg_commonest_formations(&analysis->tally, most_lines(analysis), best);
    int rows_width = (int)strlen(cmg_count_text(analysis->tally.rows).text) + 2;
    rows_width = rows_width < 5 ? 5 : rows_width;
    printf("\nFormations, with their mean dwell\n%5s %6s %*s %9s %9s %10s%s  members\n", "id",
           "share", rows_width, "rows", "segments", "episodes", "dwell rows",
           analysis->view.header->has[CMG_TIME] ? "  dwell s" : "");
    for (int i = 0; i < count; i++)
        print_formation(analysis, best[i], rows_width);
    print_rest(&analysis->view, analysis->tally.formation_count - count);
}

static void print_transitions(const cmg_analysis *analysis) {
    const cmg_tally *tally = &analysis->tally;
    int64_t best[MOST_LINES];
    int count = cmg_commonest_transitions(tally, most_lines(analysis), best);
    printf("\nTransitions\n%5s %6s %10s %9s  made (+) and broken (-)\n", "from", "to", "count",
           "episodes");
    for (int i = 0; i < count; i++) {
        const cmg_transition *transition = &tally->transitions[best[i]];
        const uint64_t *before = tally->formations[transition->from].key;
        const uint64_t *after = tally->formations[transition->to].key;
        name_list list = {.indent = printf("%5d %6d %10s %9s", transition->from, transition->to,
                                           cmg_count_text(transition->count).text,
                                           cmg_count_text(transition->where.episodes).text)};
        list_members(&list, analysis->view.members, after, before, "+");
        list_members(&list, analysis->view.members, before, after, "-");
        end_list(&list, &analysis->view);
    }
    print_rest(&analysis->view, tally->transition_count - count);
}

static void print_overlap(const cmg_view *view, const cmg_standout *standout) {
    print_count(standout->count, "row", "");
    printf(" with overlap deeper than %g mm", 1000 * cmg_too_deep(view->thresholds.pen));
    if (standout->pair) {
        printf("; ");
        print_name(standout->pair);
        printf(" reaches %.1f mm", 1000 * standout->depth);
    }
    putchar('\n');
}

static void print_rarity(const cmg_view *view, const cmg_standout *standout) {
    bool is_formation = standout->kind == CMG_RARE_FORMATION;
    if (is_formation)
        printf("rare formation %d (", standout->to);
    else
        printf("rare transition %d to %d (", standout->from, standout->to);
    print_count(standout->count, is_formation ? "row" : "time", " in ");
    print_count(standout->episodes, "episode", ")\n  ");
    name_list list = {.indent = 2};
    list_members(&list, standout->names, standout->after, standout->before,
                 is_formation ? "" : "+");
    if (!is_formation)
        list_members(&list, standout->names, standout->before, standout->after, "-");
    end_list(&list, view);
}

static bool print_standout(const cmg_view *view, const cmg_standout *standout, cmg_error *error) {
    char *title = cmg_episode_title(view->header, standout->place.episode, error);
    if (!title)
        return false;
    printf("  ");
    print_name(title);
    free(title);
    printf(", from row %" PRId64 ": ", standout->place.row);
    (standout->kind == CMG_DEEP_OVERLAP ? print_overlap : print_rarity)(view, standout);
    return true;
}

bool cmg_print_analysis(const cmg_analysis *analysis, cmg_error *error) {
    cmg_standouts standouts;
    if (!cmg_find_standouts(analysis, &standouts, error))
        return false;
    print_heading(analysis);
    if (!print_standing(&analysis->view, error))
        return false;
    if (analysis->tally.formation_count > 0)
        print_formations(analysis);
    if (analysis->tally.transition_count > 0)
        print_transitions(analysis);
    puts(standouts.count ? "\nEpisodes that stand out"
                         : "\nNo episode stands out by anything rare, or by deep overlap.");
    for (int i = 0; i < standouts.count; i++)
        if (!print_standout(&analysis->view, &standouts.items[i], error))
            return false;
    return true;
}
