/* Pairs as a search finds them, in any order, and the way from there to the sorted ones. */
#ifndef CMG_CORE_BROADPHASE_FOUND_PAIRS_H
#define CMG_CORE_BROADPHASE_FOUND_PAIRS_H

#include "core/error.h"

typedef struct {
    int32_t shape[2]; /* the lesser first */
} cmg_shape_indices;

/* Every pair is counted, but memory goes only to about as many as the caller has room for. */
typedef struct {
    cmg_shape_indices *kept, *spare;
    size_t kept_count, kept_capacity, spare_capacity;
    int64_t total, room;
    int32_t shape_count, keep_below;
    /* [shape_count] each: the pairs that start with a shape, and the kept ones that end with it. */
    int64_t *starting, *ending;
} cmg_found_pairs;

/* The struct needs freeing even if this fails. */
bool cmg_found_allocate(cmg_found_pairs *found, int32_t shape_count, cmg_error *error);
void cmg_found_free(cmg_found_pairs *found);

/* Starts a search whose first `wanted` pairs are needed. */
void cmg_found_start(cmg_found_pairs *found, int32_t shape_count, int64_t wanted);

/* Adds the pair of `shape` with each of the partners. */
bool cmg_found_add(cmg_found_pairs *found, int32_t shape, const int32_t *partners, int32_t count,
                   cmg_error *error);

/* For a search that found more than its room: starts it again, now keeping the right pairs. */
void cmg_found_start_again(cmg_found_pairs *found, int64_t wanted);

/* Writes the first `wanted` of the sorted pairs. */
bool cmg_found_write(cmg_found_pairs *found, int32_t *pairs, int64_t wanted, cmg_error *error);

#endif
