/* Who takes part in events: the hands, the objects, and the bodies that are neither. */
#ifndef CMG_CORE_EVENTS_CAST_H
#define CMG_CORE_EVENTS_CAST_H

#include "core/cmg.h"

static inline bool cmg_is_hand(const cmg_cast *cast, int32_t member) {
    return member < cast->hand_count;
}

static inline bool cmg_is_object(const cmg_cast *cast, int32_t member) {
    return member >= cast->hand_count && member < cast->hand_count + cast->object_count;
}

#endif
