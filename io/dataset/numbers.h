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

/* Writes `rows` values of `type`, `row_length` values apart. Float32 needs a size of 2 or 4. */
void cmg_copy_column(cmg_column column, size_t rows, void *to, cmg_real type, size_t row_length);

#endif
