/* What happens to the objects in one episode. Objects, hands and supports are a cast's members, and
 * rows count from the episode's first. */
#ifndef CMG_CORE_EVENTS_STORY_H
#define CMG_CORE_EVENTS_STORY_H

#include "core/cmg.h"

/* Events of one object and row come in this order. */
typedef enum {
    CMG_GRASP,   /* it becomes held; `other` is the hand */
    CMG_LIFT,    /* held, it loses its last support, which is `other` */
    CMG_SLIP,    /* in mid-air, it starts to slide in the hand `other`, by 5 mm or more */
    CMG_RELEASE, /* the hand `other` stops holding it */
    CMG_DROP,    /* released with no support by the hand `other`, it then falls over 5 cm */
    CMG_PLACE,   /* after a lift, it has the support `other` */
    CMG_PUSH,    /* the hand `other` starts to push it, and lets go without having held it */
    CMG_EVENT_KINDS
} cmg_event_kind;

/* "grasp", "lift" and so on. */
const char *cmg_event_name(int32_t kind);

typedef struct {
    int64_t row;
    double time;
    int32_t kind, object, other;
} cmg_event;

/* Rows `start` up to `stop`, in which an object's state stays the same. */
typedef struct {
    int64_t start, stop;
    double seconds;
    int32_t object;
    int32_t hand, support; /* -1 for none; of several hands, the one that took it last */
    uint8_t mode;    /* a cmg_mode: against the hand if it is held, else against the support */
    uint8_t falling; /* with neither hand nor support, it ends lower than it began */
} cmg_span;

typedef struct {
    int64_t rows;
    const cmg_event *events; /* by row, then object, then kind */
    size_t event_count;
    /* By object, then start. An object's spans cover all rows; one that is on a joint and that no
     * hand touches, or that the episode lacks, has none. */
    const cmg_span *spans;
    size_t span_count;
} cmg_story;

/* The first such event's row, or -1. */
int64_t cmg_first_event(const cmg_story *story, int32_t kind, int32_t object);

/* Fills signal [count] for the rows from `first`: 0 until the first such event, then 1. */
void cmg_fill_signal(const cmg_story *story, int32_t kind, int32_t object, int64_t first,
                     size_t count, uint8_t *signal);

#endif
