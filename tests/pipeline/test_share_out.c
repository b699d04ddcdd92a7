#include <stdatomic.h>

#include "pipeline/mpi/share_out.h"
#include "tests/support/testing.h"

enum { ITEMS = 5000 };

typedef struct {
    atomic_int visits[ITEMS], done, committed;
    int64_t bad_item;
    bool commits_fail;
} tally;

static bool visit(void *context, int thread, int64_t item, cmg_error *error) {
    (void)thread;
    tally *t = context;
    if (item == t->bad_item)
        return cmg_fail(error, "bad item");
    t->visits[item]++;
    t->done++;
    return true;
}

static bool commit(void *context, cmg_error *error) {
    tally *t = context;
    t->committed = t->done;
    return !t->commits_fail || cmg_fail_system(error, "bad commit");
}

static bool share(tally *t, int threads, cmg_error *error) {
    cmg_team alone = {.size = 1, .comm = MPI_COMM_NULL};
    return cmg_share_out(&alone, &(cmg_chore){ITEMS, threads, t, visit, commit, NULL, 1000}, error);
}

static void each_item_is_done_once_and_committed(void **state) {
    (void)state;
    for (int threads = 1; threads <= 5; threads += 2) {
        tally t = {.bad_item = -1};
        cmg_error error;
        assert_true(share(&t, threads, &error));
        for (int i = 0; i < ITEMS; i++)
            assert_int_equal(t.visits[i], 1);
        assert_int_equal(t.committed, ITEMS);
    }
}

static void a_failure_stops_the_work_but_commits_what_was_done(void **state) {
    (void)state;
    tally t = {.bad_item = 100};
    cmg_error error;
    assert_false(share(&t, 1, &error));
    assert_string_equal(error.message, "bad item");
    assert_int_equal(t.done, 100);
    assert_int_equal(t.committed, 100);
}

static void a_failed_commit_fails_the_whole(void **state) {
    (void)state;
    tally t = {.bad_item = -1, .commits_fail = true};
    cmg_error error;
    assert_false(share(&t, 2, &error));
    assert_int_equal(error.status, CMG_FAILURE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_is_done_once_and_committed),
        cmocka_unit_test(a_failure_stops_the_work_but_commits_what_was_done),
        cmocka_unit_test(a_failed_commit_fails_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
