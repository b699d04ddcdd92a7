#include "tests/support/testing.h"

#include <math.h>
#include <string.h>

#include "core/analysis/runs.h"
#include "core/analysis/tally.h"
#include "core/catalog.h"

static void a_run_ends_at_any_byte_that_differs(cmg_isa isa) {
    enum { ROWS = 70, WIDEST = 25 };
    uint8_t rows[ROWS * WIDEST];
    for (size_t width = 1; width <= WIDEST; width += 3) {
        for (size_t i = 0; i < ROWS * width; i++)
            rows[i] = (uint8_t)(i % width);
        assert_int_equal(cmg_run_length(isa, rows, width, ROWS), ROWS);
        for (size_t at = width; at < ROWS * width; at++) {
            rows[at] ^= 0x80;
            assert_int_equal(cmg_run_length(isa, rows, width, ROWS), at / width);
            assert_int_equal(cmg_run_length(isa, rows, width, at / width), at / width);
            rows[at] ^= 0x80;
        }
    }
}

static void grades_compare_as_the_band_does(cmg_isa isa) {
    enum { COUNT = 75 };
    uint64_t seed = 1;
    for (int trial = 0; trial < 1000; trial++) {
        double on = random_between(&seed, 1e-4, 1e-2);
        cmg_thresholds limits = {on, trial % 2 ? 2 * on : on, trial % 3 ? 3 * on : 0};
        float gaps[COUNT] = {NAN, INFINITY, -INFINITY};
        for (int i = 0; i < 3; i++) {
            float edge = (float)(i == 0 ? limits.on : i == 1 ? limits.off : -limits.pen);
            gaps[3 + 3 * i] = edge;
            gaps[4 + 3 * i] = nextafterf(edge, INFINITY);
            gaps[5 + 3 * i] = nextafterf(edge, -INFINITY);
        }
        for (int i = 12; i < COUNT; i++)
            gaps[i] = gaps[random_below(&seed, 12)];
        uint8_t grades[COUNT];
        cmg_grade_gaps(isa, gaps, COUNT, &limits, grades);
        for (int i = 0; i < COUNT; i++)
            assert_int_equal(grades[i], cmg_in_band(gaps[i], limits.on, limits.pen) +
                                            cmg_in_band(gaps[i], limits.off, limits.pen));
    }
}

static void runs_and_grades_hold_on_every_instruction_set(void **state) {
    (void)state;
    for (cmg_isa isa = CMG_ISA_BASELINE; isa < CMG_ISA_COUNT; isa++) {
        if (!cmg_isa_available(isa))
            continue;
        a_run_ends_at_any_byte_that_differs(isa);
        grades_compare_as_the_band_does(isa);
    }
}

enum { ROWS = 60, MEMBERS = 130, WORDS = 3 };
typedef uint64_t row_keys[ROWS][WORDS];

static bool spread_over_rows(void *keys, const cmg_segment *segment, cmg_error *error) {
    (void)error;
    assert_true(segment->start.row < segment->stop.row);
    assert_int_equal(segment->follows, segment->start.row > 0);
    assert_true(segment->start.time == 0.5 * (double)segment->start.row);
    for (int64_t row = segment->start.row; row < segment->stop.row; row++)
        memcpy((*(row_keys *)keys)[row], segment->key, sizeof(uint64_t[WORDS]));
    return true;
}

/* The rule itself, with the whole episode at hand. */
static void look_ahead(row_keys input, size_t member, int min_rows, row_keys expected) {
    bool steady = cmg_has_member(input[0], member);
    for (int row = 0; row < ROWS; row++) {
        int held = 0;
        while (row + held < ROWS && cmg_has_member(input[row + held], member) != steady)
            held++;
        steady = held >= min_rows ? !steady : steady;
        if (steady)
            cmg_add_member(expected[row], member);
    }
}

static void segments_follow_the_rule_however_the_rows_arrive(void **state) {
    (void)state;
    static const size_t members[] = {0, 63, 64, 129};
    uint64_t seed = 2;
    cmg_error error;
    for (int trial = 0; trial < 500; trial++) {
        int min_rows = 1 + trial % 7;
        row_keys input = {{0}}, expected = {{0}}, actual = {{0}};
        for (int i = 0; i < 4; i++) {
            for (int row = 0, on = 0; row < ROWS; row++)
                if ((on ^= random_below(&seed, 5) == 0))
                    cmg_add_member(input[row], members[i]);
            look_ahead(input, members[i], min_rows, expected);
        }
        cmg_segmenter segmenter;
        cmg_segment_sink sink = {spread_over_rows, actual};
        assert_true(cmg_segmenter_init(&segmenter, WORDS, min_rows, sink, &error));
        for (int row = 0, rows; row < ROWS; row += rows) {
            int run = (int)cmg_run_length(CMG_ISA_BASELINE, input[row], sizeof input[row],
                                          (size_t)(ROWS - row));
            rows = 1 + random_below(&seed, run);
            assert_true(cmg_segmenter_feed(&segmenter, 0, (cmg_moment){row, 0.5 * row}, rows,
                                           input[row], &error));
        }
        assert_true(cmg_segmenter_break(&segmenter, (cmg_moment){ROWS, NAN}, &error));
        cmg_segmenter_free(&segmenter);
        assert_memory_equal(actual, expected, sizeof expected);
    }
}

static void members_are_listed_across_words(void **state) {
    (void)state;
    static const size_t members[] = {0, 1, 63, 128, 129};
    uint64_t key[WORDS] = {0};
    size_t listed[MEMBERS], count = 0;
    for (int i = 0; i < 5; i++)
        cmg_add_member(key, members[i]);
    CMG_FOR_MEMBERS(member, key, MEMBERS) {
        listed[count++] = member;
    }
    assert_int_equal(count, 5);
    assert_memory_equal(listed, members, sizeof members);
}

static double score_in(const void *scores, int64_t item) {
    return ((const double *)scores)[item];
}

static void the_best_come_first_and_ties_keep_their_order(void **state) {
    (void)state;
    static const double scores[] = {1, 0, 5, 2, 5, -1, 2};
    int64_t best[7];
    assert_int_equal(cmg_pick_best(7, score_in, scores, 3, best), 3);
    assert_memory_equal(best, ((int64_t[]){2, 4, 3}), sizeof(int64_t[3]));
    assert_int_equal(cmg_pick_best(7, score_in, scores, 7, best), 5);
    assert_memory_equal(best, ((int64_t[]){2, 4, 3, 6, 0}), sizeof(int64_t[5]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_and_grades_hold_on_every_instruction_set),
        cmocka_unit_test(segments_follow_the_rule_however_the_rows_arrive),
        cmocka_unit_test(members_are_listed_across_words),
        cmocka_unit_test(the_best_come_first_and_ties_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
