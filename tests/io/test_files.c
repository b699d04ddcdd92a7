#include <stdlib.h>

#include "io/files.h"
#include "tests/support/testing.h"

static void the_way_between_paths_goes_by_whole_parts(void **state) {
    (void)state;
    const char *const cases[][3] = {
        {"/a/b", "/a/b/c.h5", "c.h5"},
        {"/a/b", "/a/bc/d.h5", "../bc/d.h5"},
        {"/a/bc", "/a/b", "../b"},
        {"/", "/a/b.h5", "a/b.h5"},
        {"/a/b/c", "/x.h5", "../../../x.h5"},
        {"/a/b", "/a/b", "../b"},
        {"/a/b/c", "/a", "../../../a"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cmg_error error;
        char *way = cmg_path_between(cases[i][0], cases[i][1], &error);
        assert_string_equal(way, cases[i][2]);
        free(way);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_way_between_paths_goes_by_whole_parts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
