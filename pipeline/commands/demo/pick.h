/* The pick demo: an arm picks up cubeA and sets it on cubeB. The motion is scripted, not simulated.
 * Three episodes in eight have a fault: the cube slips in the grip, or is dropped, or the fingers
 * hit the table. */
#ifndef CMG_PIPELINE_DEMO_PICK_H
#define CMG_PIPELINE_DEMO_PICK_H

#include "pipeline/commands/demo/episodes.h"

/* A state is the time, qpos and qvel. An action is where the robot's joints go next. */
enum { CMG_PICK_ROWS = 200, CMG_PICK_STATE = 1 + 21 + 19, CMG_PICK_ACTION = 7 };

#define CMG_PICK_DEMO                                                                              \
    ((cmg_demo){.row_count = 4800, .usual_rows = CMG_PICK_ROWS, .unevenness = 0.1})

/* The MJCF, and what robomimic would say of the environment. */
extern const char CMG_PICK_MODEL[], CMG_PICK_ENV_ARGS[];

/* Fills in a whole episode, and returns its fault: "none", "slip", "drop" or "hit". */
const char *cmg_play_pick(const cmg_demo *demo, int64_t episode, double states[][CMG_PICK_STATE],
                          double actions[][CMG_PICK_ACTION]);

#endif
