#include "io/dataset/widths.h"

#include "io/dataset/model_fit.h"
#include "io/dataset/scenes.h"

typedef struct {
    const char *file, *episode;
    int width, qpos_column;
    cmg_clock clock;
} states;

static bool find_states(const cmg_dataset *dataset, int64_t episode, states *found,
                        cmg_error *error) {
    const cmg_pose_plan *plan = &dataset->state->first_scene->plan;
    const cmg_found_episode *scanned = dataset->state->episodes[episode];
    const cmg_stored *stored = cmg_stored_slot(scanned, plan, plan->open_slot);
    *found = (states){dataset->shards[dataset->episodes[episode].shard].path,
                      dataset->episodes[episode].name, stored ? stored->width : 0,
                      cmg_episode_qpos_column(dataset, episode, plan, error), scanned->clock};
    return found->qpos_column >= 0;
}

/* Column 0 is judged for each episode alone, and a joint may pass for a time in one of them. */
static bool check_alike(const states *lead, const states *own, cmg_error *error) {
    const states *timed = own->qpos_column ? own : lead, *untimed = own->qpos_column ? lead : own;
    return own->width != lead->width || own->qpos_column == lead->qpos_column ||
           cmg_fail(error,
                    "column 0 of the states passes for a time in episode %s of %s, but not in "
                    "episode %s of %s; store the joint positions alone, as qpos, and name them "
                    "with --dataset",
                    timed->episode, timed->file, untimed->episode, untimed->file);
}

/* Rows in which little moves may not show that the model is a smaller one than theirs. */
static bool remark_on_model(const cmg_binding *model, const states *own, cmg_remarks *remarks,
                            cmg_error *error) {
    int known =
        own->qpos_column + model->position_count + model->velocity_count + model->activation_count;
    if (own->width > known)
        return cmg_remark(remarks, CMG_NOTICE_MODEL,
                          cmg_format(error,
                                     "%s: the states of episode %s have %d columns, and the model "
                                     "explains only %d; see that it is the one they were recorded "
                                     "with",
                                     own->file, own->episode, own->width, known));
    return own->qpos_column > 0 || own->clock != CMG_CLOCK_TICKS ||
           cmg_remark(remarks, CMG_NOTICE_MODEL,
                      cmg_format(error,
                                 "%s: the states of episode %s seem to start with a time, but the "
                                 "model leaves no column for one; see that it is the one they "
                                 "were recorded with",
                                 own->file, own->episode));
}

static bool remark_on_time(const cmg_dataset *dataset, int64_t episode, const states *own,
                           cmg_remarks *remarks, cmg_error *error) {
    const cmg_found_episode *found = dataset->state->episodes[episode];
    return !dataset->has_time || own->qpos_column > 0 || found->time != CMG_TIME_NONE ||
           cmg_remark(remarks, CMG_NOTICE_COUNTED_TIME,
                      cmg_format(error,
                                 "%s: episode %s has no times, so its `time` counts %g rows a "
                                 "second; --rate sets that",
                                 own->file, own->episode,
                                 cmg_episode_rate(dataset->state->input, found)));
}

/* A reader checks the model as it enters an episode, which then comes before any row. */
static bool try_episode(cmg_dataset *dataset, int64_t episode, cmg_reader **reader,
                        cmg_error *error) {
    cmg_run run;
    *reader = *reader ? *reader : cmg_reader_new(dataset, error);
    return *reader && cmg_reader_read(*reader, dataset->episode_offset[episode], 1, &run, error);
}

bool cmg_check_widths(cmg_dataset *dataset, const cmg_exchange *exchange, cmg_remarks *remarks,
                      cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    const cmg_pose_source *joints = cmg_open_joints(&state->first_scene->plan);
    dataset->has_time = dataset->row_count > 0 && state->all_timed;
    if (!joints || dataset->row_count == 0)
        return true;
    states lead, own;
    bool ok = find_states(dataset, state->lead, &lead, error);
    dataset->has_time |= lead.qpos_column > 0 && state->all_may_be_timed;
    /* The scenes that come from one text differ only in sizes and places. */
    bool has_one_model = state->choice.kind != CMG_SCENE_OWN;
    cmg_reader *reader = NULL;
    for (int64_t i = 0; ok && i < dataset->episode_count; i++) {
        if (!state->episodes[i] || state->episodes[i]->rows == 0 ||
            !(has_one_model || dataset->episodes[i].scene == 0))
            continue;
        bool is_mine = !exchange || i * exchange->size / dataset->episode_count == exchange->rank;
        ok = find_states(dataset, i, &own, error) && check_alike(&lead, &own, error) &&
             (!is_mine ||
              !cmg_fits_loosely(joints->binding, own.width, own.qpos_column, own.clock) ||
              try_episode(dataset, i, &reader, error)) &&
             remark_on_model(joints->binding, &own, remarks, error) &&
             remark_on_time(dataset, i, &own, remarks, error);
    }
    cmg_reader_free(reader);
    return ok;
}
