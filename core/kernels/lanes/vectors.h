/* Lanes of doubles, and the arithmetic that the kernels share. */
#ifndef CMG_CORE_KERNELS_LANES_VECTORS_H
#define CMG_CORE_KERNELS_LANES_VECTORS_H

#include "core/kernels/lanes.h"

/* Unrolled loops keep their small arrays in registers, at any level of optimisation. */
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")

/* A register holds half as many doubles as floats, so work in double is done a half at a time.
 * Compilers copy any wider vector through memory. */
enum { HALVES = 2, HALF_LANES = CMG_LANES / HALVES };

typedef double doubles __attribute__((vector_size(4 * CMG_LANES)));

CMG_INLINE doubles splat_double(double value) {
    return value - (doubles){0};
}

CMG_INLINE doubles widen(floats value, int half) {
#if defined(CMG_USE_AVX512)
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(value, 1) : _mm512_castps512_ps256(value));
#elif defined(CMG_USE_AVX2)
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(value, 1) : _mm256_castps256_ps128(value));
#elif defined(CMG_USE_SSE2)
    return _mm_cvtps_pd(half ? _mm_movehl_ps(value, value) : (__m128)value);
#elif defined(CMG_USE_NEON)
    return vcvt_f64_f32(half ? vget_high_f32(value) : vget_low_f32(value));
#else
    doubles result = {0};
    for (int lane = 0; lane < HALF_LANES; lane++)
        result[lane] = value[half * HALF_LANES + lane];
    return result;
#endif
}

CMG_INLINE floats narrow(doubles low, doubles high) {
#if defined(CMG_USE_AVX512)
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high),
                              1);
#elif defined(CMG_USE_AVX2)
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
#elif defined(CMG_USE_SSE2)
    return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
#elif defined(CMG_USE_NEON)
    return vcombine_f32(vcvt_f32_f64(low), vcvt_f32_f64(high));
#else
    floats result = {0};
    for (int lane = 0; lane < HALF_LANES; lane++) {
        result[lane] = (float)low[lane];
        result[HALF_LANES + lane] = (float)high[lane];
    }
    return result;
#endif
}

CMG_INLINE double double_in_lane(const doubles halves[HALVES], int lane) {
    return halves[lane / HALF_LANES][lane % HALF_LANES];
}

CMG_INLINE floats square(floats value) {
    return value * value;
}

CMG_INLINE floats dot(const floats a[3], const floats b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The axes of a quaternion of any norm. In float, their rounding alone would use up most of the
 * tolerance of a gap between large shapes. */
CMG_INLINE void quaternion_axes(const doubles quaternion[4], doubles axes[3][3]) {
    doubles w = quaternion[0], x = quaternion[1], y = quaternion[2], z = quaternion[3];
    doubles scale = 2 / ((w * w + x * x) + (y * y + z * z));
    doubles xx = x * x, yy = y * y, zz = z * z;
    axes[0][0] = 1 - (yy + zz) * scale;
    axes[1][1] = 1 - (xx + zz) * scale;
    axes[2][2] = 1 - (xx + yy) * scale;
    axes[0][1] = (x * y + w * z) * scale;
    axes[1][0] = (x * y - w * z) * scale;
    axes[2][0] = (x * z + w * y) * scale;
    axes[0][2] = (x * z - w * y) * scale;
    axes[1][2] = (y * z + w * x) * scale;
    axes[2][1] = (y * z - w * x) * scale;
}

/* These two are right if either value is positive, and otherwise give one of the two. That allows
 * an integer comparison, which does not compete with additions for the processor's units. */
CMG_INLINE floats lesser_size(floats a, floats b) {
#if defined(CMG_USE_AVX2)
    return (floats)_mm256_min_epi32((__m256i)a, (__m256i)b);
#elif defined(CMG_USE_NEON)
    return (floats)vminq_s32((ints)a, (ints)b);
#else
    return lesser(a, b);
#endif
}

CMG_INLINE floats greater_size(floats a, floats b) {
#if defined(CMG_USE_AVX2)
    return (floats)_mm256_max_epi32((__m256i)a, (__m256i)b);
#elif defined(CMG_USE_NEON)
    return (floats)vmaxq_s32((ints)a, (ints)b);
#else
    return greater(a, b);
#endif
}

CMG_INLINE floats clamp(floats value, floats low, floats high) {
    return greater(lesser(value, high), low);
}

/* How far the value lies outside -half to half. */
CMG_INLINE floats excess(floats value, floats half) {
    return greater_size(magnitude(value) - half, splat(0));
}

CMG_INLINE floats negate_where(ints mask, floats value) {
    return (floats)((ints)value ^ (mask & INT32_MIN));
}

/* The least lane of the bits from mask_bits, which it then clears. */
CMG_INLINE int take_lane(unsigned *bits) {
    int lane = __builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lane;
}

#endif
