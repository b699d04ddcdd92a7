/* The offsets of a ragged list. */
#ifndef CMG_CORE_OFFSETS_H
#define CMG_CORE_OFFSETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether none of the rows + 1 offsets is negative or below the one before. It gathers sign bits,
 * since SSE2 cannot compare 64-bit integers. */
static inline bool cmg_offsets_rise(const int64_t *offsets, size_t rows) {
    uint64_t signs = (uint64_t)offsets[0];
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++)
        signs |= (uint64_t)offsets[i + 1] | ((uint64_t)offsets[i + 1] - (uint64_t)offsets[i]);
    return signs >> 63 == 0;
}

#endif
