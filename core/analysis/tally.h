/* What the segments add up to: formations, their dwell, and the transitions between them. */
#ifndef CMG_CORE_ANALYSIS_TALLY_H
#define CMG_CORE_ANALYSIS_TALLY_H

#include "core/analysis/segmenter.h"
#include "core/formation.h"

enum { CMG_KEPT_PLACES = 3 };

typedef struct {
    int64_t episode, row;
} cmg_row_place;

/* The episodes that something occurs in, with its first row in each of the first few. */
typedef struct {
    int64_t episodes, last_episode;
    cmg_row_place places[CMG_KEPT_PLACES];
} cmg_occurrence;

static inline int cmg_place_count(const cmg_occurrence *where) {
    return where->episodes < CMG_KEPT_PLACES ? (int)where->episodes : CMG_KEPT_PLACES;
}

typedef struct {
    const uint64_t *key;
    int64_t rows, segments;
    int64_t starts, ends;   /* the episodes whose first segment it is, and whose last */
    double seconds;         /* of the timed segments */
    int64_t timed_segments; /* those whose times are finite and do not run backwards */
    int64_t longest_rows;
    cmg_row_place longest; /* where its longest segment starts */
    double first_row_sum;  /* over its episodes: how late in them it tends to come */
    cmg_occurrence where;
    int32_t last_exit; /* while counting: the transition that left it last, or -1 */
} cmg_formation_tally;

/* NaN if no segment is timed. */
static inline double cmg_mean_seconds(const cmg_formation_tally *formation) {
    return formation->seconds / (double)formation->timed_segments;
}

typedef struct {
    int32_t from, to;
    int64_t count;
    cmg_occurrence where; /* rows are the first of `to` */
} cmg_transition;

/* Once it is finished, a formation's index is its number, and transitions are sorted by their ends.
 * Until then both stand in the order of their arrival. */
typedef struct {
    cmg_formation_tally *formations;
    cmg_transition *transitions;
    int32_t formation_count, transition_count;
    int64_t rows, segments;

    cmg_formations keys, edges; /* an edge's key is its two ends in one word */
    size_t formation_capacity, transition_capacity;
    int32_t previous; /* the formation of the latest segment, and its episode */
    int64_t episode;
    int32_t *number; /* from an id in `keys` */
} cmg_tally;

bool cmg_tally_init(cmg_tally *tally, size_t members, cmg_error *error);
void cmg_tally_free(cmg_tally *tally);

/* Takes segments in the order of their rows. */
cmg_segment_sink cmg_tally_sink(cmg_tally *tally);
bool cmg_tally_finish(cmg_tally *tally, cmg_error *error);

/* The rest need a finished tally. The number of the formation with these members, or -1. */
int32_t cmg_tally_find(const cmg_tally *tally, const uint64_t *key);

/* These fill `best` with at most `limit` indices, the best first, and return how many. */
int cmg_commonest_formations(const cmg_tally *tally, int limit, int64_t *best);
int cmg_commonest_transitions(const cmg_tally *tally, int limit, int64_t *best);
/* Those in the fewest episodes, and none in more than `most_episodes`. */
int cmg_rarest_formations(const cmg_tally *tally, int64_t most_episodes, int limit, int64_t *best);
/* The same, among those whose ends are not as rare. */
int cmg_rarest_transitions(const cmg_tally *tally, int64_t most_episodes, int limit, int64_t *best);

/* The same for any `count` items. One that scores 0 or less is left out; ties go to the first. */
int cmg_pick_best(int64_t count, double (*score)(const void *context, int64_t item),
                  const void *context, int limit, int64_t *best);

#endif
