#include "io/report/timelines.h"

#include <math.h>

/* A longer timeline is cut short, so that one endless episode leaves room for others. */
enum { MOST_SEGMENTS = 10000 };

static void want_up_to(cmg_page *page, int count) {
    int64_t episodes = (int64_t)page->view->header->episode_count;
    for (int64_t i = 0; i < episodes && page->episode_count < count; i++)
        cmg_page_want_episode(page, i);
}

void cmg_page_want_first_episodes(cmg_page *page) {
    enum { FIRST_FEW = 10 };
    want_up_to(page, FIRST_FEW);
    for (int i = 0; i < page->standouts.count; i++)
        cmg_page_want_episode(page, page->standouts.items[i].place.episode);
}

/* First those that the page links to, then the rest from the start. */
static void want_the_rest(cmg_page *page) {
    const cmg_tally *tally = &page->analysis->tally;
    for (int i = 0; i < page->formation_count; i++)
        cmg_page_want_episode(page, tally->formations[page->formations[i]].longest.episode);
    for (int i = 0; i < page->formation_count; i++)
        cmg_page_want_episode(page, tally->formations[page->formations[i]].where.places[0].episode);
    for (int i = 0; i < page->transition_count; i++)
        cmg_page_want_episode(page,
                              tally->transitions[page->transitions[i]].where.places[0].episode);
    want_up_to(page, CMG_PAGE_EPISODES);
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
    const cmg_label_header *header = page->view->header;
    int64_t origin = cmg_episode_origin(header, episode);
    int64_t first = header->episode_offset[episode], end = header->episode_offset[episode + 1];
    timeline line = {analysis, json_array(), .cut = -1};
    if (!cmg_scan_rows(page->view, first, end, (cmg_segment_sink){add_segment, &line}, error) &&
        line.cut < 0) {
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

bool cmg_page_add_timelines(cmg_page *page, cmg_error *error) {
    want_the_rest(page);
    cmg_page_open_list(page, "timelines", CMG_TIMELINE_BYTES);
    for (int i = 0; i < page->episode_count && !page->full; i++)
        if (!add_timeline(page, page->episodes[i], &page->stops[i], error))
            return false;
    page->episode_count = page->items;
    cmg_page_close_list(page);
    return true;
}
