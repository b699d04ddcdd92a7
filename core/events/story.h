/* What happens to the objects in one episode. Objects, hands and supports are a cast's members, and
 * rows count from the episode's first. */
#ifndef CMG_CORE_EVENTS_STORY_H
#define CMG_CORE_EVENTS_STORY_H

#include "core/cmg.h"

/* The first such event's row, or -1. */
int64_t cmg_first_event(const cmg_story *story, int32_t kind, int32_t object);

#endif
