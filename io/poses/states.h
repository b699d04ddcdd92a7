/* MuJoCo's flattened states: maybe a time, then qpos and qvel, and maybe more. */
#ifndef CMG_IO_POSES_STATES_H
#define CMG_IO_POSES_STATES_H

#include "io/scene/assembly/loaded.h"
#include "io/store/array.h"

/* What the first column does in the first rows. */
typedef enum {
    CMG_CLOCK_NONE, /* it falls, or is negative and does not rise as a time would */
    CMG_CLOCK_STILL,
    CMG_CLOCK_UNEVEN, /* it may be a time that is uneven, reset or negative */
    CMG_CLOCK_TICKS   /* it rises by even steps between resets, or as the recorder's times do */
} cmg_clock;

/* `is_expected` says that the recorder puts a time there. */
bool cmg_judge_clock(const cmg_array *array, bool is_expected, cmg_clock *clock, cmg_error *error);

/* Where the model's qpos starts in the array's rows: 1 after a time, or else 0. If the width does
 * not fit, or leaves it open, -1 with a message that goes on from the array's name. */
int cmg_find_qpos(const cmg_binding *model, const char *name, int64_t width, cmg_clock clock,
                  cmg_error *error);

#endif
