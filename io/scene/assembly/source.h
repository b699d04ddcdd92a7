/* Where an episode's arrays hold one pose. */
#ifndef CMG_IO_SCENE_SOURCE_H
#define CMG_IO_SCENE_SOURCE_H

#include "core/cmg.h"

enum { CMG_MAX_SCENE_BYTES = 64 << 20 };

typedef enum { CMG_ORDER_UNSET, CMG_ORDER_WXYZ, CMG_ORDER_XYZW } cmg_quaternion_order;

typedef enum {
    CMG_SOURCE_NONE,
    CMG_SOURCE_COLUMNS, /* seven columns of `dataset`, from `column` */
    CMG_SOURCE_SPLIT,   /* positions in `dataset`; quaternions in `orientation`, if it is set */
    CMG_SOURCE_MATRIX   /* `dataset` is [N, 4, 4] */
} cmg_source_form;

/* Paths are relative to the episode's group. Columns count through a flattened row. */
typedef struct {
    cmg_source_form form;
    char *dataset, *orientation;
    int column;
    cmg_quaternion_order order;
    /* A split source's arrays may hold several poses, as mocap_pos [N, 2, 3] does: `pose_count` of
     * them (0 stands for 1), of which this is number `pose_index`. */
    int pose_count, pose_index;
} cmg_source;

/* A model's body that the recorder moved. The pose stands in for the body's own in its parent's
 * frame, which is the world's for a child of the world. */
typedef struct {
    const char *body;  /* its name in the model, without any prefix */
    cmg_source source; /* one without an orientation keeps the model's */
    cmg_pose pose;     /* if the source's form is CMG_SOURCE_NONE */
} cmg_placement;

#endif
