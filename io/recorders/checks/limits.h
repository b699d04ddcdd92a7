/* A robot's recorded joints against the limits in its model. */
#ifndef CMG_IO_RECORDERS_CHECKS_LIMITS_H
#define CMG_IO_RECORDERS_CHECKS_LIMITS_H

#include "io/recorders/checks/rows.h"
#include "io/scene/assembly/loaded.h"

#define CMG_UNLESS_RIGHT "If the scene is right, add \"check\": false to its robot"

/* `sample` holds the joints in rows from all over the episode. */
bool cmg_check_limits(const cmg_recorded_episode *episode, const cmg_binding *robot,
                      const cmg_checked_rows *sample, cmg_error *error);

static inline bool cmg_fail_in_episode(const cmg_recorded_episode *episode, cmg_error *error) {
    return cmg_fail_at(error, "%s: episode %s", episode->group.store->path, episode->group.path);
}

#endif
