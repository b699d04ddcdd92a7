#include "io/dataset/model_fit.h"

#include <stdio.h>
#include <string.h>

#include "io/poses/evidence.h"

bool cmg_fits_loosely(const cmg_binding *model, int64_t width, int qpos_column, cmg_clock clock) {
    return width > qpos_column + model->position_count + model->velocity_count ||
           (qpos_column == 0 && clock == CMG_CLOCK_TICKS);
}

/* robosuite writes a time, qpos, qvel and, through mujoco-py, the activations. Its forks may add to
 * those, so velocities that agree outweigh the width. */
static void compare_width(const cmg_model_rows *rows, cmg_evidence *evidence) {
    const cmg_binding *model = rows->model;
    int width = 1 + model->position_count + model->velocity_count;
    if (rows->array->width != width + model->activation_count)
        snprintf(evidence->against, sizeof evidence->against,
                 "it has %lld columns, but robosuite writes %d for the model",
                 (long long)rows->array->width, width + model->activation_count);
}

bool cmg_check_model(const cmg_dataset *dataset, int64_t episode, const cmg_pose_plan *plan,
                     const cmg_array *arrays, int qpos_column, cmg_error *error) {
    const cmg_dataset_state *state = dataset->state;
    const cmg_found_episode *found = state->episodes[episode];
    const cmg_pose_source *joints = cmg_open_joints(plan);
    if (!joints || joints->binding->position_count == 0 || joints->binding->unchecked ||
        state->input->only_episode)
        return true;
    cmg_model_rows rows = {
        joints->binding, &arrays[joints->slot], found->written, qpos_column,
        cmg_fits_loosely(joints->binding, arrays[joints->slot].width, qpos_column, found->clock)};
    bool is_own = state->choice.kind == CMG_SCENE_OWN;
    if (is_own && !rows.is_loose)
        return true;
    cmg_evidence evidence;
    if (!cmg_find_evidence(&rows, &evidence, error))
        return false;
    const char *name = cmg_slot_name(plan, joints->slot, found->usual);
    if (!*evidence.against && !evidence.agrees && rows.is_loose && !is_own &&
        strcmp(found->recorder, CMG_ROBOSUITE.name) == 0 && strcmp(name, "states") == 0)
        compare_width(&rows, &evidence);
    return !*evidence.against ||
           cmg_fail(error,
                    "%s: episode %s: %s was not recorded with this model: %s; %s. A model of only "
                    "some of the joints goes among a JSON scene's \"robots\", with their "
                    "\"column\" in \"joints\", and \"check\": false",
                    dataset->shards[dataset->episodes[episode].shard].path,
                    dataset->episodes[episode].name, name, evidence.against,
                    is_own ? "give the right one with --scene, or leave the episode out with "
                             "--episodes"
                           : "give the right one, or leave out --scene if the file has its own");
}
