/* An episode's scene: its text, and what the episode and its recorder add to that. */
#ifndef CMG_IO_EPISODE_SCENE_H
#define CMG_IO_EPISODE_SCENE_H

#include "io/dataset/dataset.h"
#include "io/poses/plan.h"
#include "io/recorders/recorder.h"
#include "io/scene/assembly/request.h"

cmg_option_names cmg_flag_names(const cmg_input *input);

/* The text that the episode's recorder gives, with its directory set. Free it on failure too. */
bool cmg_read_own_scene(const cmg_recorded_episode *episode, cmg_scene_text *scene,
                        cmg_error *error);

/* It points into itself, so it stays where it was filled. */
typedef struct {
    cmg_scene_request request;
    cmg_placement placement;
} cmg_episode_request;

/* The text and the episode must outlive the request. */
bool cmg_request_scene(const cmg_input *input, const cmg_scene_text *scene,
                       const cmg_recorded_episode *episode, cmg_episode_request *asked,
                       cmg_error *error);

typedef struct {
    char *dataset, *attribute; /* one of the two */
    int count;
} cmg_wanted_value;

/* What a scene reads from each episode, known before any episode is. A model is not compiled for
 * it, so its plan has only the slot of the joints. */
typedef struct {
    cmg_digest text;
    cmg_loaded_scene *loaded; /* with made-up sizes where episodes give them; NULL for a model */
    cmg_pose_plan plan;
    cmg_wanted_value *values;
    size_t value_count, value_capacity;
} cmg_scene_needs;

/* Replaces `needs`, which may be zeroed. A NULL scene stands for any model. */
bool cmg_find_needs(const cmg_input *input, const cmg_scene_text *scene, cmg_scene_needs *needs,
                    cmg_error *error);
void cmg_scene_needs_free(cmg_scene_needs *needs);

/* Of all in a request that the episode decides: first what bears on the scene's outline, then with
 * the sizes and places too. */
cmg_digest cmg_digest_request(const cmg_scene_needs *needs, const cmg_scene_request *request);
bool cmg_add_episode_values(const cmg_scene_needs *needs, const cmg_scene_request *request,
                            cmg_digest *digest, cmg_error *error);

#endif
