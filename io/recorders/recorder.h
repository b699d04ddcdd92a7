/* What is known of a program that writes recordings. A new one is a file in this folder, and a row
 * of the table in recognise.c. */
#ifndef CMG_IO_RECORDER_H
#define CMG_IO_RECORDER_H

#include <jansson.h>

#include "io/scene/assembly/source.h"
#include "io/store/array.h"

typedef struct cmg_recorder cmg_recorder;

/* A file, or a part of one, as its recorder left it. */
typedef struct {
    const cmg_recorder *recorder;
    json_t *facts;       /* its own description, such as env_args; or NULL */
    json_t *facts_file;  /* a string: the file that `facts` came from, if it lies apart; or NULL */
    json_t *task_scenes; /* the texts that were written for its task, by what the episodes name */
    const char *task;    /* within `facts`, such as "PickCube-v1"; or NULL */
    double rate;         /* rows a second, or 0 if it does not say */
    double format_version; /* Isaac Lab's; 0 without one */
} cmg_recording;

typedef struct {
    cmg_place group;
    cmg_slice slice; /* to select in each of its arrays that has a row for every step */
    const cmg_recording *recording;
} cmg_recorded_episode;

/* The caller frees each member, after a failure too. */
typedef struct {
    char *text;
    char *origin;    /* for the summary, such as "the known task PickCube-v1" */
    char *place;     /* starts each message; NULL for the origin */
    char *directory; /* that its relative paths start from; NULL for the shard's */
    char *path;      /* of its own file, or NULL */
} cmg_scene_text;

typedef struct {
    cmg_quaternion_order order; /* unset if only the user can tell */
    char reason[160];           /* such as "xyzw, as Isaac Lab's format_version is 1" */
} cmg_order_choice;

/* All but the name may be left zero. */
struct cmg_recorder {
    const char *name;
    /* Whether `top` is the top of one of its recordings. If so it fills in what that tells. */
    bool (*recognise)(cmg_place top, cmg_recording *recording);
    bool nests; /* it is also looked for in a file's groups, where recordings get copied to */

    /* Of the quaternions in the dataset with this full path. */
    cmg_order_choice (*order)(const cmg_recording *recording, const char *path);
    const char *never_episode; /* a glob for groups that only look like episodes */
    const char *bodies;        /* a glob for where an episode has its bodies' poses */
    const struct cmg_named_states *named_states; /* if it has a dataset for each body */
    bool breadth_first;                          /* the order of a robot's joints */
    bool states_have_time;
    bool reads_all_as_numbers; /* its loader takes every dataset below an episode for numbers */

    /* Whether a group is an episode whose scene the recorder can give. Every group is asked, unless
     * the user or the file gives a scene. */
    bool (*has_scene)(const cmg_recording *recording, cmg_place group);
    bool has_one_scene; /* which then holds for all episodes */
    bool (*read_scene)(const cmg_recorded_episode *episode, cmg_scene_text *scene,
                       cmg_error *error);
    /* Numbers for an attribute that the episode does not have. It may leave `*found` false. */
    bool (*read_values)(const cmg_recorded_episode *episode, const char *attribute, double *values,
                        int count, bool *found, cmg_error *error);
    /* The body of a model that it moved. It may leave `placement->body` NULL. */
    bool (*place_body)(const cmg_recorded_episode *episode, cmg_placement *placement,
                       cmg_error *error);
    /* Datasets at the root that mark each episode's last row among flat rows. NULL ends them. */
    const char *const *end_marks;
};

extern const cmg_recorder CMG_ISAAC_LAB, CMG_ROBOSUITE, CMG_MANISKILL, CMG_D4RL, CMG_PLAIN;

void cmg_scene_text_free(cmg_scene_text *scene);

/* Whether one of the first few groups within this one passes the test. A damaged or unfinished
 * episode may come first, so several get a say. */
bool cmg_any_group(cmg_place group, bool (*test)(cmg_place group));
/* The path of the group `data` in `top`, for the caller to free; or NULL. */
char *cmg_data_path(cmg_place top);
/* JSON from an attribute or a dataset, or NULL. */
json_t *cmg_read_facts(cmg_place group, const char *name);
/* facts[outer][inner], or NULL. */
const json_t *cmg_fact_at(const json_t *facts, const char *outer, const char *inner);

/* Opens one of the episode's arrays, without the proof, and selects its slice. */
bool cmg_peek_episode_array(const cmg_recorded_episode *episode, const char *name, cmg_array *array,
                            cmg_error *error);

#endif
