/* Whether a dataset looks like poses, judged by its name, its shape and a few of its rows. */
#ifndef CMG_IO_INSPECT_POSE_DATA_H
#define CMG_IO_INSPECT_POSE_DATA_H

#include "io/store/array.h"

typedef enum {
    CMG_DATA_OTHER,
    CMG_DATA_POSE_LIST,   /* nothing but `pose_count` poses, more than one */
    CMG_DATA_COLUMNS,     /* `pose_count` poses, which start at `columns` */
    CMG_DATA_FLAT_STATE,  /* the same; `body_count` of bodies, then those of robots' bases */
    CMG_DATA_MATRIX,      /* [N, 4, 4] */
    CMG_DATA_POSITION,    /* [N, 3] */
    CMG_DATA_ORIENTATION, /* [N, 4] */
    CMG_DATA_STEP_QPOS    /* qpos [N, 5] */
} cmg_data_kind;

enum { CMG_MOST_POSE_COLUMNS = 32 };
/* In ManiSkill 2's flat state, two velocities follow each pose; and joints, those of a robot. */
enum { CMG_FLAT_POSE_WIDTH = 13 };

typedef struct {
    cmg_data_kind kind;
    int pose_count, body_count;
    int columns[CMG_MOST_POSE_COLUMNS];
} cmg_pose_data;

/* `name` is the last part of the array's path. */
bool cmg_judge_pose_data(const cmg_array *array, const char *name, cmg_pose_data *data,
                         cmg_error *error);

#endif
