/* The sizes of ManiSkill's PegInsertionSide, which it draws anew in each episode and does not
 * record. They follow from the episode's seed in the .json beside the file. */
#ifndef CMG_IO_RECORDERS_PEG_SIZES_H
#define CMG_IO_RECORDERS_PEG_SIZES_H

#include "io/recorders/recorder.h"

typedef struct {
    double half_length; /* of the peg, and of the box with the hole */
    double radius;      /* half of the peg's width */
    double centre[2];   /* of the hole, in y and z */
    uint32_t seed;
} cmg_peg_sizes;

bool cmg_draw_peg_sizes(const cmg_recorded_episode *episode, cmg_peg_sizes *sizes,
                        cmg_error *error);

/* A recorder's read_values, for the attributes that the task's scene names. */
bool cmg_read_peg_values(const cmg_recorded_episode *episode, const char *attribute, double *values,
                         int count, bool *found, cmg_error *error);

#endif
