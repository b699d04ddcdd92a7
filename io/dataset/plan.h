/* Which datasets of an episode the scene needs, and what shape each must have. */
#ifndef CMG_IO_PLAN_H
#define CMG_IO_PLAN_H

#include "io/dataset/choice.h"

enum { CMG_POSE_VALUES = 7, CMG_STEP_QPOS_VALUES = 5, CMG_MAX_ROW_VALUES = 1 << 20 };

typedef enum {
    CMG_FORM_POSES,   /* one dataset of poses, or the step scene's qpos */
    CMG_FORM_SOURCES, /* each body has its source */
    CMG_FORM_MODEL    /* one dataset of joint positions */
} cmg_form;

typedef struct {
    int64_t first, last;
} cmg_column_range;

typedef struct {
    int dataset, orientation; /* slots, or -1 */
} cmg_body_slots;

/* An episode has one array in each slot. With sources, slot i is names[i]; otherwise the only slot
 * takes the first of `names` that the episode has. */
typedef struct {
    cmg_form form;
    cmg_scene_file file; /* unless the scene is a model */
    cmg_strings names;
    int slot_count;
    cmg_column_range *used; /* for each slot */
    cmg_body_slots *bodies; /* with sources */
    int moving_count;       /* bodies without a fixed pose */
    bool takes_step_qpos;
} cmg_plan;

/* The caller frees `plan`, on failure too. */
bool cmg_plan_make(const cmg_input *input, const cmg_scene_choice *choice, cmg_plan *plan,
                   cmg_error *error);
void cmg_plan_free(cmg_plan *plan);

/* Whether an array with rows fits its slot. The message goes on from the array's name. */
bool cmg_plan_check(const cmg_plan *plan, int slot, const cmg_array *array, cmg_error *error);

/* [N, bodies, 7] or [N, bodies * 7]. */
bool cmg_holds_poses(const cmg_array *array, int bodies);
bool cmg_is_step_qpos(const cmg_array *array);
/* Whether the last part of a dataset's path is `states`. */
bool cmg_is_states(const char *path);
/* Without the / or ./ that it may start with. */
const char *cmg_relative_name(const char *path);

/* The slot that holds the quaternion of a body's source, or -1. */
static inline int cmg_quaternion_slot(const cmg_plan *plan, int body) {
    bool with_position = plan->file.sources[body].form == CMG_SOURCE_COLUMNS;
    return with_position ? plan->bodies[body].dataset : plan->bodies[body].orientation;
}

/* Where component i of w, x, y, z lies among a quaternion's four stored values. */
static inline int cmg_quaternion_index(cmg_quaternion_order order, int i) {
    return order == CMG_ORDER_XYZW ? (i + 3) % 4 : i;
}

#endif
