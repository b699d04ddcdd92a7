#include "core/analysis/lanes/rows.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>

/* Compilers find neither the byte mask nor the saturating packs by themselves. */
enum { CHUNK = 64, GRADE_CHUNK = 32 };

static inline uint64_t equal_mask(const uint8_t *a, const uint8_t *b) {
    __m256i equal =
        _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)a), _mm256_loadu_si256((const void *)b));
    return (uint32_t)_mm256_movemask_epi8(equal);
}

static inline size_t equal_in_chunk(const uint8_t *a, const uint8_t *b) {
    uint64_t differing = ~(equal_mask(a, b) | equal_mask(a + 32, b + 32) << 32);
    return differing ? (size_t)__builtin_ctzll(differing) : CHUNK;
}

/* A true comparison is -1. */
static inline __m256i negated_grades(const float *gaps, float on, float off, float deepest) {
    __m256 values = _mm256_loadu_ps(gaps);
    return (__m256i)(((values < on) + (values < off)) & (values >= deepest));
}

static inline void grade_chunk(const float *gaps, float on, float off, float deepest,
                               uint8_t *grades) {
    __m256i halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = _mm256_packs_epi32(negated_grades(gaps + 16 * i, on, off, deepest),
                                       negated_grades(gaps + 16 * i + 8, on, off, deepest));
    /* Packing works within each 128 bits, which leaves groups of four out of order. */
    __m256i bytes = _mm256_permutevar8x32_epi32(_mm256_packs_epi16(halves[0], halves[1]),
                                                _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    _mm256_storeu_si256((void *)grades, _mm256_abs_epi8(bytes));
}
#endif

size_t CMG_PER_ISA(cmg_equal_bytes)(const uint8_t *a, const uint8_t *b, size_t size) {
    size_t at = 0;
#ifdef __AVX2__
    for (; at + CHUNK <= size; at += CHUNK) {
        size_t equal = equal_in_chunk(a + at, b + at);
        if (equal < CHUNK)
            return at + equal;
    }
#endif
#pragma GCC unroll 2
    for (uint64_t left, right; at + sizeof left <= size; at += sizeof left) {
        memcpy(&left, a + at, sizeof left);
        memcpy(&right, b + at, sizeof right);
        if (left != right)
            return at + (size_t)__builtin_ctzll(left ^ right) / 8;
    }
    while (at < size && a[at] == b[at])
        at++;
    return at;
}

void CMG_PER_ISA(cmg_grade)(const float *restrict gaps, size_t count, float on, float off,
                            float deepest, uint8_t *restrict grades) {
    size_t i = 0;
#ifdef __AVX2__
    for (; i + GRADE_CHUNK <= count; i += GRADE_CHUNK)
        grade_chunk(gaps + i, on, off, deepest, grades + i);
#endif
    for (; i < count; i++)
        grades[i] = (uint8_t)(((gaps[i] < on) + (gaps[i] < off)) & -(gaps[i] >= deepest));
}
