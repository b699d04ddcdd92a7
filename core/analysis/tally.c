#include "core/analysis/tally.h"

#include <math.h>
#include <stdlib.h>

bool cmg_tally_init(cmg_tally *tally, size_t members, cmg_error *error) {
    *tally = (cmg_tally){0};
    if (cmg_formations_init(&tally->keys, members, error) &&
        cmg_formations_init(&tally->edges, 64, error))
        return true;
    cmg_tally_free(tally);
    return false;
}

void cmg_tally_free(cmg_tally *tally) {
    cmg_formations_free(&tally->keys);
    cmg_formations_free(&tally->edges);
    free(tally->formations);
    free(tally->transitions);
    free(tally->number);
    *tally = (cmg_tally){0};
}

/* True the first time in each episode. */
static bool note_place(cmg_occurrence *where, const cmg_segment *segment) {
    if (where->episodes > 0 && where->last_episode == segment->episode)
        return false;
    if (where->episodes < CMG_KEPT_PLACES)
        where->places[where->episodes] = (cmg_place){segment->episode, segment->start.row};
    where->episodes++;
    where->last_episode = segment->episode;
    return true;
}

static void count_dwell(cmg_formation_tally *formation, const cmg_segment *segment) {
    int64_t rows = segment->stop.row - segment->start.row;
    double seconds = segment->stop.time - segment->start.time;
    formation->rows += rows;
    formation->segments++;
    if (seconds >= 0 && isfinite(formation->seconds + seconds)) {
        formation->seconds += seconds;
        formation->timed_segments++;
    }
    if (rows > formation->longest_rows) {
        formation->longest_rows = rows;
        formation->longest = (cmg_place){segment->episode, segment->start.row};
    }
    if (note_place(&formation->where, segment))
        formation->first_row_sum += (double)segment->start.row;
}

static bool count_transition(cmg_tally *tally, int32_t to, const cmg_segment *segment,
                             cmg_error *error) {
    uint64_t ends = (uint64_t)tally->previous << 32 | (uint64_t)to;
    int32_t id = cmg_formations_add(&tally->edges, &ends, 1, error);
    if (id < 0)
        return false;
    if (id == tally->transition_count) {
        if (!cmg_reserve(&tally->transitions, &tally->transition_capacity, (size_t)id + 1,
                         sizeof *tally->transitions, error))
            return false;
        tally->transitions[tally->transition_count++] =
            (cmg_transition){.from = tally->previous, .to = to};
    }
    tally->transitions[id].count++;
    note_place(&tally->transitions[id].where, segment);
    return true;
}

static bool count_segment(void *context, const cmg_segment *segment, cmg_error *error) {
    cmg_tally *tally = context;
    int64_t rows = segment->stop.row - segment->start.row;
    int32_t id = cmg_formations_add(&tally->keys, segment->key, rows, error);
    if (id < 0)
        return false;
    if (id == tally->formation_count) {
        if (!cmg_reserve(&tally->formations, &tally->formation_capacity, (size_t)id + 1,
                         sizeof *tally->formations, error))
            return false;
        tally->formations[tally->formation_count++] = (cmg_formation_tally){0};
    }
    count_dwell(&tally->formations[id], segment);
    if (segment->follows && !count_transition(tally, id, segment, error))
        return false;
    tally->previous = id;
    tally->rows += rows;
    tally->segments++;
    return true;
}

cmg_segment_sink cmg_tally_sink(cmg_tally *tally) {
    return (cmg_segment_sink){count_segment, tally};
}

static int compare_transitions(const void *left, const void *right) {
    const cmg_transition *a = left, *b = right;
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static void renumber_transitions(cmg_tally *tally) {
    for (int32_t i = 0; i < tally->transition_count; i++) {
        tally->transitions[i].from = tally->number[tally->transitions[i].from];
        tally->transitions[i].to = tally->number[tally->transitions[i].to];
    }
    if (tally->transition_count > 0)
        qsort(tally->transitions, (size_t)tally->transition_count, sizeof *tally->transitions,
              compare_transitions);
}

bool cmg_tally_finish(cmg_tally *tally, cmg_error *error) {
    size_t count = (size_t)tally->formation_count;
    int32_t *order = cmg_formations_order(&tally->keys, error);
    cmg_formation_tally *sorted = cmg_allocate(count, sizeof *sorted, error);
    tally->number = cmg_allocate(count, sizeof *tally->number, error);
    if (!order || !sorted || !tally->number) {
        free(order);
        free(sorted);
        return false;
    }
    for (int32_t number = 0; number < tally->formation_count; number++) {
        sorted[number] = tally->formations[order[number]];
        sorted[number].key = cmg_formation_key(&tally->keys, order[number]);
        tally->number[order[number]] = number;
    }
    free(order);
    free(tally->formations);
    tally->formations = sorted;
    renumber_transitions(tally);
    return true;
}

int32_t cmg_tally_find(const cmg_tally *tally, const uint64_t *key) {
    int32_t id = cmg_formations_find(&tally->keys, key);
    return id < 0 ? -1 : tally->number[id];
}

int cmg_pick_best(int64_t count, double (*score)(const void *context, int64_t item),
                  const void *context, int limit, int64_t *best) {
    int kept = 0;
    for (int64_t item = 0; limit > 0 && item < count; item++) {
        double value = score(context, item);
        if (value <= (kept < limit ? 0 : score(context, best[kept - 1])))
            continue;
        int at = kept < limit ? kept++ : kept - 1;
        for (; at > 0 && score(context, best[at - 1]) < value; at--)
            best[at] = best[at - 1];
        best[at] = item;
    }
    return kept;
}

static double formation_rows(const void *formations, int64_t item) {
    return (double)((const cmg_formation_tally *)formations)[item].rows;
}

int cmg_commonest_formations(const cmg_tally *tally, int limit, int64_t *best) {
    return cmg_pick_best(tally->formation_count, formation_rows, tally->formations, limit, best);
}

static double transition_count(const void *transitions, int64_t item) {
    return (double)((const cmg_transition *)transitions)[item].count;
}

int cmg_commonest_transitions(const cmg_tally *tally, int limit, int64_t *best) {
    return cmg_pick_best(tally->transition_count, transition_count, tally->transitions, limit,
                         best);
}

/* Of two that are equally rare, the one that lasts is less likely to be mere flicker. */
static double formation_rarity(const void *formations, int64_t item) {
    const cmg_formation_tally *formation = (const cmg_formation_tally *)formations + item;
    return 1 / ((double)formation->where.episodes + 1 / ((double)formation->rows + 1));
}

int cmg_rarest_formations(const cmg_tally *tally, int64_t most_episodes, int limit, int64_t *best) {
    int count =
        cmg_pick_best(tally->formation_count, formation_rarity, tally->formations, limit, best);
    while (count > 0 && tally->formations[best[count - 1]].where.episodes > most_episodes)
        count--;
    return count;
}
