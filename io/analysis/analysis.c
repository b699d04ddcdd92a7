#include "io/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    cmg_view *view;
    int32_t *standing_of;
    int64_t episode;
    uint64_t *common; /* to its segments so far */
} standing_search;

static bool close_episode(standing_search *search, cmg_error *error) {
    if (search->episode < 0)
        return true;
    int32_t id = cmg_formations_add(&search->view->standing, search->common, 1, error);
    search->standing_of[search->episode] = id;
    return id >= 0;
}

static bool intersect_segment(void *context, const cmg_segment *segment, cmg_error *error) {
    standing_search *search = context;
    if (segment->stop.row <= cmg_settling_rows(search->view->header, segment->episode))
        return true;
    if (segment->episode != search->episode) {
        if (!close_episode(search, error))
            return false;
        search->episode = segment->episode;
        memset(search->common, 0xff, search->view->words * sizeof *search->common);
    }
    for (size_t word = 0; word < search->view->words; word++)
        search->common[word] &= segment->key[word];
    return true;
}

static bool find_standing(cmg_view *view, cmg_error *error) {
    size_t episodes = view->header->episode_count;
    standing_search search = {
        .view = view,
        .standing_of = cmg_allocate(episodes, sizeof(int32_t), error),
        .episode = -1,
        .common = cmg_allocate(view->words, sizeof(uint64_t), error),
    };
    for (size_t i = 0; search.standing_of && i < episodes; i++)
        search.standing_of[i] = -1;
    bool ok =
        search.standing_of && search.common &&
        cmg_formations_init(&view->standing, view->members->count, error) &&
        cmg_scan_episodes(view, (cmg_segment_sink){intersect_segment, &search}, NULL, error) &&
        close_episode(&search, error);
    view->standing_of = search.standing_of;
    free(search.common);
    return ok;
}

/* Passes each segment on, and its body pairs to a second tally. */
typedef struct {
    cmg_analysis *analysis;
    cmg_segmenter pairs;
    cmg_moment stop; /* of the last segment */
    uint64_t *keys;  /* the pairs of each formation, in the order of their arrival */
    size_t key_count, key_capacity;
} pair_counter;

static bool add_pair_key(pair_counter *counter, const uint64_t *members, cmg_error *error) {
    const cmg_view *view = &counter->analysis->view;
    size_t words = counter->pairs.words;
    if (!cmg_reserve(&counter->keys, &counter->key_capacity, counter->key_count + 1,
                     words * sizeof(uint64_t), error))
        return false;
    uint64_t *key = memset(counter->keys + counter->key_count++ * words, 0, words * sizeof *key);
    CMG_FOR_MEMBERS(member, members, view->members->count) {
        cmg_add_member(key, (size_t)cmg_pair_of_member(view, member));
    }
    return true;
}

static bool count_with_pairs(void *context, const cmg_segment *segment, cmg_error *error) {
    pair_counter *counter = context;
    cmg_tally *tally = &counter->analysis->tally;
    if (!cmg_tally_sink(tally).take(tally, segment, error) ||
        (!segment->follows && !cmg_segmenter_break(&counter->pairs, counter->stop, error)))
        return false;
    size_t id = (size_t)tally->previous;
    counter->stop = segment->stop;
    return (id < counter->key_count || add_pair_key(counter, segment->key, error)) &&
           cmg_segmenter_feed(&counter->pairs, segment->episode, segment->start,
                              segment->stop.row - segment->start.row,
                              counter->keys + id * counter->pairs.words, error);
}

static bool count_rows_and_pairs(cmg_analysis *analysis, cmg_error *error) {
    cmg_tally *tally = &analysis->of_pairs;
    pair_counter counter = {.analysis = analysis};
    bool ok =
        cmg_tally_init(tally, analysis->view.header->pair.count, error) &&
        cmg_segmenter_init(&counter.pairs, tally->keys.words, 1, cmg_tally_sink(tally), error) &&
        cmg_scan_episodes(&analysis->view, (cmg_segment_sink){count_with_pairs, &counter},
                          analysis->episodes, error) &&
        cmg_segmenter_break(&counter.pairs, counter.stop, error) && cmg_tally_finish(tally, error);
    cmg_segmenter_free(&counter.pairs);
    free(counter.keys);
    return ok;
}

static bool count_rows(cmg_analysis *analysis, cmg_error *error) {
    bool ok = analysis->has_pairs
                  ? count_rows_and_pairs(analysis, error)
                  : cmg_scan_episodes(&analysis->view, cmg_tally_sink(&analysis->tally),
                                      analysis->episodes, error);
    for (size_t i = 0; i < analysis->view.header->episode_count; i++) {
        analysis->invalid_rows += analysis->episodes[i].invalid_rows;
        analysis->deep_rows += analysis->episodes[i].deep_rows;
    }
    return ok && cmg_tally_finish(&analysis->tally, error);
}

bool cmg_analyze(const cmg_label_file *file, const cmg_view_options *options, bool for_reader,
                 cmg_analysis *analysis, cmg_error *error) {
    cmg_view_options settled = cmg_settle_view_options(*options, &file->header, for_reader);
    *analysis = (cmg_analysis){.has_pairs = for_reader && settled.level == CMG_LEVEL_BAND};
    cmg_view *view = &analysis->view;
    if (!cmg_view_init(view, file, &settled, error) ||
        !cmg_tally_init(&analysis->tally, view->members->count, error))
        return false;
    analysis->episodes =
        cmg_allocate(file->header.episode_count, sizeof *analysis->episodes, error);
    return analysis->episodes &&
           (settled.standing == CMG_STANDING_KEEP || find_standing(view, error)) &&
           count_rows(analysis, error);
}

void cmg_analysis_free(cmg_analysis *analysis) {
    cmg_view_free(&analysis->view);
    cmg_tally_free(&analysis->tally);
    cmg_tally_free(&analysis->of_pairs);
    free(analysis->episodes);
    *analysis = (cmg_analysis){0};
}

bool cmg_segment_formation(const cmg_analysis *analysis, const cmg_segment *segment,
                           int32_t *formation, cmg_error *error) {
    *formation = cmg_tally_find(&analysis->tally, segment->key);
    return *formation >= 0 ||
           cmg_fail_system(error, "%s changed while it was read; run the command again",
                           analysis->view.file->path);
}

typedef struct {
    const cmg_analysis *analysis;
    int64_t row; /* within its episode */
    int32_t formation;
} row_search;

static bool note_if_holds_row(void *context, const cmg_segment *segment, cmg_error *error) {
    row_search *search = context;
    return search->row < segment->start.row || search->row >= segment->stop.row ||
           cmg_segment_formation(search->analysis, segment, &search->formation, error);
}

bool cmg_row_formation(const cmg_analysis *analysis, int64_t row, int32_t *formation,
                       cmg_error *error) {
    const cmg_label_header *header = analysis->view.header;
    int64_t episode = cmg_episode_at(header, row);
    row_search search = {analysis, cmg_row_in_episode(header, episode, row), -1};
    bool ok = !analysis->view.kept_episode[episode] ||
              cmg_scan_rows(&analysis->view, header->episode_offset[episode],
                            header->episode_offset[episode + 1],
                            (cmg_segment_sink){note_if_holds_row, &search}, error);
    *formation = search.formation;
    return ok;
}
