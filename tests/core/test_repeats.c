/* Every build of the searches for repeated rows, with one difference planted at each place. */
#include <math.h>

#include "core/events/lanes/repeats.h"
#include "tests/support/testing.h"

enum { ROWS = 41, MOST_TOUCHES = 5, ENTRIES = ROWS * MOST_TOUCHES + 1 };

static cmg_alike_function *const ALIKE[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_count_alike);
static cmg_rising_function *const RISING[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_count_rising);

typedef struct {
    uint8_t status[ROWS], mode[ENTRIES];
    int64_t touch_offset[ROWS + 1], height_offset[ROWS + 1];
    int32_t pair[ENTRIES], body[ENTRIES];
    float normal[ENTRIES][3];
} table;

/* The normals' x and y swing, which is of no consequence, and their z is 1, 0 or -1. */
static table alike_rows(int touches) {
    table rows = {0};
    for (int64_t row = 0; row <= ROWS; row++)
        rows.touch_offset[row] = rows.height_offset[row] = row * touches;
    for (int i = 0; i < ROWS * touches; i++) {
        rows.normal[i][0] = sinf((float)i);
        rows.normal[i][1] = cosf((float)i);
        rows.normal[i][2] = (float)(1 - i % touches % 3);
    }
    return rows;
}

static void assert_alike(const table *own, size_t expected) {
    cmg_event_rows rows = {.count = ROWS,
                           .status = own->status,
                           .touch_offset = own->touch_offset,
                           .touch_pair = own->pair,
                           .touch_normal = *own->normal,
                           .touch_mode = own->mode,
                           .height_offset = own->height_offset,
                           .height_body = own->body};
    for (cmg_isa isa = CMG_ISA_BASELINE; isa < CMG_ISA_COUNT; isa++)
        if (ALIKE[isa] && cmg_isa_available(isa))
            assert_int_equal(ALIKE[isa](&rows, 0, ROWS), expected);
}

static void the_first_row_that_differs_ends_the_run(void **state) {
    (void)state;
    for (int touches = 1; touches <= MOST_TOUCHES; touches++) {
        const table clean = alike_rows(touches);
        assert_alike(&clean, ROWS);
        for (int at = touches; at < ROWS * touches; at++) {
            int row = at / touches;
            table changed[8] = {clean, clean, clean, clean, clean, clean, clean, clean};
            changed[0].status[row]++;
            changed[1].mode[at]++;
            changed[2].pair[at] = 1 << 24;
            changed[3].body[at]++;
            changed[4].normal[at][2] = clean.normal[at][2] == 0 ? 0.71F : 0.7F;
            changed[5].normal[at][2] = clean.normal[at][2] == -1 ? 1 : -0.71F;
            for (int later = row + 1; later <= ROWS; later++) {
                changed[6].touch_offset[later]++;
                changed[7].height_offset[later]++;
            }
            for (int i = 0; i < 8; i++)
                assert_alike(&changed[i], (size_t)row);
        }
    }
}

static void no_run_goes_past_the_end_of_a_list(void **state) {
    (void)state;
    table rows = alike_rows(3);
    rows.touch_offset[ROWS] = 31;
    assert_alike(&rows, 10);
}

static void times_rise_until_one_does_not(void **state) {
    (void)state;
    const double odd[] = {NAN, INFINITY, -1, 0};
    for (size_t at = 1; at <= ROWS; at++) {
        for (size_t kind = 0; kind < 4; kind++) {
            double times[ROWS + 1];
            for (size_t row = 0; row <= ROWS; row++)
                times[row] = row == at ? (double)row - 1 + odd[kind] : (double)row;
            for (cmg_isa isa = CMG_ISA_BASELINE; isa < CMG_ISA_COUNT; isa++)
                if (RISING[isa] && cmg_isa_available(isa))
                    assert_int_equal(RISING[isa](times, ROWS), at);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_row_that_differs_ends_the_run),
        cmocka_unit_test(no_run_goes_past_the_end_of_a_list),
        cmocka_unit_test(times_rise_until_one_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
