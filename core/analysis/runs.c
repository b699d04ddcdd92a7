#include "core/analysis/runs.h"

#include "core/analysis/lanes/rows.h"
#include "core/catalog.h"

size_t cmg_run_length(cmg_isa isa, const void *rows, size_t row_bytes, size_t count) {
    static cmg_equal_bytes_function *const EQUAL_BYTES[CMG_ISA_COUNT] =
        CMG_ISA_TABLE(cmg_equal_bytes);
    if (row_bytes == 0)
        return count;
    /* Comparing the rows with themselves one row on needs no loop over rows. */
    const uint8_t *bytes = rows;
    return 1 + EQUAL_BYTES[isa](bytes, bytes + row_bytes, (count - 1) * row_bytes) / row_bytes;
}

void cmg_grade_gaps(cmg_isa isa, const float *gaps, size_t count, const cmg_thresholds *thresholds,
                    uint8_t *grades) {
    static cmg_grade_function *const GRADE[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_grade);
    /* A float lies below a double exactly when it lies below that double rounded up. */
    GRADE[isa](gaps, count, cmg_round_up(thresholds->on), cmg_round_up(thresholds->off),
               cmg_round_up(-thresholds->pen), grades);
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
