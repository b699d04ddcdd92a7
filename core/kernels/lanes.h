/* Vectors of CMG_LANES values, for sources that cmg_add_lane_sources builds once for each
 * instruction set. Arithmetic and comparisons use C's operators; a comparison gives a mask, which
 * is -1 in the lanes where it holds and 0 elsewhere. Every function here gives the same bits on
 * every instruction set. */
#ifndef CMG_CORE_KERNELS_LANES_H
#define CMG_CORE_KERNELS_LANES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/isa.h"

/* A width that matches none of these takes the portable path. */
#if CMG_LANES == 16 && defined(__AVX512DQ__)
#define CMG_USE_AVX512
#include <immintrin.h>
#elif CMG_LANES == 8 && defined(__AVX2__)
#define CMG_USE_AVX2
#include <immintrin.h>
#elif CMG_LANES == 4 && defined(__SSE2__)
#define CMG_USE_SSE2
#include <emmintrin.h>
#elif defined(CMG_USE_NEON)
#include <arm_neon.h>
#endif

#define CMG_INLINE static inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(4 * CMG_LANES)));
typedef int32_t ints __attribute__((vector_size(4 * CMG_LANES)));

CMG_INLINE floats splat(float value) {
    return value - (floats){0}; /* Adding zero would turn -0 into +0. */
}

CMG_INLINE ints splat_int(int32_t value) {
    return value + (ints){0};
}

/* Loads and stores need no alignment. */
CMG_INLINE floats load_floats(const float *source) {
    floats value;
    memcpy(&value, source, sizeof value);
    return value;
}

CMG_INLINE ints load_ints(const int32_t *source) {
    ints value;
    memcpy(&value, source, sizeof value);
    return value;
}

CMG_INLINE void store_floats(float *target, floats value) {
    memcpy(target, &value, sizeof value);
}

CMG_INLINE void store_ints(int32_t *target, ints value) {
    memcpy(target, &value, sizeof value);
}

CMG_INLINE floats choose(ints mask, floats yes, floats no) {
#if defined(CMG_USE_AVX2)
    return _mm256_blendv_ps(no, yes, (__m256)mask);
#else
    return (floats)((mask & (ints)yes) | (~mask & (ints)no));
#endif
}

/* Where either is NaN, or both are zeros, the result is b. */
CMG_INLINE floats lesser(floats a, floats b) {
#if defined(CMG_USE_AVX512)
    return _mm512_min_ps(a, b);
#elif defined(CMG_USE_AVX2)
    return _mm256_min_ps(a, b);
#elif defined(CMG_USE_SSE2)
    return _mm_min_ps(a, b);
#else
    return choose(a < b, a, b);
#endif
}

/* Where either is NaN, or both are zeros, the result is b. */
CMG_INLINE floats greater(floats a, floats b) {
#if defined(CMG_USE_AVX512)
    return _mm512_max_ps(a, b);
#elif defined(CMG_USE_AVX2)
    return _mm256_max_ps(a, b);
#elif defined(CMG_USE_SSE2)
    return _mm_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

CMG_INLINE floats magnitude(floats value) {
    return (floats)((ints)value & INT32_MAX);
}

CMG_INLINE floats square_root(floats value) {
#if defined(CMG_USE_AVX512)
    return _mm512_sqrt_ps(value);
#elif defined(CMG_USE_AVX2)
    return _mm256_sqrt_ps(value);
#elif defined(CMG_USE_SSE2)
    return _mm_sqrt_ps(value);
#elif defined(CMG_USE_NEON)
    return vsqrtq_f32(value);
#else
    for (int lane = 0; lane < CMG_LANES; lane++)
        value[lane] = sqrtf(value[lane]);
    return value;
#endif
}

/* Bit i is set where lane i of the mask is. */
CMG_INLINE unsigned mask_bits(ints mask) {
#if defined(CMG_USE_AVX512)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(CMG_USE_AVX2)
    return (unsigned)_mm256_movemask_ps((__m256)mask);
#elif defined(CMG_USE_SSE2)
    return (unsigned)_mm_movemask_ps((__m128)mask);
#elif defined(CMG_USE_NEON)
    return (unsigned)vaddvq_s32(mask & (ints){1, 2, 4, 8});
#else
    unsigned bits = 0;
    for (int lane = 0; lane < CMG_LANES; lane++)
        bits |= (unsigned)(mask[lane] < 0) << lane;
    return bits;
#endif
}

CMG_INLINE bool any_lane(ints mask) {
    return mask_bits(mask) != 0;
}

#endif
