/* An episode's gap curves: the least gap of the pairs that matter most in it and, at the band
 * level, the gaps of those pairs' templates that come on. */
#include <math.h>
#include <stdlib.h>

#include "io/analysis/scan.h"
#include "io/report/page.h"

enum { MOST_PAIRS = 8, MOST_TEMPLATES = 24, MOST_POINTS = 1500 };

/* NaN until it has had a value. */
typedef struct {
    float low, high;
} gap_range;

/* A series is a template or, from the number of templates on, a pair. */
typedef struct {
    const cmg_analysis *analysis;
    int64_t first, stop, step; /* rows of the file, and the rows to a point */
    size_t templates, pairs, points;
    gap_range *ranges; /* for each series, over all the rows */
    int64_t chosen[MOST_PAIRS + MOST_TEMPLATES];
    int chosen_count;
    gap_range values[MOST_PAIRS + MOST_TEMPLATES][MOST_POINTS];
} curves;

static void widen(gap_range *range, float gap) {
    if (gap < range->low || isnan(range->low))
        range->low = gap;
    if (gap > range->high || isnan(range->high))
        range->high = gap;
}

static void clear(gap_range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++)
        ranges[i] = (gap_range){NAN, NAN};
}

typedef void row_visitor(curves *all, int64_t row, const float *gaps, const float *least);

static void least_gaps(const curves *all, const float *gaps, float *least) {
    const int32_t *pair_of = all->analysis->file->header.template_pair;
    for (size_t pair = 0; pair < all->pairs; pair++)
        least[pair] = NAN;
    for (size_t i = 0; i < all->templates; i++)
        if (gaps[i] < least[pair_of[i]] || isnan(least[pair_of[i]]))
            least[pair_of[i]] = gaps[i];
}

static bool visit_rows(curves *all, row_visitor *visit, cmg_error *error) {
    int64_t block = CMG_SCAN_BYTES / (int64_t)(sizeof(float) * all->templates + 1) + 1;
    float *gaps = cmg_allocate((size_t)block * all->templates, sizeof *gaps, error);
    float *least = cmg_allocate(all->pairs, sizeof *least, error);
    bool ok = gaps && least;
    for (int64_t first = all->first; ok && first < all->stop; first += block) {
        size_t rows = (size_t)(all->stop - first < block ? all->stop - first : block);
        ok = cmg_label_file_read(all->analysis->file, CMG_GAP, first, rows, gaps, error);
        for (size_t i = 0; ok && i < rows; i++) {
            least_gaps(all, gaps + i * all->templates, least);
            visit(all, first + (int64_t)i, gaps + i * all->templates, least);
        }
    }
    free(gaps);
    free(least);
    return ok;
}

static void measure_row(curves *all, int64_t row, const float *gaps, const float *least) {
    (void)row;
    for (size_t i = 0; i < all->templates; i++)
        widen(&all->ranges[i], gaps[i]);
    for (size_t pair = 0; pair < all->pairs; pair++)
        widen(&all->ranges[all->templates + pair], least[pair]);
}

static void sample_row(curves *all, int64_t row, const float *gaps, const float *least) {
    int64_t point = (row - all->first) / all->step;
    for (int i = 0; i < all->chosen_count; i++) {
        size_t series = (size_t)all->chosen[i];
        widen(&all->values[i][point],
              series < all->templates ? gaps[series] : least[series - all->templates]);
    }
}

/* Best is to come on and go off, then to stay on, then to come near while moving. */
static double interest(const curves *all, gap_range range) {
    double on = all->analysis->thresholds.on;
    if (range.low < on)
        return range.high >= on ? 3 : 2;
    return range.low < 10 * on && range.high > range.low + on ? on / range.low : 0;
}

static double pair_interest(const void *context, int64_t pair) {
    const curves *all = context;
    return interest(all, all->ranges[all->templates + (size_t)pair]);
}

static double pair_nearness(const void *context, int64_t pair) {
    const curves *all = context;
    float low = all->ranges[all->templates + (size_t)pair].low;
    return low > 0 ? 1 / low : 0;
}

/* Among the chosen series, or -1. */
static int place_of_pair(const curves *all, size_t pair) {
    for (int i = 0; i < all->chosen_count; i++)
        if ((size_t)all->chosen[i] == all->templates + pair)
            return i;
    return -1;
}

static double template_interest(const void *context, int64_t id) {
    const curves *all = context;
    const int32_t *pair_of = all->analysis->file->header.template_pair;
    bool alone = (id == 0 || pair_of[id - 1] != pair_of[id]) &&
                 ((size_t)id + 1 == all->templates || pair_of[id + 1] != pair_of[id]);
    double value = interest(all, all->ranges[id]);
    return !alone && value >= 2 && place_of_pair(all, (size_t)pair_of[id]) >= 0 ? value : 0;
}

static void choose_series(curves *all) {
    int count = cmg_pick_best((int64_t)all->pairs, pair_interest, all, MOST_PAIRS, all->chosen);
    if (count == 0)
        count = cmg_pick_best((int64_t)all->pairs, pair_nearness, all, 3, all->chosen);
    for (int i = 0; i < count; i++)
        all->chosen[i] += (int64_t)all->templates;
    all->chosen_count = count;
    if (all->analysis->level == CMG_LEVEL_BAND)
        count += cmg_pick_best((int64_t)all->templates, template_interest, all, MOST_TEMPLATES,
                               all->chosen + count);
    all->chosen_count = count;
}

/* 4,096 steps of 0.8% from -44 m to 44 m; 0 is NaN. */
static long code_of(gap_range range, bool high) {
    double gap = high ? range.high : range.low;
    return isnan(gap) ? 0 : lround(fmin(fmax(2048 + 128 * asinh(gap / 1e-5), 1), 4095));
}

/* Two letters for a point's code, or a dot and one letter for so many points at which a template
 * has its pair's `least` gap. decodeGaps in page/curves.js undoes it. */
static json_t *json_points(const gap_range *values, const gap_range *least, size_t count,
                           bool high) {
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[2 * MOST_POINTS];
    size_t size = 0;
    for (size_t i = 0; i < count;) {
        size_t same = 0;
        while (least && same < 63 && i + same < count &&
               code_of(values[i + same], high) == code_of(least[i + same], high))
            same++;
        long code = code_of(values[i], high);
        text[size++] = same ? '.' : letters[code / 64];
        text[size++] = letters[same ? (long)same : code % 64];
        i += same ? same : 1;
    }
    return json_stringn(text, size);
}

static json_t *json_series(const curves *all, int index) {
    const cmg_label_header *header = &all->analysis->file->header;
    size_t series = (size_t)all->chosen[index];
    bool is_pair = series >= all->templates;
    size_t pair = is_pair ? series - all->templates : (size_t)header->template_pair[series];
    const char *name = is_pair ? header->pair.items[pair] : header->template_name.items[series];
    const gap_range *values = all->values[index];
    const gap_range *least = is_pair ? NULL : all->values[place_of_pair(all, pair)];
    char *const *sides = header->template_feature.items + (is_pair ? 0 : 2 * series);
    json_t *features =
        is_pair ? json_null() : json_pack("[oo]", cmg_json_text(sides[0]), cmg_json_text(sides[1]));
    return json_pack("{so so sI so so}", "name", cmg_json_text(name), "features", features, "pair",
                     (json_int_t)pair, "low", json_points(values, least, all->points, false),
                     "high",
                     all->step > 1 ? json_points(values, least, all->points, true) : json_null());
}

static json_t *json_all(const curves *all, int64_t episode, cmg_error *error) {
    json_t *series = json_array();
    for (int i = 0; i < all->chosen_count; i++)
        cmg_json_push(&series, json_series(all, i));
    json_t *item =
        json_pack("{sI sI sI so}", "episode", (json_int_t)episode, "step", (json_int_t)all->step,
                  "pairs", (json_int_t)all->pairs, "series", series);
    if (!item)
        cmg_fail_memory(error);
    return item;
}

json_t *cmg_curves_json(const cmg_analysis *analysis, int64_t episode, int64_t first, int64_t stop,
                        cmg_error *error) {
    curves *all = cmg_allocate(1, sizeof *all, error);
    if (!all)
        return NULL;
    all->analysis = analysis;
    all->first = first;
    all->stop = stop;
    all->step = (stop - first + MOST_POINTS - 1) / MOST_POINTS;
    all->points = (size_t)((stop - first + all->step - 1) / all->step);
    all->templates = analysis->file->header.template_name.count;
    all->pairs = analysis->file->header.pair.count;
    all->ranges = cmg_allocate(all->templates + all->pairs, sizeof *all->ranges, error);
    if (all->ranges)
        clear(all->ranges, all->templates + all->pairs);
    json_t *item = NULL;
    if (all->ranges && visit_rows(all, measure_row, error)) {
        choose_series(all);
        for (int i = 0; i < all->chosen_count; i++)
            clear(all->values[i], all->points);
        item = visit_rows(all, sample_row, error) ? json_all(all, episode, error) : NULL;
    }
    free(all->ranges);
    free(all);
    return item;
}
