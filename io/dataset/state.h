/* What the parts of a dataset share among themselves. */
#ifndef CMG_IO_STATE_H
#define CMG_IO_STATE_H

#include "io/dataset/episode_scene.h"
#include "io/dataset/findings.h"
#include "io/dataset/scene_choice.h"
#include "io/shared_cache.h"

/* The shard that a thread is in. Zeroed, it is in none. */
typedef struct {
    cmg_store *store;
    int32_t index;
    cmg_recording root; /* once it was needed */
    cmg_read_model *last_model;
} cmg_open_shard;

struct cmg_dataset_state {
    const cmg_input *input;
    cmg_strings paths; /* as listed, label files included */
    cmg_scene_choice choice;
    cmg_scene_needs needs; /* of the one scene; where episodes have their own, of any model */

    cmg_bytes pooled;                   /* every rank's findings */
    const cmg_found_episode **episodes; /* within them; NULL outside the part */
    cmg_stamp *stamps;                  /* that the shards had when they were scanned */
    int64_t lead;           /* the first episode whose scene counts; all parts examine it */
    int64_t *scene_episode; /* an examined episode with each scene, or -1 */
    int64_t other_outline;  /* the first episode whose outline is not the lead's, or -1 */
    bool has_rows;
    bool all_timed, all_may_be_timed; /* the second counts on a time in a model's states */

    cmg_shared_cache scenes;
    const struct cmg_ready_scene *first_scene;
    cmg_open_shard text_shard; /* open while the scenes' texts are asked for in turn */
};

/* An empty episode decides nothing for the others, and goes with the first scene. */
static inline bool cmg_scene_counts(const cmg_dataset_state *state,
                                    const cmg_found_episode *found) {
    return found->has_scene && (found->rows > 0 || !state->has_rows);
}

/* The rows a second of an episode without times. */
static inline double cmg_episode_rate(const cmg_input *input, const cmg_found_episode *found) {
    const double usual = 20;
    if (input->rate > 0)
        return input->rate;
    return found->rate > 0 ? found->rate : usual;
}

#endif
