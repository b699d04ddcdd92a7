/* A pose source fills some bodies' poses from an episode's arrays. A scene has a list of them. */
#ifndef CMG_IO_POSES_SOURCE_H
#define CMG_IO_POSES_SOURCE_H

#include "io/scene/assembly/loaded.h"
#include "io/store/view.h"

enum { CMG_POSE_VALUES = 7, CMG_STRIP_ROWS = 128 };

typedef struct cmg_source_kind cmg_source_kind;

/* A slot is one of the episode's arrays. */
typedef struct {
    const cmg_source_kind *kind;
    const cmg_scene *scene;
    const cmg_binding *binding;
    const cmg_source *place;                     /* of one pose */
    const char *name;                            /* of its body or model */
    int slot, orientation_slot, quaternion_slot; /* each may be -1 */
    /* It gives a placed link of the tree whose source it follows in the list, and no body. */
    bool is_placed;
} cmg_pose_source;

/* Few enough rows that columns are interleaved within the first-level cache. */
typedef struct {
    const cmg_array_view *views;        /* for each slot */
    const cmg_quaternion_order *orders; /* for each slot, where the scene gives none */
    size_t skip, rows;                  /* of the views' rows */
    char *values;                       /* where the source's first goes in the strip's first row */
    cmg_real type;
    size_t row_length;

    /* For a joint tree. */
    cmg_poser *poser;
    int qpos_column;
    double *room; /* for a strip of the tree's rows */
} cmg_strip;

struct cmg_source_kind {
    /* Whether an array with rows fits. The message goes on from the array's name. */
    bool (*check)(const cmg_pose_source *source, int slot, const cmg_array *array,
                  cmg_error *error);
    void (*fill)(const cmg_pose_source *source, const cmg_strip *strip);
    bool needs_doubles;
};

/* Seven columns; a position and maybe an orientation; all the scene's poses in one array; the step
 * scene's qpos; 4 x 4 matrices; joint positions. */
extern const cmg_source_kind CMG_COLUMNS_SOURCE, CMG_SPLIT_SOURCE, CMG_POSE_LIST_SOURCE,
    CMG_STEP_SOURCE, CMG_MATRIX_SOURCE, CMG_JOINTS_SOURCE;

/* The order of the source's quaternions, if it has any. */
static inline cmg_quaternion_order cmg_source_order(const cmg_pose_source *source,
                                                    const cmg_quaternion_order *slot_orders) {
    if (source->quaternion_slot < 0)
        return CMG_ORDER_UNSET;
    return source->place && source->place->order ? source->place->order
                                                 : slot_orders[source->quaternion_slot];
}

static inline int64_t cmg_last_axis(const cmg_array *array) {
    return array->rank >= 2 ? array->shape[array->rank - 1] : 0;
}

#endif
