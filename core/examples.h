/* One example row for each state (a band with its contacts), in bounded memory.
 *
 * Every row draws a priority from its number, and a state's example is its row of least priority.
 * When there are too many states, those of least priority are kept, which favours the common ones.
 * The result is the same however the rows were split up. */
#ifndef CMG_CORE_EXAMPLES_H
#define CMG_CORE_EXAMPLES_H

#include "core/error.h"

typedef struct {
    uint64_t state, priority;
    int64_t row;
    bool has_poses;
    cmg_pose poses[];
} cmg_example;

typedef struct {
    char *records; /* room for twice the limit, so that trimming is rare */
    size_t record_bytes, count, limit;
    uint16_t *slots;    /* a record's index + 1 */
    uint64_t threshold; /* no higher priority can be kept */
} cmg_examples;

bool cmg_examples_init(cmg_examples *examples, size_t bodies, cmg_error *error);
void cmg_examples_free(cmg_examples *examples);

static inline cmg_example *cmg_example_at(const cmg_examples *examples, size_t index) {
    return (cmg_example *)(examples->records + index * examples->record_bytes);
}

/* If the row becomes its state's example: that record, without poses, until the next call. */
cmg_example *cmg_examples_offer(cmg_examples *examples, uint64_t state, int64_t row);
/* Offers the records of another set. */
void cmg_examples_merge(cmg_examples *examples, const char *records, size_t count);
/* Trims to the limit and sorts by row. Nothing may be offered afterwards. */
void cmg_examples_finish(cmg_examples *examples);

#endif
