/* Stored numbers as this processor's. */
#ifndef CMG_IO_NUMBERS_H
#define CMG_IO_NUMBERS_H

#include "core/cmg.h"

/* An IEEE float. */
typedef struct {
    uint8_t size; /* 2, 4 or 8 bytes */
    bool swapped; /* in the other byte order than this processor's */
} cmg_number;

/* One number from each of several rows. */
typedef struct {
    const char *first;
    size_t stride; /* bytes */
    cmg_number number;
} cmg_column;

static inline size_t cmg_real_size(cmg_real type) {
    return type == CMG_FLOAT32 ? sizeof(float) : sizeof(double);
}

/* Writes `rows` values, `row_length` values apart, each rounded to the nearest of `type`. */
void cmg_copy_column(cmg_column column, size_t rows, void *to, cmg_real type, size_t row_length);

#endif
