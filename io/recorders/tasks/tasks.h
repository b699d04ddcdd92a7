/* Known tasks: scenes that are built in, for recorders that store poses but no shapes. */
#ifndef CMG_IO_RECORDERS_TASKS_H
#define CMG_IO_RECORDERS_TASKS_H

#include "io/recorders/tasks/named_states.h"

typedef struct {
    const char *name, *text;
} cmg_task;

/* The files in tasks/scenes, as the build embeds them. A NULL name ends them. */
extern const cmg_task CMG_TASKS[];

/* By a recording's name for it, or NULL. A name without a version stands for a family, whose
 * members add to it after a hyphen. */
const cmg_task *cmg_find_task(const char *name);

/* A scene for all that an episode records. Zeroed, it is empty. */
typedef struct {
    const cmg_task *task; /* that gave it sizes, or NULL */
    json_t *scene;
    cmg_strings unsized; /* recorded bodies that the task lacks; their sizes are null */
    cmg_strings absent;  /* the task's bodies that are not recorded; they are left out */
    cmg_strings markers; /* recorded, but left out as they touch nothing */
} cmg_scene_draft;

/* Whether the group is an episode with a dataset for each body, as its recorder's `states` say. */
bool cmg_has_named_states(const cmg_recording *recording, cmg_place group);
/* For such an episode. Free the draft on failure too. */
bool cmg_draft_scene(const cmg_recorded_episode *episode, cmg_scene_draft *draft, cmg_error *error);
void cmg_scene_draft_free(cmg_scene_draft *draft);

/* A recorder's has_scene and read_scene. */
bool cmg_has_known_task(const cmg_recording *recording, cmg_place group);
bool cmg_read_known_task(const cmg_recorded_episode *episode, cmg_scene_text *scene,
                         cmg_error *error);

/* False: the message is why the episode does not fit its task, and gets its place and the way out.
 */
bool cmg_fail_task(const cmg_recorded_episode *episode, cmg_error *error);

#endif
