/* What the parts of a dataset share among themselves. */
#ifndef CMG_IO_STATE_H
#define CMG_IO_STATE_H

#include "io/dataset/findings.h"
#include "io/dataset/plan.h"

typedef struct cmg_models cmg_models;   /* models.h */
typedef struct cmg_windows cmg_windows; /* windows.h */

struct cmg_dataset_state {
    const cmg_input *input;
    cmg_strings paths; /* as listed, label files included */
    cmg_scene_choice choice;
    cmg_plan plan;

    cmg_bytes pooled;                   /* every rank's findings; the next two point into it */
    const cmg_found_shard **shards;     /* one for each of the dataset's */
    const cmg_found_episode **episodes; /* one for each of the dataset's */
    int64_t *scene_episode;             /* the first episode with each scene */

    cmg_catalog *catalog; /* unless the scene is a model */
    cmg_models *models;
    cmg_windows *windows;
};

/* This rank's share of the scan. The caller holds the HDF5 lock. */
bool cmg_scan(const cmg_dataset_state *state, int rank, int size, cmg_findings *findings,
              cmg_error *error);

/* Fills the dataset's tables, lists and fingerprint from `state->pooled`. */
bool cmg_gather(cmg_dataset *dataset, cmg_error *error);

/* False, saying why no episode was found. */
bool cmg_fail_no_episodes(const cmg_dataset *dataset, cmg_error *error);

/* Opens a shard again, with HDF5 or without, and refuses it if it has changed since the scan. */
hid_t cmg_reopen_shard(const cmg_dataset *dataset, int32_t shard, cmg_error *error);
int cmg_reopen_shard_bytes(const cmg_dataset *dataset, int32_t shard, cmg_error *error);

/* The path of a slot's dataset within its episode. */
static inline const char *cmg_slot_name(const cmg_plan *plan, const cmg_found_episode *episode,
                                        int slot) {
    if (slot == plan->slot_count)
        return "time";
    return plan->names.items[plan->form == CMG_FORM_SOURCES ? slot : episode->stored[0].name];
}

#endif
