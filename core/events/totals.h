/* What happened to each object, summed over episodes. */
#ifndef CMG_CORE_EVENTS_TOTALS_H
#define CMG_CORE_EVENTS_TOTALS_H

#include "core/events/cast.h"
#include "core/events/story.h"

typedef struct {
    int32_t support;
    int64_t count;
} cmg_placings;

typedef struct {
    int64_t events[CMG_EVENT_KINDS];        /* in all */
    int64_t episodes_with[CMG_EVENT_KINDS]; /* at least one such event */
    int64_t held_rows;
    double held_seconds;
    cmg_placings *set_on; /* the commonest first; landings after a drop are not counted */
    size_t set_on_count, set_on_capacity;
    unsigned kinds_seen; /* in the latest episode, a bit for each */
} cmg_object_totals;

typedef struct {
    const cmg_cast *cast;
    int64_t episodes;
    cmg_object_totals *of; /* [hand_count + object_count], by member; the hands' stay zero */
} cmg_event_totals;

bool cmg_event_totals_init(cmg_event_totals *totals, const cmg_cast *cast, cmg_error *error);
bool cmg_event_totals_add(cmg_event_totals *totals, const cmg_story *story, cmg_error *error);
void cmg_event_totals_free(cmg_event_totals *totals);

/* Whether the story's event `index`, a place, ends a fall that began with a drop. */
bool cmg_is_landing(const cmg_story *story, size_t index);

#endif
