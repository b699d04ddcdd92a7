#include "io/analysis/standouts.h"

#include <stdlib.h>

enum { CANDIDATES = 256 };

/* Rare is one episode in twenty, or a single one of at least three. */
static int64_t most_episodes(const cmg_analysis *analysis) {
    int64_t episodes = analysis->view.episode_count;
    return episodes >= 20 ? episodes / 20 : episodes >= 3;
}

static bool starts_at(const cmg_occurrence *where, cmg_row_place place) {
    for (int i = 0; i < cmg_place_count(where); i++)
        if (where->places[i].episode == place.episode && where->places[i].row == place.row)
            return true;
    return false;
}

/* What is rare among body pairs is at least as rare among templates, so its places are kept. */
static void number_formations(const cmg_tally *tally, cmg_standout *standout) {
    standout->from = standout->to = -1;
    if (standout->kind == CMG_RARE_FORMATION) {
        for (int32_t id = 0; id < tally->formation_count; id++)
            if (starts_at(&tally->formations[id].where, standout->place))
                standout->to = id;
        return;
    }
    for (int32_t id = 0; id < tally->transition_count; id++) {
        if (starts_at(&tally->transitions[id].where, standout->place)) {
            standout->from = tally->transitions[id].from;
            standout->to = tally->transitions[id].to;
        }
    }
}

/* Adds it for each of its first episodes that is not yet listed. */
static void add_rare(const cmg_analysis *analysis, cmg_standout rare, const cmg_occurrence *where,
                     cmg_standouts *standouts) {
    rare.names = analysis->has_pairs ? &analysis->view.header->pair : analysis->view.members;
    rare.episodes = where->episodes;
    for (int i = 0; i < cmg_place_count(where); i++) {
        int of_its_kind = 0;
        bool listed = false;
        for (int j = 0; j < standouts->count; j++) {
            of_its_kind += standouts->items[j].kind == rare.kind;
            listed |= standouts->items[j].place.episode == where->places[i].episode;
        }
        if (listed || of_its_kind == CMG_STANDOUTS_OF_A_KIND)
            continue;
        rare.place = where->places[i];
        number_formations(&analysis->tally, &rare);
        standouts->items[standouts->count++] = rare;
    }
}

static void find_rare(const cmg_analysis *analysis, cmg_standouts *standouts) {
    const cmg_tally *tally = analysis->has_pairs ? &analysis->of_pairs : &analysis->tally;
    int64_t rarest[CANDIDATES];
    int count = cmg_rarest_formations(tally, most_episodes(analysis), CANDIDATES, rarest);
    for (int i = 0; i < count; i++) {
        const cmg_formation_tally *formation = &tally->formations[rarest[i]];
        cmg_standout rare = {CMG_RARE_FORMATION, .count = formation->rows, .after = formation->key};
        add_rare(analysis, rare, &formation->where, standouts);
    }
    count = cmg_rarest_transitions(tally, most_episodes(analysis), CANDIDATES, rarest);
    for (int i = 0; i < count; i++) {
        const cmg_transition *transition = &tally->transitions[rarest[i]];
        cmg_standout rare = {CMG_RARE_TRANSITION, .count = transition->count,
                             .before = tally->formations[transition->from].key,
                             .after = tally->formations[transition->to].key};
        add_rare(analysis, rare, &transition->where, standouts);
    }
}

typedef struct {
    const cmg_analysis *analysis;
    bool *shown; /* [pairs] */
    float limit; /* a gap below it is deep */
    cmg_standout found;
} depth_search;

static void measure_depth(void *context, const cmg_stored_rows *run, size_t index) {
    depth_search *search = context;
    const cmg_label_header *header = search->analysis->view.header;
    cmg_standout *found = &search->found;
    bool is_deep = false;
    for (int64_t i = run->near_offset[index]; i < run->near_offset[index + 1]; i++) {
        if (!(run->near_gap[i] < search->limit) || !search->shown[run->near_pair[i]])
            continue;
        is_deep = true;
        if (-run->near_gap[i] > found->depth) {
            found->depth = -run->near_gap[i];
            found->pair = header->pair.items[run->near_pair[i]];
        }
    }
    if (is_deep && found->count++ == 0)
        found->place.row =
            cmg_row_in_episode(header, found->place.episode, run->first + (int64_t)index);
}

/* Without gaps, only the status tells of deep rows, and it names no pair. */
static bool measure_episode(depth_search *search, int64_t episode, cmg_error *error) {
    const cmg_view *view = &search->analysis->view;
    const cmg_episode_tally *tally = &search->analysis->episodes[episode];
    search->found =
        (cmg_standout){CMG_DEEP_OVERLAP, {episode, tally->first_deep_row}, .from = -1, .to = -1};
    if (!cmg_label_file_gives(view->file, CMG_NEAR_GAP)) {
        search->found.count = tally->deep_rows;
        return true;
    }
    cmg_shown_pairs(view, episode, search->shown);
    return cmg_visit_rows(view->file, CMG_WANT(CMG_NEAR_PAIR) | CMG_WANT(CMG_NEAR_GAP),
                          cmg_episode_origin(view->header, episode) + tally->first_deep_row,
                          view->header->episode_offset[episode + 1], measure_depth, search, error);
}

static double deep_rows(const void *rows, int64_t episode) {
    return (double)((const int64_t *)rows)[episode];
}

static bool find_deep(const cmg_analysis *analysis, cmg_standouts *standouts, cmg_error *error) {
    const cmg_view *view = &analysis->view;
    int64_t episodes = (int64_t)view->header->episode_count, deepest[CMG_STANDOUTS_OF_A_KIND];
    depth_search search = {analysis, cmg_allocate(view->header->pair.count, sizeof(bool), error),
                           .limit = cmg_round_up(-cmg_too_deep(view->thresholds.pen))};
    int64_t *rows = cmg_allocate((size_t)episodes, sizeof *rows, error);
    bool ok = search.shown && rows;
    for (int64_t i = 0; ok && i < episodes; i++) {
        rows[i] = analysis->episodes[i].deep_rows;
        if (rows[i] > 0 && cmg_view_hides_members(view)) {
            ok = measure_episode(&search, i, error);
            rows[i] = search.found.count;
        }
    }
    int count = ok ? cmg_pick_best(episodes, deep_rows, rows, CMG_STANDOUTS_OF_A_KIND, deepest) : 0;
    for (int i = 0; ok && i < count; i++) {
        ok = measure_episode(&search, deepest[i], error);
        standouts->items[standouts->count++] = search.found;
    }
    free(search.shown);
    free(rows);
    return ok;
}

bool cmg_find_standouts(const cmg_analysis *analysis, cmg_standouts *standouts, cmg_error *error) {
    standouts->count = 0;
    find_rare(analysis, standouts);
    return find_deep(analysis, standouts, error);
}
