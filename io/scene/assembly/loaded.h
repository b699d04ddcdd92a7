/* What the scene loader gives. */
#ifndef CMG_IO_SCENE_LOADED_H
#define CMG_IO_SCENE_LOADED_H

#include "core/kinematics/tree.h"
#include "core/scene.h"
#include "core/text.h"
#include "io/hash.h"
#include "io/scene/assembly/source.h"

typedef enum {
    /* One array holds the poses of the bodies that are not fixed, or of all, in the scene's order.
     * It is then the scene's only binding. */
    CMG_BINDING_POSES,
    CMG_BINDING_BODY, /* `source` gives the pose of `body` */
    CMG_BINDING_TREE  /* joint positions give the poses of the bodies that `tree` moves */
} cmg_binding_kind;

typedef struct {
    cmg_binding_kind kind;

    /* CMG_BINDING_POSES: the array may instead be qpos [N, 5], for cmg_step_poses. */
    bool takes_step_qpos;

    int body;
    cmg_source source;

    /* Its links name the scene's bodies, and its joints' columns count from `column`. */
    cmg_tree *tree;
    /* NULL for the episode's `states` or `qpos`, in which the reader finds where qpos starts. */
    char *dataset;
    int column;
    int column_count; /* the scene says that exactly so many columns are its joints, or 0 */
    /* The widths of qpos, qvel and the activations. A URDF has only the first. */
    int position_count, velocity_count, activation_count;
    /* The tree's row holds the joints' values, then seven for each of these. Where a source has no
     * orientation, the reader gives the identity, and the link keeps the model's own. */
    cmg_source *placed;
    int placed_count;
    char *model;    /* names it in messages */
    bool unchecked; /* the scene asks that the recording not be checked against the model */
} cmg_binding;

typedef enum {
    CMG_MISSING_FILE,  /* a mesh that is not found */
    CMG_MISSING_SHAPE, /* a shape that is not supported */
    CMG_MISSING_POSE   /* a colliding body whose pose the rows do not give */
} cmg_missing_kind;

typedef struct {
    cmg_missing_kind kind;
    char *line;   /* "BODY:SHAPE (cause)", as the label file lists it */
    char *remedy; /* the same text for all that it mends */
} cmg_missing;

/* What a scene reads and lacks. A zeroed one is empty, and no list holds an item twice. */
typedef struct {
    cmg_strings files;   /* meshes, included files and robots' models */
    cmg_strings folders; /* in which files were found that were not where the text says */
    cmg_missing *missing;
    size_t missing_count, missing_capacity;
    void *seen; /* a search tree of the lists' items */
    /* Scenes with equal outlines have the same bodies, shapes, pairs and joints, whatever their
     * sizes and places. Each reader adds to it. */
    cmg_digest outline;
    bool has_model;    /* MJCF or URDF */
    bool uses_episode; /* it asked for the episode's values */
} cmg_scene_survey;

/* Every body that is not fixed is in exactly one binding. */
typedef struct {
    cmg_scene *scene;
    cmg_binding *bindings;
    int binding_count;
    size_t binding_capacity;
    cmg_scene_survey survey;
} cmg_loaded_scene;

#endif
