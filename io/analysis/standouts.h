/* The episodes that are worth a look. */
#ifndef CMG_IO_ANALYSIS_STANDOUTS_H
#define CMG_IO_ANALYSIS_STANDOUTS_H

#include "io/analysis/analysis.h"

typedef enum { CMG_RARE_FORMATION, CMG_RARE_TRANSITION, CMG_DEEP_OVERLAP } cmg_standout_kind;

typedef struct {
    cmg_standout_kind kind;
    cmg_row_place place;
    int64_t count; /* the formation's rows, the transition's times, or the deep rows */

    /* Of what is rare. At the band level the keys hold body pairs, which `names` then names. */
    int32_t from, to; /* the analysis's formations at that place; -1 for none */
    const uint64_t *before, *after;
    const cmg_strings *names;
    int64_t episodes;

    /* Of the deepest overlap; NULL if the labels have no gaps. */
    const char *pair;
    double depth;
} cmg_standout;

enum { CMG_STANDOUTS_OF_A_KIND = 8 };

typedef struct {
    cmg_standout items[3 * CMG_STANDOUTS_OF_A_KIND];
    int count;
} cmg_standouts;

/* Those with the rarest formations, then those with the rarest transitions, and then those with the
 * most rows of deep overlap. Pairs that the view hides do not count. */
bool cmg_find_standouts(const cmg_analysis *analysis, cmg_standouts *standouts, cmg_error *error);

#endif
