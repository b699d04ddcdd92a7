#include "io/report/report.h"

#include "io/report/page.h"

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

static json_t *json_summary(const cmg_analysis *analysis) {
    const cmg_label_header *header = &analysis->file->header;
    const cmg_tally *tally = &analysis->tally;
    return json_pack(
        "{so ss ss so so so so sI sI sI sI sI sI si si sI sI sI sb sb}", "file",
        cmg_json_text(analysis->file->path), "version", CMG_VERSION, "level",
        cmg_level_name(analysis->level), "on", cmg_number_json(analysis->thresholds.on), "off",
        cmg_number_json(analysis->thresholds.off), "pen", cmg_number_json(analysis->thresholds.pen),
        "maxGap", cmg_number_json(header->max_gap), "minRows", (json_int_t)analysis->min_rows,
        "rows", (json_int_t)header->row_count, "invalidRows", (json_int_t)analysis->invalid_rows,
        "deepRows", (json_int_t)analysis->deep_rows, "episodes",
        (json_int_t)analysis->episode_count, "segments", (json_int_t)tally->segments, "formations",
        tally->formation_count, "transitions", tally->transition_count, "parts",
        (json_int_t)header->part_count, "skippedShapes", (json_int_t)header->skipped.count,
        "validRows", (json_int_t)tally->rows, "hasGaps", header->has[CMG_GAP], "hasTimes",
        header->has[CMG_TIME]);
}

static bool add_summary(cmg_page *page, cmg_error *error) {
    fputs("{\"summary\":", page->stream);
    page->budget = CMG_SUMMARY_BYTES;
    if (!cmg_page_add(page, json_summary(page->analysis), error))
        return false;
    cmg_page_open_list(page, "standouts", 0);
    for (int i = 0; i < page->standout_count; i++) {
        const cmg_standout *standout = &page->standouts[i];
        int64_t deep_rows = page->analysis->episodes[standout->place.episode].deep_rows;
        json_t *item =
            json_pack("{so si sI}", "place", cmg_place_json(page, standout->place), "formation",
                      standout->rare_formation, "deepRows", (json_int_t)deep_rows);
        if (!cmg_page_add(page, item, error))
            return false;
    }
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
    return json_pack("{sI so sI sI sI so sI so sf so}", "id", (json_int_t)id, "members",
                     json_members(page->analysis->members, formation->key, NULL), "rows",
                     (json_int_t)formation->rows, "segments", (json_int_t)formation->segments,
                     "episodes", (json_int_t)formation->where.episodes, "meanSeconds",
                     cmg_number_json(cmg_mean_seconds(formation)), "longestRows",
                     (json_int_t)formation->longest_rows, "longest",
                     cmg_place_json(page, formation->longest), "meanFirstRow",
                     formation->first_row_sum / (double)formation->where.episodes, "places",
                     json_places(page, &formation->where));
}

/* The commonest, and then the rare ones that make an episode stand out. */
static bool add_formations(cmg_page *page, cmg_error *error) {
    enum { FOR_RARE = CMG_FORMATION_BYTES / 10 };
    int64_t best[CMG_PAGE_FORMATIONS];
    int count = cmg_commonest_formations(&page->analysis->tally, CMG_PAGE_FORMATIONS, best);
    cmg_page_open_list(page, "formations", CMG_FORMATION_BYTES - FOR_RARE);
    for (int i = 0; i < count + page->standout_count; i++) {
        int64_t id = i < count ? best[i] : page->standouts[i - count].rare_formation;
        if (i == count)
            page->budget += FOR_RARE;
        if (id < 0 || (i < count && page->full) || is_listed(page, id))
            continue;
        if (!cmg_page_add(page, json_formation(page, id), error))
            return false;
        if (!page->full)
            page->formations[page->formation_count++] = id;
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
    const cmg_analysis *analysis = page->analysis;
    const uint64_t *before = analysis->tally.formations[transition->from].key;
    const uint64_t *after = analysis->tally.formations[transition->to].key;
    return json_pack("{si si sI sI so so so}", "from", transition->from, "to", transition->to,
                     "count", (json_int_t)transition->count, "episodes",
                     (json_int_t)transition->where.episodes, "made",
                     json_members(analysis->members, after, before), "broken",
                     json_members(analysis->members, before, after), "places",
                     json_places(page, &transition->where));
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

bool cmg_write_report(const cmg_analysis *analysis, FILE *stream, cmg_error *error) {
    cmg_page page = {.analysis = analysis, .stream = stream};
    page.standout_count = cmg_find_standouts(analysis, page.standouts);
    fputs((const char *)CMG_PAGE_HEAD, stream);
    bool ok = add_summary(&page, error) && add_formations(&page, error) &&
              add_transitions(&page, error) && cmg_page_add_pictures(&page, error) &&
              cmg_page_add_episodes(&page, error);
    fprintf(stream, "}%s", (const char *)CMG_PAGE_TAIL);
    cmg_bytes_free(&page.text);
    return ok;
}
