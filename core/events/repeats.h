/* For how long rows repeat one another, as far as a story can tell. Each function gives the number
 * of rows, from 1 to `most`, that are like the first in its respect. */
#ifndef CMG_CORE_EVENTS_REPEATS_H
#define CMG_CORE_EVENTS_REPEATS_H

#include "core/cmg.h"

/* A support's normal is within 45 degrees of up. */
static inline bool cmg_is_upward(float z) {
    return z >= 0.70710678F;
}

/* Opposed normals are over 110 degrees apart, as two of three fingers around an object always are.
 * `sign` is -1 if just one of the two is to be reversed. */
static inline bool cmg_are_opposed(const float *a, const float *b, float sign) {
    return sign * (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) < -0.342F;
}

/* Valid rows with the pairs, modes and loose bodies of `row`, whose normals point up, down or
 * neither as its own do. */
size_t cmg_count_alike(const cmg_event_rows *rows, size_t row, size_t most);

/* Rows in which two normals stay opposed, or stay otherwise. A row has `stride` floats. */
size_t cmg_count_same_opposition(const float *a, const float *b, float sign, size_t stride,
                                 size_t most);

/* Rows whose times rise and stay finite. */
size_t cmg_count_rising(const double *times, size_t most);

#endif
