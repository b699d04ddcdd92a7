/* What the scene loader is asked for. */
#ifndef CMG_IO_SCENE_REQUEST_H
#define CMG_IO_SCENE_REQUEST_H

#include "core/text.h"
#include "io/scene/assembly/source.h"

/* Numbers that the episode gives, such as a size: those of its `dataset`, or else of its
 * `attribute`. It fills exactly `count` values, or fails with the cause. */
typedef bool cmg_episode_values(void *context, const char *dataset, const char *attribute,
                                double *values, int count, cmg_error *error);

/* How the caller's user spells each way out, such as "--mesh-dir", for the messages. */
typedef struct {
    const char *mesh_dir, *robot, *skip_missing;
    bool none; /* the command takes no such options, so only the environment can help */
} cmg_option_names;

typedef struct cmg_read_model cmg_read_model;

/* All but the first three may be left zero. */
typedef struct {
    const char *text;      /* UTF-8: JSON, MJCF, or the word "step" */
    const char *place;     /* starts each message */
    const char *directory; /* that the text's relative paths start from */
    const char *const *mesh_dirs;
    int mesh_dir_count;
    const cmg_strings *found_dirs; /* where an earlier run found files, or NULL */
    const char *robot; /* a file that stands in for the model of the scene's only robot */
    bool skip_missing;
    cmg_option_names option_names;
    /* Where one thread keeps the MJCF text that it read last, which spares parsing the next if only
     * its sizes and poses differ. The options above and the files must not change meanwhile. */
    cmg_read_model **last_model;

    /* What the recorder and the episode say. */
    bool breadth_first;              /* the order of a URDF's joints without `joint_names` */
    bool has_mocap;                  /* the episode has mocap_pos and mocap_quat */
    const cmg_placement *placements; /* for a text that is MJCF */
    int placement_count;
    cmg_episode_values *episode_values;
    void *episode;
} cmg_scene_request;

#endif
