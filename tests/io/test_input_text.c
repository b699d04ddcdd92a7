/* Lists of paths, natural order and stored numbers. */
#include "tests/support/testing.h"

#include <math.h>
#include <string.h>

#include "io/dataset/path_list.h"
#include "io/store/natural.h"
#include "io/store/numbers.h"

static void list_lines_keep_their_numbers(void **state) {
    (void)state;
    const char *text = "a.h5\r\n\r\n  # note\n\t b c.h5 \r\" d.h5\"\n'#e.h5'\n\xc2\xa0%s.h5\n\"";
    const char *expected[] = {"a.h5", "", "", "b c.h5", " d.h5", "#e.h5", "%s.h5", "\""};
    cmg_strings lines = {0};
    cmg_error error;
    assert_true(cmg_parse_path_list(text, "list", &lines, &error));
    assert_int_equal(lines.count, sizeof expected / sizeof *expected);
    for (size_t i = 0; i < lines.count; i++)
        assert_string_equal(lines.items[i], expected[i]);
    cmg_strings_free(&lines);
}

static void a_line_too_long_for_a_path_is_refused(void **state) {
    (void)state;
    static char text[10000] = "a.h5\n";
    memset(text + 5, 'x', sizeof text - 6);
    cmg_strings lines = {0};
    cmg_error error;
    assert_false(cmg_parse_path_list(text, "list", &lines, &error));
    assert_contains(error.message, "list, line 2");
    cmg_strings_free(&lines);
}

static void numbers_in_names_sort_by_value(void **state) {
    (void)state;
    const char *sorted[] = {"",
                            "demo",
                            "demo_0",
                            "demo_01",
                            "demo_1",
                            "demo_1_2",
                            "demo_1_10",
                            "demo_09",
                            "demo_010",
                            "demo_99999999999999999999",
                            "demo_100000000000000000000",
                            "demo_a",
                            "\xc3\xa9"};
    int count = sizeof sorted / sizeof *sorted;
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < count; b++) {
            int order = cmg_natural_compare(sorted[a], sorted[b]);
            assert_int_equal((order > 0) - (order < 0), (a > b) - (a < b));
        }
    }
}

static void half_floats_widen_exactly(void **state) {
    (void)state;
    const uint16_t bits[] = {0x3c00, 0xc000, 0x0001, 0x03ff, 0x0400, 0x7bff, 0xfc00, 0x7e00};
    const double expected[] = {1, -2, 0x1p-24, 1023 * 0x1p-24, 0x1p-14, 65504, -INFINITY};
    double values[8];
    cmg_copy_column((cmg_column){(const char *)bits, 2, {2, false}}, 8, values, CMG_FLOAT64, 1);
    assert_memory_equal(values, expected, sizeof expected);
    assert_true(isnan(values[7]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(list_lines_keep_their_numbers),
        cmocka_unit_test(a_line_too_long_for_a_path_is_refused),
        cmocka_unit_test(numbers_in_names_sort_by_value),
        cmocka_unit_test(half_floats_widen_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
