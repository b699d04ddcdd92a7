/* ManiSkill, which describes each file in a .json beside it. */
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/recorders/tasks/peg_sizes.h"
#include "io/recorders/tasks/tasks.h"

enum { USUAL_RATE = 20 };

static bool is_episode(cmg_place group) {
    return strncmp(cmg_last_part(group.path), "traj_", strlen("traj_")) == 0 &&
           cmg_store_find(group, "env_states").kind != CMG_OBJECT_ABSENT;
}

/* It leaves the facts NULL if there is no such file. */
static void read_beside(const char *file, cmg_recording *recording) {
    cmg_error ignored;
    const char *dot = strrchr(cmg_last_part(file), '.');
    char *path =
        cmg_format(&ignored, "%.*s.json", (int)(dot ? (size_t)(dot - file) : strlen(file)), file);
    recording->facts = path ? json_load_file(path, 0, NULL) : NULL;
    recording->facts_file = recording->facts ? json_string_nocheck(path) : NULL;
    free(path);
}

static bool recognise(cmg_place top, cmg_recording *recording) {
    if (!cmg_any_group(top, is_episode))
        return false;
    read_beside(top.store->path, recording);
    /* The shard may be a link to a file that has its description beside it. */
    char *real = recording->facts ? NULL : realpath(top.store->path, NULL);
    if (real)
        read_beside(real, recording);
    free(real);
    recording->task = json_string_value(cmg_fact_at(recording->facts, "env_info", "env_id"));
    const json_t *keywords = cmg_fact_at(recording->facts, "env_info", "env_kwargs");
    const json_t *rate = cmg_fact_at(keywords, "sim_config", "control_freq");
    rate = rate ? rate : json_object_get(keywords, "control_freq");
    recording->rate = json_is_number(rate) ? json_number_value(rate) : USUAL_RATE;
    return true;
}

static cmg_order_choice order_of(const cmg_recording *recording, const char *path) {
    (void)recording;
    (void)path;
    return (cmg_order_choice){CMG_ORDER_WXYZ, "wxyz, as ManiSkill stores them"};
}

const cmg_recorder CMG_MANISKILL = {.name = "ManiSkill",
                                    .recognise = recognise,
                                    .order = order_of,
                                    .bodies = "env_states/actors/*",
                                    .named_states = &CMG_MANISKILL_STATES,
                                    .breadth_first = true,
                                    .has_scene = cmg_has_known_task,
                                    .read_scene = cmg_read_known_task,
                                    .read_values = cmg_read_peg_values};
