#include <stdlib.h>
#include <string.h>

#include "core/examples.h"
#include "core/formation.h"
#include "tests/support/testing.h"

enum { ROWS = 20000 };

static void check_against_sorted_rows(size_t members) {
    uint64_t seed = members;
    uint8_t *band = calloc(ROWS, members), *unpacked = calloc(2, members);
    static uint8_t status[ROWS];
    static int32_t ids[ROWS];
    static uint64_t hashes[ROWS];
    int64_t valid = 0;
    for (size_t row = 0; row < ROWS; row++) {
        for (int bit = random_below(&seed, 5); bit > 0; bit--)
            band[row * members + (size_t)random_below(&seed, (int)members)] = 1;
        status[row] = random_below(&seed, 50) == 0 ? CMG_ROW_INVALID : CMG_ROW_TOO_DEEP;
        valid += status[row] != CMG_ROW_INVALID;
    }
    cmg_error error;
    cmg_formations table;
    assert_true(cmg_formations_init(&table, members, &error));
    assert_true(cmg_formations_add_rows(&table, band, status, ROWS, ids, hashes, &error));
    for (size_t row = 0; row < ROWS; row++) {
        assert_int_equal(ids[row] < 0, status[row] == CMG_ROW_INVALID);
        if (ids[row] < 0)
            continue;
        cmg_unpack_key(cmg_formation_key(&table, ids[row]), members, unpacked);
        assert_memory_equal(unpacked, band + row * members, members);
    }
    int32_t *order = cmg_formations_order(&table, &error);
    for (int32_t i = 0; i < table.count; i++) {
        memcpy(unpacked + members, unpacked, members);
        cmg_unpack_key(cmg_formation_key(&table, order[i]), members, unpacked);
        assert_true(i == 0 || memcmp(unpacked + members, unpacked, members) < 0);
        valid -= cmg_formation_rows(&table, order[i]);
    }
    assert_int_equal(valid, 0);
    free(order);
    free(band);
    free(unpacked);
    cmg_formations_free(&table);
}

static void formations_are_distinct_counted_and_in_order(void **state) {
    (void)state;
    const size_t widths[] = {1, 7, 24, 63, 64, 65, 128, 201};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        check_against_sorted_rows(widths[i]);
}

static void one_formation_past_the_limit_is_refused(void **state) {
    (void)state;
    cmg_error error;
    cmg_formations table;
    assert_true(cmg_formations_init(&table, 64, &error));
    assert_int_equal(table.limit, CMG_MAX_FORMATIONS);
    table.limit = 3;
    for (uint64_t key = 0; key < 3; key++)
        assert_int_equal(cmg_formations_add(&table, &key, 1, &error), key);
    assert_int_equal(cmg_formations_add(&table, &(uint64_t){1}, 1, &error), 1);
    assert_int_equal(cmg_formations_add(&table, &(uint64_t){3}, 1, &error), -1);
    assert_int_equal(error.status, CMG_BAD_INPUT);
    assert_contains(error.message, "more than 3 distinct formations");
    cmg_formations_free(&table);
}

/* Half the rows are in one state, and the others in far more states than can be kept. */
static uint64_t state_of(int64_t row) {
    return cmg_mix(row % 2 ? 1 : cmg_mix((uint64_t)row) % 30000 + 2);
}

static void examples_do_not_depend_on_how_rows_are_split(void **state) {
    (void)state;
    cmg_error error;
    cmg_examples whole, pieces[3];
    assert_true(cmg_examples_init(&whole, 2, &error));
    for (int i = 0; i < 3; i++)
        assert_true(cmg_examples_init(&pieces[i], 2, &error));
    for (int64_t row = 0, back = 99999; back >= 0; row++, back--) {
        cmg_examples_offer(&whole, state_of(row), row);
        cmg_examples_offer(&pieces[back / 1000 % 3], state_of(back), back);
    }
    for (int i = 1; i < 3; i++)
        cmg_examples_merge(&pieces[0], pieces[i].records, pieces[i].count);
    cmg_examples_finish(&whole);
    cmg_examples_finish(&pieces[0]);
    assert_int_equal(whole.count, whole.limit);
    assert_int_equal(pieces[0].count, whole.limit);
    int common = 0;
    for (size_t i = 0; i < whole.count; i++) {
        assert_int_equal(cmg_example_at(&pieces[0], i)->row, cmg_example_at(&whole, i)->row);
        common += cmg_example_at(&whole, i)->state == state_of(1);
    }
    assert_int_equal(common, 1);
    cmg_examples_free(&whole);
    for (int i = 0; i < 3; i++)
        cmg_examples_free(&pieces[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formations_are_distinct_counted_and_in_order),
        cmocka_unit_test(one_formation_past_the_limit_is_refused),
        cmocka_unit_test(examples_do_not_depend_on_how_rows_are_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
