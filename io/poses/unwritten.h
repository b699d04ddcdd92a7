/* A recorder that sized its arrays and then stopped early leaves zeros, and no record of it. */
#ifndef CMG_IO_POSES_UNWRITTEN_H
#define CMG_IO_POSES_UNWRITTEN_H

#include "io/poses/plan.h"

/* Of an episode's closing rows in which every value that is read is zero, `first_zero` gets the
 * first; and `written` the same if a jump far beyond any earlier step leads to them. Otherwise, and
 * where zeros make a row invalid anyway, each gets the number of rows. There is an array for each
 * slot. */
bool cmg_find_unwritten(const cmg_pose_plan *plan, const cmg_array *arrays, int64_t *first_zero,
                        int64_t *written, cmg_error *error);

#endif
