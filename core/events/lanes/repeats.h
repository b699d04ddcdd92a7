/* For how long rows repeat one another, as far as a story can tell. Each function gives the number
 * of rows, from 1 to `most`, that are like the first in its respect. */
#ifndef CMG_CORE_EVENTS_LANES_REPEATS_H
#define CMG_CORE_EVENTS_LANES_REPEATS_H

#include "core/isa.h"

/* A support's normal is within 45 degrees of up. */
#define CMG_UPWARD 0.70710678F

static inline bool cmg_is_upward(float z) {
    return z >= CMG_UPWARD;
}

/* Opposed normals are over 110 degrees apart, as two of three fingers around an object always are.
 * `sign` is -1 if just one of the two is to be reversed. */
static inline bool cmg_are_opposed(const float *a, const float *b, float sign) {
    return sign * (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) < -0.342F;
}

/* Valid rows with the pairs, modes and loose bodies of `row`, whose normals point up, down or
 * neither as its own do. The offsets of `row` must lie within the lists; later ones need not. */
typedef size_t cmg_alike_function(const cmg_event_rows *rows, size_t row, size_t most);
CMG_DECLARE_PER_ISA(cmg_alike_function, cmg_count_alike);

/* Rows whose times rise and stay finite. */
typedef size_t cmg_rising_function(const double *times, size_t most);
CMG_DECLARE_PER_ISA(cmg_rising_function, cmg_count_rising);

/* Rows in which two normals stay opposed, or stay otherwise. A row has `stride` floats. */
static inline size_t cmg_count_same_opposition(const float *a, const float *b, float sign,
                                               size_t stride, size_t most) {
    bool opposed = cmg_are_opposed(a, b, sign);
    size_t count = 1;
    while (count < most && cmg_are_opposed(a + count * stride, b + count * stride, sign) == opposed)
        count++;
    return count;
}

#endif
