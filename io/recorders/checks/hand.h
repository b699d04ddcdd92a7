/* Whether a robot's model puts its hand where the episode recorded it. */
#ifndef CMG_IO_RECORDERS_CHECKS_HAND_H
#define CMG_IO_RECORDERS_CHECKS_HAND_H

#include "io/recorders/checks/rows.h"
#include "io/scene/assembly/loaded.h"

/* `*miss` is how far the positions in the dataset `hand` lie from the fixed point of a link that
 * follows them best, in metres; or 0 if the rows cannot tell. */
bool cmg_measure_hand(const cmg_recorded_episode *episode, const cmg_binding *robot,
                      const cmg_checked_rows *joints, const char *hand, double *miss,
                      cmg_error *error);

#endif
