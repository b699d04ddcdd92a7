/* Which episodes the report shows, and their segments. */
#include <math.h>
#include <stdlib.h>

#include "io/analysis/scan.h"
#include "io/report/page.h"

/* A longer timeline is cut short, so that one endless episode leaves room for others. */
enum { MOST_SEGMENTS = 10000 };

typedef struct {
    int64_t episodes[CMG_PAGE_EPISODES];
    int64_t stops[CMG_PAGE_EPISODES]; /* the row of the file at which each timeline ends */
    int count;
} episode_list;

static void want(episode_list *list, int64_t episode) {
    for (int i = 0; i < list->count; i++)
        if (list->episodes[i] == episode)
            return;
    if (list->count < CMG_PAGE_EPISODES)
        list->episodes[list->count++] = episode;
}

/* First those that the page links to, then the rest from the start. */
static void choose_episodes(const cmg_page *page, episode_list *list) {
    enum { FIRST_FEW = 12 };
    const cmg_analysis *analysis = page->analysis;
    const cmg_tally *tally = &analysis->tally;
    for (int64_t i = 0; i < analysis->episode_count && i < FIRST_FEW; i++)
        want(list, i);
    for (int i = 0; i < page->standout_count; i++)
        want(list, page->standouts[i].place.episode);
    for (int i = 0; i < page->formation_count; i++)
        want(list, tally->formations[page->formations[i]].where.places[0].episode);
    for (int i = 0; i < page->transition_count; i++)
        want(list, tally->transitions[page->transitions[i]].where.places[0].episode);
    for (int i = 0; i < page->formation_count; i++)
        want(list, tally->formations[page->formations[i]].longest.episode);
    for (int64_t i = 0; i < analysis->episode_count && list->count < CMG_PAGE_EPISODES; i++)
        want(list, i);
}

typedef struct {
    const cmg_analysis *analysis;
    json_t *segments; /* start, stop, formation and seconds of each, end to end */
    int count;
    int64_t cut; /* the row at which the timeline was cut short, or -1 */
} timeline;

static bool add_segment(void *context, const cmg_segment *segment, cmg_error *error) {
    timeline *line = context;
    if (line->count++ == MOST_SEGMENTS) {
        line->cut = segment->start.row;
        return false;
    }
    int32_t formation;
    if (!cmg_segment_formation(line->analysis, segment, &formation, error))
        return false;
    double seconds = segment->stop.time - segment->start.time;
    cmg_json_push(&line->segments, json_integer(segment->start.row));
    cmg_json_push(&line->segments, json_integer(segment->stop.row));
    cmg_json_push(&line->segments, json_integer(formation));
    cmg_json_push(&line->segments, cmg_number_json(seconds >= 0 ? (float)seconds : NAN));
    return true;
}

static bool add_timeline(cmg_page *page, int64_t episode, int64_t *stop, cmg_error *error) {
    const cmg_analysis *analysis = page->analysis;
    const cmg_label_header *header = &analysis->file->header;
    int64_t origin = cmg_episode_origin(header, episode);
    int64_t first = header->episode_offset[episode], end = header->episode_offset[episode + 1];
    timeline line = {analysis, json_array(), .cut = -1};
    cmg_scan *scan = cmg_scan_new(analysis, (cmg_segment_sink){add_segment, &line}, NULL, error);
    bool ok = scan && (cmg_scan_rows(scan, first, end, error) || line.cut >= 0);
    cmg_scan_free(scan);
    if (!ok) {
        json_decref(line.segments);
        return false;
    }
    *stop = line.cut >= 0 ? origin + line.cut : end;
    json_t *item = json_pack(
        "{sI so sI sI sI sI so}", "episode", (json_int_t)episode, "title",
        cmg_episode_title_json(page, episode), "start", (json_int_t)(first - origin), "stop",
        (json_int_t)(*stop - origin), "end", (json_int_t)(end - origin), "deepRows",
        (json_int_t)analysis->episodes[episode].deep_rows, "segments", line.segments);
    return cmg_page_add(page, item, error);
}

static bool add_timelines(cmg_page *page, episode_list *list, cmg_error *error) {
    cmg_page_open_list(page, "timelines", CMG_TIMELINE_BYTES);
    for (int i = 0; i < list->count && !page->full; i++)
        if (!add_timeline(page, list->episodes[i], &list->stops[i], error))
            return false;
    list->count = page->items;
    cmg_page_close_list(page);
    return true;
}

static bool add_curves(cmg_page *page, const episode_list *list, cmg_error *error) {
    const cmg_label_header *header = &page->analysis->file->header;
    cmg_page_open_list(page, "curves", CMG_CURVE_BYTES);
    for (int i = 0; header->has[CMG_GAP] && i < list->count && !page->full; i++) {
        int64_t episode = list->episodes[i], first = header->episode_offset[episode];
        if (first == list->stops[i])
            continue;
        json_t *item = cmg_curves_json(page->analysis, episode, first, list->stops[i], error);
        if (!item || !cmg_page_add(page, item, error))
            return false;
    }
    cmg_page_close_list(page);
    return true;
}

bool cmg_page_add_episodes(cmg_page *page, cmg_error *error) {
    episode_list *list = cmg_allocate(1, sizeof *list, error);
    if (!list)
        return false;
    choose_episodes(page, list);
    bool ok = add_timelines(page, list, error) && add_curves(page, list, error);
    free(list);
    return ok;
}
