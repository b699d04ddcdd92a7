/* One object's thread of a story: from what it feels in each row to its events and spans. */
#ifndef CMG_CORE_EVENTS_THREAD_H
#define CMG_CORE_EVENTS_THREAD_H

#include "core/events/steady.h"
#include "core/events/story.h"

/* Of several touches, the mode that moves least stands for all. */
typedef enum { CMG_STUCK, CMG_TURNING, CMG_SLIPPING, CMG_UNTOLD, CMG_UNTOUCHED } cmg_motion;

/* What an object feels of one hand in a row. */
typedef struct {
    bool opposed, bears; /* it is pressed from opposed sides; from below */
    cmg_motion motion;
    float slip;          /* the least, if it is slipping */
    int32_t last_normal; /* for the detector, which chains them */
} cmg_hand_feel;

/* And of everything else. */
typedef struct {
    bool hand, other, stirred; /* it touches a hand; something else; and moves against that */
    bool rivals;               /* it has several supports */
    int32_t support;
    float support_rank;
    cmg_motion motion; /* against its supports */
} cmg_feel;

/* Between an object and one hand. */
typedef struct {
    cmg_hand_feel feel;
    cmg_steady touch, grip;
    cmg_moment touched;   /* when the present touch began */
    int64_t taken;        /* the row of its grasp, or -1 while it is not held */
    bool was_held, moved; /* during the present touch */
} cmg_hold;

/* Where the threads of an episode put their results. */
typedef struct {
    int64_t min_rows;
    int32_t hand_count;
    cmg_event *events;
    cmg_span *spans;
    size_t event_count, event_capacity, span_count, span_capacity;
    bool failed;
    cmg_error error;
} cmg_journal;

typedef struct {
    int32_t object;
    bool active, loose;
    bool settled; /* at the end of the last stretch */
    cmg_feel feel, feel_before;
    cmg_hold *holds; /* [hand_count] */
    cmg_moment now;
    int64_t height_row;   /* the start of the last stretch that gave its height */
    const float *heights; /* in that stretch, from its first row */

    cmg_steady supported, support, handled, touches_other, motion;
    bool felt_support; /* in the row before */
    bool has_moved, lifted;
    int32_t stood_on;

    float lowest;       /* since the hands last touched it */
    cmg_event let_fall; /* a release in mid-air, while it may yet prove a drop */
    bool may_drop;
    bool letting_go; /* no hand has touched it since `let_go`, but one may find it again */
    cmg_moment let_go;

    cmg_moment slip_start;
    double slipped; /* metres; negative once it is told */

    cmg_span span; /* the open one */
    cmg_moment span_start;
} cmg_thread;

/* Rows that all feel as the first does. Only their times and heights differ. */
typedef struct {
    int64_t first;
    size_t count;
    const double *times;  /* [count] */
    double time_lost;     /* by which the clock is ahead of them */
    double seconds;       /* about how long the first row lasts */
    size_t height_stride; /* from an object's height to its next */
} cmg_stretch;

/* `start` is the episode's first row. */
void cmg_thread_begin(cmg_thread *thread, const cmg_moment *start, const cmg_journal *journal);
/* Whether its feels hang on exact slips or normals, so that a stretch can be only one row long. */
bool cmg_thread_needs_each_row(const cmg_thread *thread, const cmg_journal *journal);
/* Takes its feels for every row of the stretch, and clears them. */
void cmg_thread_take(cmg_thread *thread, const cmg_stretch *stretch, cmg_journal *journal);
/* `end` is the row after the last. */
void cmg_thread_end(cmg_thread *thread, const cmg_moment *end, cmg_journal *journal);

#endif
