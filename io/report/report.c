#include "io/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "io/report/curves.h"
#include "io/report/pictures.h"
#include "io/report/stories.h"
#include "io/report/timelines.h"

enum { MOST_MEMBERS = 100 };

static json_t *json_places(const cmg_page *page, const cmg_occurrence *where) {
    json_t *places = json_array();
    for (int i = 0; i < cmg_place_count(where); i++)
        cmg_json_push(&places, cmg_place_json(page, where->places[i]));
    return places;
}

/* The members of `key` that are not in `without`, unless that is NULL. */
static json_t *json_members(const cmg_strings *names, const uint64_t *key,
                            const uint64_t *without) {
    json_t *members = json_array();
    size_t count = 0;
    CMG_FOR_MEMBERS(member, key, names->count) {
        if (!(without && cmg_has_member(without, member)) && ++count <= MOST_MEMBERS)
            cmg_json_push(&members, cmg_json_text(names->items[member]));
    }
    if (count > MOST_MEMBERS)
        cmg_json_push(&members, json_sprintf("and %zu more", count - MOST_MEMBERS));
    return members;
}

static void push_option(json_t **words, const char *flag, json_t *value) {
    cmg_json_push(words, json_string(flag));
    cmg_json_push(words, value);
}

static void push_globs(json_t **words, const char *flag, const cmg_globs *globs) {
    for (int i = 0; i < globs->count; i++)
        push_option(words, flag, cmg_json_text(globs->items[i]));
}

/* The options with which show gives a row's formation the number that it has here. */
static json_t *json_options(const cmg_view *view) {
    const cmg_view_options *options = &view->options;
    json_t *words = json_array();
    bool hides = options->standing == CMG_STANDING_HIDE;
    if (options->level != CMG_LEVEL_BAND || view->header->has_model)
        push_option(&words, "--level", json_string(cmg_level_name(options->level)));
    if (hides != view->header->has_model)
        push_option(&words, "--standing", json_string(hides ? "hide" : "keep"));
    if (!isnan(options->epsilon_on))
        push_option(&words, "--epsilon-on", json_sprintf("%.15g", options->epsilon_on));
    if (!isnan(options->epsilon_off))
        push_option(&words, "--epsilon-off", json_sprintf("%.15g", options->epsilon_off));
    if (options->min_rows > 1)
        push_option(&words, "--min-rows", json_sprintf("%lld", (long long)options->min_rows));
    push_globs(&words, "--pair", &options->pairs);
    push_globs(&words, "--no-pair", &options->no_pairs);
    push_globs(&words, "--episodes", &options->episodes);
    return words;
}

static json_t *json_summary(const cmg_analysis *analysis) {
    const cmg_view *view = &analysis->view;
    const cmg_label_header *header = view->header;
    const cmg_thresholds *thresholds = &view->thresholds;
    const cmg_tally *tally = &analysis->tally;
    return json_pack(
        "{so ss so ss sb so so so sf so sI sI sI sI sI si si sI sI sI sb sb}", "file",
        cmg_json_text(view->file->path), "version", CMG_VERSION, "options", json_options(view),
        "level", cmg_level_name(view->options.level), "hidesStanding", cmg_view_has_standing(view),
        "on", cmg_number_json(thresholds->on), "off", cmg_number_json(thresholds->off), "pen",
        cmg_number_json(thresholds->pen), "deep", cmg_too_deep(thresholds->pen), "maxGap",
        cmg_number_json(header->max_gap), "minRows", (json_int_t)view->options.min_rows, "rows",
        (json_int_t)view->row_count, "invalidRows", (json_int_t)analysis->invalid_rows, "episodes",
        (json_int_t)view->episode_count, "segments", (json_int_t)tally->segments, "formations",
        tally->formation_count, "transitions", tally->transition_count, "parts",
        (json_int_t)header->part_count, "skipped", (json_int_t)header->skipped.count, "validRows",
        (json_int_t)tally->rows, "hasGaps", cmg_label_file_gives(view->file, CMG_NEAR_GAP),
        "hasTimes", header->has[CMG_TIME]);
}

static json_t *json_standout(const cmg_page *page, const cmg_standout *standout) {
    json_t *place = cmg_place_json(page, standout->place);
    if (standout->kind == CMG_DEEP_OVERLAP)
        return json_pack("{so sI so sf}", "place", place, "deepRows", (json_int_t)standout->count,
                         "pair", standout->pair ? cmg_json_text(standout->pair) : json_null(),
                         "depth", standout->depth);
    json_t *made = json_members(standout->names, standout->after, standout->before);
    if (standout->kind == CMG_RARE_FORMATION)
        return json_pack("{so si so}", "place", place, "formation", standout->to, "members", made);
    return json_pack("{so si si so so}", "place", place, "from", standout->from, "to", standout->to,
                     "made", made, "broken",
                     json_members(standout->names, standout->before, standout->after));
}

static bool add_summary(cmg_page *page, cmg_error *error) {
    fputs("{\"summary\":", page->stream);
    page->budget = CMG_SUMMARY_BYTES;
    if (!cmg_page_add(page, json_summary(page->analysis), error))
        return false;
    if (page->full)
        return cmg_fail(error, "the options are too long for a report; give fewer globs");
    cmg_page_open_list(page, "standouts", 0);
    for (int i = 0; i < page->standouts.count; i++)
        if (!cmg_page_add(page, json_standout(page, &page->standouts.items[i]), error))
            return false;
    cmg_page_close_list(page);
    return true;
}

static bool is_listed(const cmg_page *page, int64_t formation) {
    for (int i = 0; i < page->formation_count; i++)
        if (page->formations[i] == formation)
            return true;
    return false;
}

static json_t *json_formation(const cmg_page *page, int64_t id) {
    const cmg_formation_tally *formation = &page->analysis->tally.formations[id];
    return json_pack("{sI so sI sI sI sI sI so sI so sf so}", "id", (json_int_t)id, "members",
                     json_members(page->view->members, formation->key, NULL), "rows",
                     (json_int_t)formation->rows, "segments", (json_int_t)formation->segments,
                     "episodes", (json_int_t)formation->where.episodes, "starts",
                     (json_int_t)formation->starts, "ends", (json_int_t)formation->ends,
                     "meanSeconds", cmg_number_json(cmg_mean_seconds(formation)), "longestRows",
                     (json_int_t)formation->longest_rows, "longest",
                     cmg_place_json(page, formation->longest), "meanFirstRow",
                     formation->first_row_sum / (double)formation->where.episodes, "places",
                     json_places(page, &formation->where));
}

static double start_count(const void *formations, int64_t id) {
    return (double)((const cmg_formation_tally *)formations)[id].starts;
}

static double end_count(const void *formations, int64_t id) {
    return (double)((const cmg_formation_tally *)formations)[id].ends;
}

/* First those of the graph, then those that make an episode stand out, and then the commonest. */
static int rank_formations(const cmg_page *page, int64_t *ranked) {
    enum { ENDINGS = 5, IN_GRAPH = 12 };
    const cmg_tally *tally = &page->analysis->tally;
    int count = cmg_pick_best(tally->formation_count, start_count, tally->formations, 1, ranked);
    count += cmg_pick_best(tally->formation_count, end_count, tally->formations, ENDINGS,
                           ranked + count);
    count += cmg_commonest_formations(tally, IN_GRAPH, ranked + count);
    for (int i = 0; i < page->standouts.count; i++) {
        ranked[count++] = page->standouts.items[i].from;
        ranked[count++] = page->standouts.items[i].to;
    }
    return count + cmg_commonest_formations(tally, CMG_PAGE_FORMATIONS, ranked + count);
}

static bool add_formations(cmg_page *page, cmg_error *error) {
    int64_t ranked[2 * CMG_PAGE_FORMATIONS];
    int count = rank_formations(page, ranked);
    cmg_page_open_list(page, "formations", CMG_FORMATION_BYTES);
    for (int i = 0; i < count && !page->full && page->items < CMG_PAGE_FORMATIONS; i++) {
        if (ranked[i] < 0 || is_listed(page, ranked[i]))
            continue;
        if (!cmg_page_add(page, json_formation(page, ranked[i]), error))
            return false;
        if (!page->full)
            page->formations[page->formation_count++] = ranked[i];
    }
    cmg_page_close_list(page);
    return true;
}

static double count_if_listed(const void *context, int64_t index) {
    const cmg_page *page = context;
    const cmg_transition *transition = &page->analysis->tally.transitions[index];
    bool listed = is_listed(page, transition->from) && is_listed(page, transition->to);
    return listed ? (double)transition->count : 0;
}

static json_t *json_transition(const cmg_page *page, const cmg_transition *transition) {
    const cmg_strings *members = page->view->members;
    const uint64_t *before = page->analysis->tally.formations[transition->from].key;
    const uint64_t *after = page->analysis->tally.formations[transition->to].key;
    return json_pack(
        "{si si sI sI so so so}", "from", transition->from, "to", transition->to, "count",
        (json_int_t)transition->count, "episodes", (json_int_t)transition->where.episodes, "made",
        json_members(members, after, before), "broken", json_members(members, before, after),
        "places", json_places(page, &transition->where));
}

static bool add_transitions(cmg_page *page, cmg_error *error) {
    const cmg_tally *tally = &page->analysis->tally;
    int count = cmg_pick_best(tally->transition_count, count_if_listed, page, CMG_PAGE_TRANSITIONS,
                              page->transitions);
    cmg_page_open_list(page, "transitions", CMG_TRANSITION_BYTES);
    for (int i = 0; i < count && !page->full; i++)
        if (!cmg_page_add(page, json_transition(page, &tally->transitions[page->transitions[i]]),
                          error))
            return false;
    page->transition_count = page->items;
    cmg_page_close_list(page);
    return true;
}

static bool add_data(cmg_page *page, cmg_stories *stories, cmg_error *error) {
    cmg_page_want_first_episodes(page);
    return add_summary(page, error) && cmg_page_add_tasks(page, stories, error) &&
           add_formations(page, error) && add_transitions(page, error) &&
           cmg_page_add_timelines(page, error) && cmg_page_add_stories(page, stories, error) &&
           cmg_page_add_pictures(page, stories, error) && cmg_page_add_curves(page, error);
}

bool cmg_write_report(const cmg_analysis *analysis, cmg_stories *stories, FILE *stream,
                      cmg_error *error) {
    cmg_page page = {.analysis = analysis, .view = &analysis->view, .stream = stream};
    fputs((const char *)CMG_PAGE_HEAD, stream);
    bool ok =
        cmg_find_standouts(analysis, &page.standouts, error) && add_data(&page, stories, error);
    fprintf(stream, "}%s", (const char *)CMG_PAGE_TAIL);
    cmg_bytes_free(&page.text);
    return ok;
}
