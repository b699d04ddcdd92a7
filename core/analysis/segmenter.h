/* From runs of rows to segments, dropping the changes that do not hold for long enough. */
#ifndef CMG_CORE_ANALYSIS_SEGMENTER_H
#define CMG_CORE_ANALYSIS_SEGMENTER_H

#include "core/error.h"

typedef struct {
    int64_t row; /* within the episode */
    double time; /* seconds; NaN when unknown */
} cmg_moment;

typedef struct {
    const uint64_t *key; /* its members, as in core/formation.h */
    int64_t episode;
    cmg_moment start, stop; /* `stop` is exclusive */
    bool follows;           /* the segment before it ends where it starts: a transition */
} cmg_segment;

typedef struct {
    bool (*take)(void *context, const cmg_segment *segment, cmg_error *error);
    void *context;
} cmg_segment_sink;

/* Its memory depends on the members alone, not on min_rows. */
typedef struct {
    size_t words;
    int64_t min_rows;
    cmg_segment_sink sink;
    bool open;
    cmg_segment segment;     /* the open one */
    uint64_t *state, *input; /* the open segment's members, and the last run's */
    cmg_moment *changed;     /* for each bit of `input`, when it took its value */
} cmg_segmenter;

bool cmg_segmenter_init(cmg_segmenter *segmenter, size_t words, int64_t min_rows,
                        cmg_segment_sink sink, cmg_error *error);
void cmg_segmenter_free(cmg_segmenter *segmenter);

/* The next `rows` rows all have the members `key`. */
bool cmg_segmenter_feed(cmg_segmenter *segmenter, int64_t episode, cmg_moment start, int64_t rows,
                        const uint64_t *key, cmg_error *error);
/* At an episode's end or an invalid row: closes the open segment, if there is one. */
bool cmg_segmenter_break(cmg_segmenter *segmenter, cmg_moment stop, cmg_error *error);

#endif
