/* An episode's curves are the least gap of each pair that touches or comes near and, at the band
 * level, the gaps of those pairs' templates that come on. */
#include "io/report/curves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PAIRS = 500, NEAR_PAIRS = 4, MOST_TEMPLATES = 24, MOST_POINTS = 3000 };

/* NaN until it has had a value. */
typedef struct {
    float low, high;
} gap_range;

/* What a pair does in the valid rows. */
typedef struct {
    gap_range range;
    int64_t rows_near, rows_on, settled_on;
    int64_t first_on, last_on; /* counting settled rows */
    int series;                /* its place among the chosen, or -1 */
    int templates;
} pair_course;

typedef struct {
    const cmg_view *view;
    const cmg_label_header *header;
    int64_t first, stop, step;        /* rows of the file, and the rows to a point */
    int64_t valid_rows, settled_rows; /* the second are those from `settled` on */
    int64_t settled;
    size_t points, templates; /* of those that may be plotted: all or none */
    pair_course *pairs;
    gap_range *template_ranges;

    int64_t chosen[MOST_PAIRS + NEAR_PAIRS + MOST_TEMPLATES]; /* pairs, and then templates */
    int pair_count, chosen_count, touching;
    gap_range *values; /* [chosen_count, points] */
} curves;

static const gap_range NO_GAPS = {NAN, NAN};

static void widen(gap_range *range, float gap) {
    if (gap < range->low || isnan(range->low))
        range->low = gap;
    if (gap > range->high || isnan(range->high))
        range->high = gap;
}

static void measure_row(void *context, const cmg_stored_rows *run, size_t index) {
    curves *all = context;
    bool is_settled = run->first + (int64_t)index >= all->settled;
    for (int64_t i = run->near_offset[index]; i < run->near_offset[index + 1]; i++) {
        pair_course *pair = &all->pairs[run->near_pair[i]];
        widen(&pair->range, run->near_gap[i]);
        pair->rows_near++;
        if (!(run->near_gap[i] < all->view->thresholds.on))
            continue;
        pair->rows_on++;
        if (is_settled && pair->settled_on++ == 0)
            pair->first_on = all->settled_rows;
        pair->last_on = all->settled_rows;
    }
    all->settled_rows += is_settled;
    for (size_t id = 0; id < all->templates; id++)
        widen(&all->template_ranges[id], run->gap[index * all->templates + id]);
    all->valid_rows++;
}

/* A pair that a row does not list is at max_gap. */
static void sample_row(void *context, const cmg_stored_rows *run, size_t index) {
    curves *all = context;
    gap_range *point = all->values + (run->first + (int64_t)index - all->first) / all->step;
    float gaps[MOST_PAIRS + NEAR_PAIRS];
    for (int i = 0; i < all->pair_count; i++)
        gaps[i] = (float)all->header->max_gap;
    for (int64_t i = run->near_offset[index]; i < run->near_offset[index + 1]; i++)
        if (all->pairs[run->near_pair[i]].series >= 0)
            gaps[all->pairs[run->near_pair[i]].series] = run->near_gap[i];
    for (int i = 0; i < all->chosen_count; i++)
        widen(point + (size_t)i * all->points,
              i < all->pair_count ? gaps[i]
                                  : run->gap[index * all->templates + (size_t)all->chosen[i]]);
}

static bool changes(const curves *all, const pair_course *pair) {
    return pair->rows_on > 0 && pair->settled_on < all->settled_rows;
}

/* Best is to end otherwise than at the start, then to change for long, and then to move. */
static double touch_interest(const void *context, int64_t id) {
    const curves *all = context;
    const pair_course *pair = &all->pairs[id];
    if (pair->rows_on == 0 || !all->view->kept_pair[id])
        return 0;
    if (!changes(all, pair))
        return 1 + tanh(pair->range.high - pair->range.low);
    double share = (double)pair->settled_on / (double)all->settled_rows;
    bool lasts = share > 0 && (pair->first_on == 0) != (pair->last_on == all->settled_rows - 1);
    return 3 + lasts + fmin(share, 1 - share);
}

static double near_interest(const void *context, int64_t id) {
    const curves *all = context;
    const pair_course *pair = &all->pairs[id];
    if (pair->rows_on > 0 || pair->rows_near == 0 || !all->view->kept_pair[id])
        return 0;
    bool moves = pair->rows_near < all->valid_rows || pair->range.high > 1.1 * pair->range.low;
    return moves + 1 / (2 + (double)pair->range.low);
}

static double template_interest(const void *context, int64_t id) {
    const curves *all = context;
    const pair_course *pair = &all->pairs[all->header->template_pair[id]];
    gap_range range = all->template_ranges[id];
    double on = all->view->thresholds.on;
    return pair->series >= 0 && pair->templates > 1 && range.low < on ? 1 + (range.high >= on) : 0;
}

static void choose_series(curves *all) {
    int64_t pairs = (int64_t)all->header->pair.count;
    for (int64_t id = 0; id < pairs; id++)
        all->touching += touch_interest(all, id) > 0;
    int count = cmg_pick_best(pairs, touch_interest, all, MOST_PAIRS, all->chosen);
    count += cmg_pick_best(pairs, near_interest, all, NEAR_PAIRS, all->chosen + count);
    for (int i = 0; i < count; i++)
        all->pairs[all->chosen[i]].series = i;
    all->pair_count = count;
    all->chosen_count = count + cmg_pick_best((int64_t)all->templates, template_interest, all,
                                              MOST_TEMPLATES, all->chosen + count);
}

/* 2^18 steps of 0.012% from -44 m to 44 m; 0 is NaN. Rounding never takes a gap across epsilon_on.
 */
static int32_t code_of(const curves *all, gap_range range, bool high) {
    enum { ZERO = 1 << 17, STEPS = 1 << 13 };
    double gap = high ? range.high : range.low, on = all->view->thresholds.on;
    if (isnan(gap))
        return 0;
    double code = round(ZERO + STEPS * asinh(gap / 1e-5));
    double edge = ceil(ZERO + STEPS * asinh(on / 1e-5));
    code = gap < on ? fmin(code, edge - 1) : fmax(code, edge);
    return (int32_t)fmin(fmax(code, 1), 2 * ZERO - 1);
}

/* Three letters for a point's code. A dot and two letters stand for so many points at which a
 * template has its pair's `least` gap, and a star and two for so many like the one before.
 * decodeGaps in page/curves.js undoes it. */
static json_t *json_points(const curves *all, const gap_range *values, const gap_range *least,
                           bool high) {
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    _Static_assert(MOST_POINTS < 64 * 64, "two letters count any run");
    int32_t codes[MOST_POINTS];
    for (size_t i = 0; i < all->points; i++)
        codes[i] = code_of(all, values[i], high);
    char text[3 * MOST_POINTS];
    size_t size = 0;
    for (size_t i = 0; i < all->points;) {
        size_t most = all->points - i, shared = 0, repeated = 0;
        while (least && shared < most && codes[i + shared] == code_of(all, least[i + shared], high))
            shared++;
        while (i > 0 && repeated < most && codes[i + repeated] == codes[i - 1])
            repeated++;
        size_t run = shared > repeated ? shared : repeated, value = run ? run : (size_t)codes[i];
        text[size++] = (char)(run == 0 ? letters[value >> 12] : run == shared ? '.' : '*');
        text[size++] = letters[value >> 6 & 63];
        text[size++] = letters[value & 63];
        i += run ? run : 1;
    }
    return json_stringn(text, size);
}

/* Adds a series' points to its item. */
static json_t *json_series(const curves *all, json_t *item, int series, const gap_range *least) {
    const gap_range *values = all->values + (size_t)series * all->points;
    if (json_object_set_new(item, "low", json_points(all, values, least, false)) == 0 &&
        (all->step == 1 ||
         json_object_set_new(item, "high", json_points(all, values, least, true)) == 0))
        return item;
    json_decref(item);
    return NULL;
}

static json_t *json_pair(const curves *all, int series) {
    const cmg_label_header *header = all->header;
    int64_t id = all->chosen[series];
    json_t *templates = json_array();
    for (int i = all->pair_count; i < all->chosen_count; i++) {
        if (header->template_pair[all->chosen[i]] != id)
            continue;
        char *const *sides = header->template_feature.items + 2 * all->chosen[i];
        json_t *item = json_pack("{so s[oo]}", "name",
                                 cmg_json_text(header->template_name.items[all->chosen[i]]),
                                 "features", cmg_json_text(sides[0]), cmg_json_text(sides[1]));
        cmg_json_push(&templates,
                      json_series(all, item, i, all->values + (size_t)series * all->points));
    }
    json_t *item = json_pack("{so sb sb so}", "name", cmg_json_text(header->pair.items[id]),
                             "changes", changes(all, &all->pairs[id]), "touches",
                             all->pairs[id].rows_on > 0, "templates", templates);
    return json_series(all, item, series, NULL);
}

static bool visit_rows(curves *all, cmg_row_visitor *visit, cmg_error *error) {
    uint32_t wanted = CMG_WANT(CMG_NEAR_PAIR) | CMG_WANT(CMG_NEAR_GAP) |
                      (all->templates > 0 ? CMG_WANT(CMG_GAP) : 0);
    return cmg_visit_rows(all->view->file, wanted, all->first, all->stop, visit, all, error);
}

static bool read_curves(curves *all, cmg_error *error) {
    size_t pairs = all->header->pair.count;
    all->pairs = cmg_allocate(pairs, sizeof *all->pairs, error);
    all->template_ranges = cmg_allocate(all->templates, sizeof *all->template_ranges, error);
    if (!all->pairs || !all->template_ranges)
        return false;
    for (size_t id = 0; id < pairs; id++)
        all->pairs[id] = (pair_course){NO_GAPS, .series = -1};
    for (size_t id = 0; id < all->templates; id++) {
        all->template_ranges[id] = NO_GAPS;
        all->pairs[all->header->template_pair[id]].templates++;
    }
    if (!visit_rows(all, measure_row, error))
        return false;
    choose_series(all);
    size_t count = (size_t)all->chosen_count * all->points;
    all->values = cmg_allocate(count, sizeof *all->values, error);
    for (size_t i = 0; all->values && i < count; i++)
        all->values[i] = NO_GAPS;
    return all->values && visit_rows(all, sample_row, error);
}

static bool add_episode(cmg_page *page, int64_t episode, int64_t stop, cmg_error *error) {
    const cmg_label_header *header = page->view->header;
    curves all = {page->view, header, header->episode_offset[episode], .stop = stop};
    all.settled = cmg_episode_origin(header, episode) + cmg_settling_rows(header, episode);
    all.step = (stop - all.first + MOST_POINTS - 1) / MOST_POINTS;
    all.points = (size_t)((stop - all.first + all.step - 1) / all.step);
    if (page->view->options.level == CMG_LEVEL_BAND && header->has[CMG_GAP])
        all.templates = header->template_name.count;
    bool ok = read_curves(&all, error);
    if (ok) {
        json_t *pairs = json_array();
        for (int i = 0; i < all.pair_count; i++)
            cmg_json_push(&pairs, json_pair(&all, i));
        int left_out = all.touching > MOST_PAIRS ? all.touching - MOST_PAIRS : 0;
        ok = cmg_page_add(page,
                          json_pack("{sI sI si so}", "episode", (json_int_t)episode, "step",
                                    (json_int_t)all.step, "leftOut", left_out, "pairs", pairs),
                          error);
    }
    free(all.pairs);
    free(all.template_ranges);
    free(all.values);
    return ok;
}

bool cmg_page_add_curves(cmg_page *page, cmg_error *error) {
    bool has_gaps = cmg_label_file_gives(page->view->file, CMG_NEAR_GAP);
    cmg_page_open_list(page, "curves", CMG_CURVE_BYTES);
    for (int i = 0; has_gaps && i < page->episode_count && !page->full; i++) {
        int64_t episode = page->episodes[i];
        if (page->view->header->episode_offset[episode] < page->stops[i] &&
            !add_episode(page, episode, page->stops[i], error))
            return false;
    }
    cmg_page_close_list(page);
    return true;
}
