#include "pipeline/commands/check/fit.h"

#include <stdlib.h>
#include <string.h>

#include "core/fit/verdict.h"
#include "io/check/sample.h"
#include "pipeline/terminal/messages.h"

enum { STRETCHES = 6 };

typedef struct {
    cmg_trial trial;
    cmg_quaternion_order *orders; /* [bodies], as they were read */
} inquiry;

static bool add_rows(void *context, const cmg_sampled_rows *rows,
                     const cmg_quaternion_order *orders, cmg_error *error) {
    inquiry *state = context;
    memcpy(state->orders, orders, state->trial.bodies * sizeof *orders);
    return cmg_trial_add(&state->trial, rows, error);
}

static bool start_trial(cmg_dataset *dataset, int64_t row, inquiry *state, cmg_error *error) {
    cmg_reader *reader = cmg_reader_new(dataset, error);
    if (!reader)
        return false;
    cmg_run run;
    bool ok = cmg_reader_read(reader, row, 1, &run, error) &&
              cmg_trial_init(&state->trial, run.catalog, error) &&
              (state->orders = cmg_allocate(state->trial.bodies, sizeof *state->orders, error));
    cmg_reader_free(reader);
    return ok;
}

static bool tell_of_order(const cmg_dataset *dataset, const inquiry *state,
                          const cmg_verdict *verdict, cmg_error *error) {
    bool was_xyzw = state->orders[verdict->body] == CMG_ORDER_XYZW;
    const char *used = was_xyzw ? "xyzw" : "wxyz", *better = was_xyzw ? "wxyz" : "xyzw";
    if (verdict->misfit == CMG_MISCHOSEN_ORDER)
        return cmg_fail(error,
                        "%s: the quaternion order %s fits clearly better than the %s that its "
                        "layout suggests: %s; say which it stores, with --quaternion %s or "
                        "--quaternion %s, or with \"quaternion\" in each of the scene's sources",
                        dataset->shards[0].path, better, used, verdict->evidence.data, better,
                        used);
    cmg_warn("the quaternion order %s fits clearly better: %s; if the file stores %s, say so with "
             "--quaternion %s, or with \"quaternion\" in the scene's sources, which overrides the "
             "flag",
             better, verdict->evidence.data, better, better);
    return true;
}

static bool tell(const cmg_dataset *dataset, const inquiry *state, const cmg_verdict *verdict,
                 cmg_error *error) {
    static const char ADVICE[] =
        "check the units (metres), the sizes (half extents) and the height of the table";
    const char *evidence = verdict->evidence.data;
    if (verdict->misfit == CMG_MISCHOSEN_ORDER || verdict->misfit == CMG_OTHER_ORDER)
        return tell_of_order(dataset, state, verdict, error);
    if (verdict->misfit == CMG_SUNK)
        cmg_warn("deep overlap: %s; %s", evidence, ADVICE);
    if (verdict->misfit == CMG_HOVERING)
        cmg_warn("no contact beneath %s: %s; %s",
                 state->trial.catalog->scene->bodies[verdict->body].name, evidence, ADVICE);
    if (verdict->misfit == CMG_NO_CONTACT)
        cmg_warn("no contact in %zu sampled rows: %s; %s", state->trial.rows, evidence, ADVICE);
    if (verdict->unit)
        cmg_warn("the positions look like %s: read so, %s; convert them to metres", verdict->unit,
                 verdict->unit_evidence.data);
    return true;
}

bool cmg_check_fit(cmg_dataset *dataset, int64_t first, int64_t count, cmg_error *error) {
    inquiry state = {0};
    cmg_verdict verdict = {0};
    /* A known task has a check of its own, which knows what stands fixed in mid-air. */
    bool ok = count == 0 || dataset->is_task || start_trial(dataset, first, &state, error);
    if (ok && state.trial.catalog) {
        cmg_sample sample = {.first = first,
                             .count = count,
                             .most_rows = state.trial.capacity,
                             .stretches = STRETCHES,
                             .most_scenes = 1,
                             .take = add_rows,
                             .context = &state};
        ok = cmg_draw_sample(dataset, &sample, error) &&
             cmg_judge_trial(&state.trial, &verdict, error) &&
             tell(dataset, &state, &verdict, error);
    }
    cmg_verdict_free(&verdict);
    cmg_trial_free(&state.trial);
    free(state.orders);
    return ok;
}
