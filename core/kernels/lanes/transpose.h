/* Between rows and lanes, four values of each row at a time. A vector is a run of quads, each of
 * four lanes: every instruction set shuffles cheaply within those. */
#ifndef CMG_CORE_KERNELS_LANES_TRANSPOSE_H
#define CMG_CORE_KERNELS_LANES_TRANSPOSE_H

#include "core/kernels/lanes/vectors.h"

/* The indices of a shuffle that does the same in each quad; those from 4 up pick from `b`. */
#define PICK(quad, i) (4 * (quad) + (i) % 4 + (i) / 4 * CMG_LANES)
#define QUAD(quad, i, j, k, l) PICK(quad, i), PICK(quad, j), PICK(quad, k), PICK(quad, l)
#if CMG_LANES == 4
#define QUADS(...) QUAD(0, __VA_ARGS__)
#elif CMG_LANES == 8
#define QUADS(...) QUAD(0, __VA_ARGS__), QUAD(1, __VA_ARGS__)
#else
#define QUADS(...)                                                                                 \
    QUAD(0, __VA_ARGS__), QUAD(1, __VA_ARGS__), QUAD(2, __VA_ARGS__), QUAD(3, __VA_ARGS__)
#endif

#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, QUADS(__VA_ARGS__))
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ints){QUADS(__VA_ARGS__)})
#endif

CMG_INLINE void transpose_quads(floats v[4]) {
    floats low01 = SHUFFLE(v[0], v[1], 0, 4, 1, 5), high01 = SHUFFLE(v[0], v[1], 2, 6, 3, 7);
    floats low23 = SHUFFLE(v[2], v[3], 0, 4, 1, 5), high23 = SHUFFLE(v[2], v[3], 2, 6, 3, 7);
    v[0] = SHUFFLE(low01, low23, 0, 1, 4, 5);
    v[1] = SHUFFLE(low01, low23, 2, 3, 6, 7);
    v[2] = SHUFFLE(high01, high23, 0, 1, 4, 5);
    v[3] = SHUFFLE(high01, high23, 2, 3, 6, 7);
}

/* Quad q holds the four values at source + starts[4 * q]. */
CMG_INLINE floats load_quads(const float *source, const size_t *starts) {
#if defined(CMG_USE_AVX2)
    return _mm256_loadu2_m128(source + starts[4], source + starts[0]);
#elif defined(CMG_USE_AVX512)
    __m256 low = _mm256_loadu2_m128(source + starts[4], source + starts[0]);
    __m256 high = _mm256_loadu2_m128(source + starts[12], source + starts[8]);
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
#else
    floats value;
    for (int lane = 0; lane < CMG_LANES; lane += 4)
        memcpy((float *)&value + lane, source + starts[lane], 4 * sizeof(float));
    return value;
#endif
}

/* Lane i of columns[c] becomes source[starts[i] + c]. */
CMG_INLINE void load_columns(const float *source, const size_t *starts, floats columns[4]) {
    UNROLLED
    for (int i = 0; i < 4; i++)
        columns[i] = load_quads(source, starts + i);
    transpose_quads(columns);
}

/* target[i * stride + c] becomes lane i of columns[c], for the first `rows` lanes. */
CMG_INLINE void store_columns(float *target, size_t stride, int rows, const floats columns[4]) {
    floats quads[4] = {columns[0], columns[1], columns[2], columns[3]};
    transpose_quads(quads);
    UNROLLED
    for (int row = 0; row < CMG_LANES; row++)
        if (row < rows)
            memcpy(target + (size_t)row * stride, (float *)&quads[row % 4] + (row - row % 4),
                   4 * sizeof(float));
}

#endif
