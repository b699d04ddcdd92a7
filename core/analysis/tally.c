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
        where->places[where->episodes] = (cmg_row_place){segment->episode, segment->start.row};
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
        formation->longest = (cmg_row_place){segment->episode, segment->start.row};
    }
    if (note_place(&formation->where, segment))
        formation->first_row_sum += (double)segment->start.row;
}

/* These two give an index, adding an entry if need be, or -1 on failure. */
static int32_t formation_of(cmg_tally *tally, const uint64_t *key, cmg_error *error) {
    int32_t id = cmg_formations_add(&tally->keys, key, 0, error);
    if (id != tally->formation_count)
        return id;
    if (!cmg_reserve(&tally->formations, &tally->formation_capacity, (size_t)id + 1,
                     sizeof *tally->formations, error))
        return -1;
    tally->formations[id] = (cmg_formation_tally){.last_exit = -1};
    return tally->formation_count++;
}

static int32_t transition_of(cmg_tally *tally, int32_t from, int32_t to, cmg_error *error) {
    uint64_t ends = (uint64_t)from << 32 | (uint64_t)to;
    int32_t id = cmg_formations_add(&tally->edges, &ends, 0, error);
    if (id != tally->transition_count)
        return id;
    if (!cmg_reserve(&tally->transitions, &tally->transition_capacity, (size_t)id + 1,
                     sizeof *tally->transitions, error))
        return -1;
    tally->transitions[id] = (cmg_transition){.from = from, .to = to};
    return tally->transition_count++;
}

static bool leads_to(const cmg_tally *tally, int32_t transition, const uint64_t *key) {
    const uint64_t *end = cmg_formation_key(&tally->keys, tally->transitions[transition].to);
    for (size_t word = 0; word < tally->keys.words; word++)
        if (end[word] != key[word])
            return false;
    return true;
}

/* Gives the formation that it leads to. Episodes repeat one another, so trying the way that was
 * taken last time spares most look-ups. */
static int32_t count_transition(cmg_tally *tally, const cmg_segment *segment, cmg_error *error) {
    int32_t id = tally->formations[tally->previous].last_exit;
    if (id < 0 || !leads_to(tally, id, segment->key)) {
        int32_t to = formation_of(tally, segment->key, error);
        id = to < 0 ? -1 : transition_of(tally, tally->previous, to, error);
        if (id < 0)
            return -1;
        tally->formations[tally->previous].last_exit = id;
    }
    tally->transitions[id].count++;
    note_place(&tally->transitions[id].where, segment);
    return tally->transitions[id].to;
}

static bool count_segment(void *context, const cmg_segment *segment, cmg_error *error) {
    cmg_tally *tally = context;
    int32_t id = segment->follows ? count_transition(tally, segment, error)
                                  : formation_of(tally, segment->key, error);
    if (id < 0)
        return false;
    count_dwell(&tally->formations[id], segment);
    bool starts = tally->segments == 0 || segment->episode != tally->episode;
    tally->formations[id].starts += starts;
    /* It is the episode's ending until another follows. */
    tally->formations[id].ends++;
    tally->formations[tally->previous].ends -= !starts;
    tally->previous = id;
    tally->episode = segment->episode;
    tally->rows += segment->stop.row - segment->start.row;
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

typedef struct {
    const cmg_tally *tally;
    int64_t most_episodes;
} rarity_limit;

static double transition_rarity(const void *context, int64_t item) {
    const rarity_limit *limit = context;
    const cmg_transition *transition = &limit->tally->transitions[item];
    const cmg_formation_tally *formations = limit->tally->formations;
    bool counts = transition->where.episodes <= limit->most_episodes &&
                  formations[transition->from].where.episodes > limit->most_episodes &&
                  formations[transition->to].where.episodes > limit->most_episodes;
    return counts ? 1 / (double)transition->where.episodes : 0;
}

int cmg_rarest_transitions(const cmg_tally *tally, int64_t most_episodes, int limit,
                           int64_t *best) {
    return cmg_pick_best(tally->transition_count, transition_rarity,
                         &(rarity_limit){tally, most_episodes}, limit, best);
}
