/* A value that takes a change only once it has lasted. Every change is thus learnt equally late, so
 * several such values are always in step. */
#ifndef CMG_CORE_EVENTS_STEADY_H
#define CMG_CORE_EVENTS_STEADY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t row;
    double time, clock;          /* as recorded; and going on where that falls or stands */
    float height, height_before; /* of the object, in this row and the valid one before */
} cmg_moment;

typedef struct {
    int32_t value, next;
    int64_t next_rows; /* for how long `next` has lasted */
    cmg_moment since, next_since;
} cmg_steady;

/* True if the value changed; it then did so at `since`. */
static inline bool cmg_steady_see(cmg_steady *steady, int32_t seen, const cmg_moment *now,
                                  int64_t min_rows) {
    if (seen == steady->value) {
        steady->next_rows = 0;
        return false;
    }
    if (steady->next_rows == 0 || seen != steady->next) {
        steady->next = seen;
        steady->next_rows = 0;
        steady->next_since = *now;
    }
    if (++steady->next_rows < min_rows)
        return false;
    *steady = (cmg_steady){.value = seen, .since = steady->next_since};
    return true;
}

#endif
