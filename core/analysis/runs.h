/* The work that is done for every row of an analysis. Everything else is done once for each run of
 * equal rows. An `isa` is one that is available, and not CMG_ISA_BEST. */
#ifndef CMG_CORE_ANALYSIS_RUNS_H
#define CMG_CORE_ANALYSIS_RUNS_H

#include "core/cmg.h"

/* How many of the `count` rows, at least one, equal the first. */
size_t cmg_run_length(cmg_isa isa, const void *rows, size_t row_bytes, size_t count);

/* A template comes on below `on`, and goes off at `off` or below -pen. on <= off. */
typedef struct {
    double on, off, pen;
} cmg_thresholds;

/* A gap's grade says what it does to its template. */
enum { CMG_TURNS_OFF = 0, CMG_KEEPS = 1, CMG_TURNS_ON = 2 };

void cmg_grade_gaps(cmg_isa isa, const float *gaps, size_t count, const cmg_thresholds *thresholds,
                    uint8_t *grades);
/* Moves band [count] on by a row of grades. A second, equal row would change nothing. */
void cmg_apply_grades(const uint8_t *grades, size_t count, uint8_t *band);

/* Members as the bits of a key, in the order of core/formation.h. */
static inline void cmg_add_member(uint64_t *key, size_t member) {
    key[member / 64] |= (uint64_t)1 << (63 - member % 64);
}

static inline bool cmg_has_member(const uint64_t *key, size_t member) {
    return key[member / 64] >> (63 - member % 64) & 1;
}

/* The first member of the key from `first` on, or `members` if there is none. */
size_t cmg_next_member(const uint64_t *key, size_t first, size_t members);

#define CMG_FOR_MEMBERS(member, key, members)                                                      \
    for (size_t member = cmg_next_member(key, 0, members); (member) < (members);                   \
         (member) = cmg_next_member(key, (member) + 1, members))

#endif
