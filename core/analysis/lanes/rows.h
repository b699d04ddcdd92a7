/* The two loops that see every row, built once for each instruction set. */
#ifndef CMG_CORE_ANALYSIS_LANES_ROWS_H
#define CMG_CORE_ANALYSIS_LANES_ROWS_H

#include "core/isa.h"

/* How many bytes at the start of `a` and `b` are equal. */
typedef size_t cmg_equal_bytes_function(const uint8_t *a, const uint8_t *b, size_t size);
CMG_DECLARE_PER_ISA(cmg_equal_bytes_function, cmg_equal_bytes);

/* One for each of `on` and `off` that a gap lies below, but 0 below `deepest` and for NaN. */
typedef void cmg_grade_function(const float *gaps, size_t count, float on, float off, float deepest,
                                uint8_t *grades);
CMG_DECLARE_PER_ISA(cmg_grade_function, cmg_grade);

#endif
