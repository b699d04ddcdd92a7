#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pipeline/mpi/quota.h"
#include "tests/support/testing.h"

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static double quota(const char *membership) {
    write_file("membership", membership);
    return cmg_cpu_quota("membership", ".");
}

static void the_least_quota_above_a_group_binds(void **state) {
    (void)state;
    char folder[] = "quota-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    static const char *const FOLDERS[] = {"job", "job/step", "other", "cpu,cpuacct"};
    static const char *const FILES[][2] = {{"job/cpu.max", "250000 100000\n"},
                                           {"job/step/cpu.max", "400000 100000\n"},
                                           {"other/cpu.max", "max 100000\n"},
                                           {"cpu,cpuacct/cpu.cfs_quota_us", "25000\n"},
                                           {"cpu,cpuacct/cpu.cfs_period_us", "50000\n"}};
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++)
        assert_int_equal(mkdir(FOLDERS[i], 0700), 0);
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++)
        write_file(FILES[i][0], FILES[i][1]);

    assert_true(quota("0::/job/step\n") == 2.5);
    assert_true(isinf(quota("0::/other\n")));
    assert_true(quota("5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n0::/\n") == 0.5);
    write_file(FILES[3][0], "-1\n");
    assert_true(isinf(quota("4:cpu,cpuacct:/\n")));
    assert_true(isinf(cmg_cpu_quota("absent", ".")));

    remove("membership");
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++)
        remove(FILES[i][0]);
    for (size_t i = sizeof FOLDERS / sizeof *FOLDERS; i-- > 0;)
        remove(FOLDERS[i]);
    assert_int_equal(chdir(".."), 0);
    assert_int_equal(remove(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_least_quota_above_a_group_binds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
