/* Tells an episode's story from its touches, which may come in runs of any length. */
#ifndef CMG_CORE_EVENTS_DETECTOR_H
#define CMG_CORE_EVENTS_DETECTOR_H

#include "core/events/cast.h"
#include "core/events/story.h"

enum { CMG_DEFAULT_EVENT_ROWS = 3 };

/* The next rows of an episode, as a label file holds them. Row i has the entries from offset[i] -
 * offset[0] up to the next, so offsets may be a slice of a file's. */
typedef struct {
    size_t count;
    const uint8_t *status; /* [count]; invalid rows are passed over */
    const double *time;    /* [count]; if NULL, the row's number over `rate` */
    double rate;           /* rows a second; above 0 */

    const int64_t *touch_offset; /* [count + 1] */
    const int32_t *touch_pair;
    const float *touch_normal; /* [touches, 3] */
    const float *touch_slip;
    const uint8_t *touch_mode;

    /* Of the loose bodies. An object that has no height hangs on a joint: it is held only from
     * opposed sides, and has no support. */
    const int64_t *height_offset; /* [count + 1] */
    const int32_t *height_body;
    const float *height;
} cmg_event_rows;

typedef struct cmg_detector cmg_detector;

/* The cast must outlive it. pair_body is [pair_count, 2]. Changes that last under `min_rows` do not
 * count. */
cmg_detector *cmg_detector_new(const cmg_cast *cast, const int32_t *pair_body, int32_t pair_count,
                               int64_t min_rows, cmg_error *error);
void cmg_detector_free(cmg_detector *detector);

/* Fails on an index out of range. Only the story takes memory that grows. */
bool cmg_detector_feed(cmg_detector *detector, const cmg_event_rows *rows, cmg_error *error);

/* Ends the episode. The story holds until the detector's next call, which starts another. */
bool cmg_detector_finish(cmg_detector *detector, cmg_story *story, cmg_error *error);

#endif
