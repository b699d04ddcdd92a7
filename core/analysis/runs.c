#include "core/analysis/runs.h"

#include <string.h>

#include "core/catalog.h"

typedef uint64_t word_pair __attribute__((vector_size(16)));

static inline word_pair difference_at(const uint8_t *a, const uint8_t *b, size_t at) {
    word_pair left, right;
    memcpy(&left, a + at, sizeof left);
    memcpy(&right, b + at, sizeof right);
    return left ^ right;
}

static size_t equal_bytes(const uint8_t *a, const uint8_t *b, size_t size) {
    size_t at = 0;
    for (; at + 64 <= size; at += 64) {
        word_pair any = difference_at(a, b, at) | difference_at(a, b, at + 16) |
                        difference_at(a, b, at + 32) | difference_at(a, b, at + 48);
        if (any[0] | any[1])
            break;
    }
    for (; at + 16 <= size; at += 16) {
        word_pair bits = difference_at(a, b, at);
        if (bits[0])
            return at + (size_t)__builtin_ctzll(bits[0]) / 8;
        if (bits[1])
            return at + 8 + (size_t)__builtin_ctzll(bits[1]) / 8;
    }
    while (at < size && a[at] == b[at])
        at++;
    return at;
}

size_t cmg_run_length(const void *rows, size_t row_bytes, size_t count) {
    if (row_bytes == 0)
        return count;
    /* Comparing the rows with themselves one row on needs no loop over rows. */
    const uint8_t *bytes = rows;
    return 1 + equal_bytes(bytes, bytes + row_bytes, (count - 1) * row_bytes) / row_bytes;
}

void cmg_grade_gaps(const float *restrict gaps, size_t count, const cmg_thresholds *thresholds,
                    uint8_t *restrict grades) {
    /* A float lies below a double exactly when it lies below that double rounded up. */
    float on = cmg_round_up(thresholds->on), off = cmg_round_up(thresholds->off);
    float deepest = cmg_round_up(-thresholds->pen);
    for (size_t i = 0; i < count; i++) {
        int32_t shallow = -(int32_t)(gaps[i] >= deepest);
        grades[i] = (uint8_t)(((gaps[i] < on) + (gaps[i] < off)) & shallow);
    }
}

void cmg_apply_grades(const uint8_t *grades, size_t count, uint8_t *band) {
    for (size_t i = 0; i < count; i++)
        band[i] = grades[i] + band[i] >= CMG_TURNS_ON;
}

size_t cmg_next_member(const uint64_t *key, size_t first, size_t members) {
    for (size_t at = first; at < members; at = (at / 64 + 1) * 64) {
        uint64_t rest = key[at / 64] << at % 64;
        if (rest)
            return at + (size_t)__builtin_clzll(rest);
    }
    return members;
}
