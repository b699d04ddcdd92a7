#include "core/events/thread.h"

#include <math.h>

#include "core/touch/touch.h"

/* In metres: the fall that makes a drop, the slide that makes a slip, and the least fall of all. */
static const float DROP_HEIGHT = 0.05F, SLIP_DISTANCE = 0.005F, FALL_HEIGHT = 0.001F;

static const cmg_feel NO_FEEL = {.support = -1, .motion = CMG_UNTOUCHED};
static const cmg_hand_feel NO_HAND = {.motion = CMG_UNTOUCHED, .slip = INFINITY, .last_normal = -1};

void cmg_thread_begin(cmg_thread *thread, const cmg_moment *start, const cmg_journal *journal) {
    *thread = (cmg_thread){
        .object = thread->object,
        .active = true,
        .feel = NO_FEEL,
        .holds = thread->holds,
        .now = *start,
        .height_row = -1,
        .support.value = -1,
        .motion.value = CMG_UNTOUCHED,
        .stood_on = -1,
        .lowest = INFINITY,
        .span = {.object = thread->object, .hand = -1, .support = -1, .mode = CMG_MODE_UNKNOWN},
        .span_start = *start};
    for (int32_t hand = 0; hand < journal->hand_count; hand++)
        thread->holds[hand] = (cmg_hold){.feel = NO_HAND, .taken = -1};
}

static void record(cmg_journal *journal, cmg_event event) {
    journal->failed =
        journal->failed || !cmg_reserve((void *)&journal->events, &journal->event_capacity,
                                        journal->event_count + 1, sizeof event, &journal->error);
    if (!journal->failed)
        journal->events[journal->event_count++] = event;
}

static cmg_event event_at(const cmg_thread *thread, const cmg_moment *at, cmg_event_kind kind,
                          int32_t other) {
    return (cmg_event){at->row, at->time, (int32_t)kind, thread->object, other};
}

static void close_span(cmg_thread *thread, const cmg_moment *at, cmg_journal *journal) {
    cmg_span span = thread->span;
    span.stop = at->row;
    span.seconds = at->clock - thread->span_start.clock;
    span.falling = span.hand < 0 && span.support < 0 &&
                   thread->span_start.height_before - at->height > FALL_HEIGHT;
    journal->failed =
        journal->failed || !cmg_reserve((void *)&journal->spans, &journal->span_capacity,
                                        journal->span_count + 1, sizeof span, &journal->error);
    if (!journal->failed)
        journal->spans[journal->span_count++] = span;
}

/* Gives the open span another state from `at`. */
static void change_span(cmg_thread *thread, const cmg_moment *at, cmg_span next,
                        cmg_journal *journal) {
    const cmg_span *open = &thread->span;
    if (next.hand == open->hand && next.support == open->support && next.mode == open->mode)
        return;
    if (at->row > open->start) {
        close_span(thread, at, journal);
        thread->span_start = *at;
        next.start = at->row;
    }
    thread->span = next;
}

/* The hand that took it last, or -1. */
static int32_t holder(const cmg_thread *thread, int32_t hand_count) {
    int32_t last = -1;
    for (int32_t hand = 0; hand < hand_count; hand++)
        if (thread->holds[hand].taken > (last < 0 ? -1 : thread->holds[last].taken))
            last = hand;
    return last;
}

static bool is_gripped(const cmg_thread *thread, int32_t hand_count) {
    for (int32_t hand = 0; hand < hand_count; hand++)
        if (thread->holds[hand].grip.value)
            return true;
    return false;
}

static bool has_fallen(const cmg_thread *thread) {
    return thread->handled.since.height_before - thread->lowest > DROP_HEIGHT;
}

static void release(cmg_thread *thread, int32_t hand, const cmg_moment *at, cmg_journal *journal) {
    thread->holds[hand].taken = -1;
    record(journal, event_at(thread, at, CMG_RELEASE, hand));
    cmg_span next = thread->span;
    next.hand = holder(thread, journal->hand_count);
    if (!thread->handled.value && next.support < 0)
        next.mode = CMG_MODE_UNKNOWN;
    change_span(thread, at, next, journal);
    if (thread->lifted && !thread->handled.value) {
        thread->let_fall = event_at(thread, at, CMG_DROP, hand);
        thread->may_drop = true;
    }
}

/* In mid-air it stays held while the hand touches it, and if the hand finds it again before it has
 * fallen far or met anything else. */
static void find_releases(cmg_thread *thread, const cmg_moment *at, bool ending,
                          cmg_journal *journal) {
    bool borne =
        !thread->loose || thread->supported.value || is_gripped(thread, journal->hand_count);
    bool gone = borne || ending || thread->touches_other.value || thread->handled.value ||
                has_fallen(thread);
    if (!thread->letting_go)
        thread->let_go = *at;
    thread->letting_go = false;
    for (int32_t hand = 0; hand < journal->hand_count; hand++) {
        const cmg_hold *hold = &thread->holds[hand];
        if (hold->taken < 0 || hold->grip.value)
            continue;
        if (hold->touch.value ? borne : gone)
            release(thread, hand, &thread->let_go, journal);
        else
            thread->letting_go |= !hold->touch.value;
    }
    if (thread->may_drop && !thread->handled.value && has_fallen(thread)) {
        record(journal, thread->let_fall);
        thread->may_drop = false;
    }
    thread->may_drop = thread->may_drop && !borne;
}

static void find_grasps(cmg_thread *thread, const cmg_moment *at, cmg_journal *journal) {
    for (int32_t hand = 0; hand < journal->hand_count; hand++) {
        cmg_hold *hold = &thread->holds[hand];
        if (hold->grip.value && hold->taken < 0) {
            hold->taken = at->row;
            record(journal, event_at(thread, at, CMG_GRASP, hand));
        }
        hold->was_held |= hold->taken >= 0 && hold->touch.value;
    }
}

/* An object that starts in a hand was lifted from nothing, but can be placed. */
static void find_carrying(cmg_thread *thread, const cmg_moment *at, cmg_journal *journal) {
    if (thread->supported.value) {
        thread->stood_on = thread->support.value;
        if (thread->lifted)
            record(journal, event_at(thread, at, CMG_PLACE, thread->stood_on));
        thread->lifted = false;
    } else if (thread->loose && !thread->lifted && thread->handled.value &&
               holder(thread, journal->hand_count) >= 0) {
        thread->lifted = true;
        if (thread->stood_on >= 0)
            record(journal, event_at(thread, at, CMG_LIFT, thread->stood_on));
    }
}

/* Draws the consequences of the steady values that changed at `at`. */
static void follow(cmg_thread *thread, const cmg_moment *at, cmg_journal *journal) {
    static const uint8_t MODES[] = {CMG_STICKING, CMG_ROLLING, CMG_SLIDING, CMG_MODE_UNKNOWN,
                                    CMG_MODE_UNKNOWN};
    find_releases(thread, at, false, journal);
    find_grasps(thread, at, journal);
    find_carrying(thread, at, journal);
    /* The open span may yet have to end where the touch was lost. */
    if (thread->letting_go)
        return;
    cmg_span next = thread->span;
    next.hand = holder(thread, journal->hand_count);
    next.support = thread->supported.value ? thread->support.value : -1;
    next.mode = MODES[thread->motion.value];
    change_span(thread, at, next, journal);
}

static void end_touch(cmg_thread *thread, int32_t hand, cmg_journal *journal) {
    cmg_hold *hold = &thread->holds[hand];
    if (hold->moved && !hold->was_held)
        record(journal, event_at(thread, &hold->touched, CMG_PUSH, hand));
    hold->was_held = false;
}

/* A table may have poses of its own and touch nothing but a hand, and is not held for that. */
static bool feels_grip(const cmg_thread *thread, const cmg_hand_feel *hand) {
    if (hand->opposed || !thread->loose || hand->motion == CMG_UNTOUCHED)
        return hand->opposed;
    return hand->bears ? thread->feel.support < 0 : !thread->feel.other && thread->has_moved;
}

/* What the hands together do to it in this row. */
typedef struct {
    const cmg_moment *changed; /* when some steady value did, or NULL */
    int32_t hand;              /* one that has it, or -1 */
} handling;

static handling see_hands(cmg_thread *thread, cmg_journal *journal) {
    handling result = {NULL, -1};
    for (int32_t hand = 0; hand < journal->hand_count; hand++) {
        cmg_hold *hold = &thread->holds[hand];
        bool touch = hold->feel.motion != CMG_UNTOUCHED, grip = feels_grip(thread, &hold->feel);
        if (grip || (touch && thread->lifted && result.hand < 0))
            result.hand = hand;
        if (cmg_steady_see(&hold->grip, grip, &thread->now, journal->min_rows))
            result.changed = &hold->grip.since;
        if (cmg_steady_see(&hold->touch, touch, &thread->now, journal->min_rows)) {
            result.changed = &hold->touch.since;
            if (touch)
                hold->touched = hold->touch.since;
            else
                end_touch(thread, hand, journal);
        }
        hold->moved = touch ? hold->moved || thread->feel.stirred || !thread->loose
                            : hold->moved && hold->touch.value;
    }
    return result;
}

static void follow_slip(cmg_thread *thread, int32_t hand, double seconds, cmg_journal *journal) {
    const cmg_hand_feel *feel = hand >= 0 ? &thread->holds[hand].feel : &NO_HAND;
    if (feel->motion != CMG_SLIPPING || !thread->lifted || thread->feel.support >= 0) {
        if (thread->motion.value != CMG_SLIPPING || !thread->lifted)
            thread->slipped = 0;
        return;
    }
    if (thread->slipped == 0)
        thread->slip_start = thread->now;
    if (thread->slipped >= 0)
        thread->slipped += feel->slip * seconds;
    if (thread->slipped >= SLIP_DISTANCE && thread->motion.value == CMG_SLIPPING) {
        record(journal, event_at(thread, &thread->slip_start, CMG_SLIP, hand));
        thread->slipped = -1;
    }
}

/* A fall ends in the first row with a support. */
static void follow_height(cmg_thread *thread) {
    const cmg_moment *now = &thread->now;
    if (thread->feel.hand && thread->handled.value)
        thread->lowest = INFINITY;
    else if (!thread->felt_support && now->height < thread->lowest)
        thread->lowest = now->height;
    thread->felt_support = thread->feel.support >= 0;
    thread->has_moved |= thread->felt_support || now->height != now->height_before;
}

static bool is_wavering(const cmg_thread *thread, int32_t hand_count) {
    int64_t rows = thread->handled.next_rows | thread->touches_other.next_rows |
                   thread->supported.next_rows | thread->support.next_rows |
                   thread->motion.next_rows;
    for (int32_t hand = 0; hand < hand_count; hand++)
        rows |= thread->holds[hand].grip.next_rows | thread->holds[hand].touch.next_rows;
    return rows != 0;
}

/* True if it has settled: with the same feels, a further step would only follow the height, unless
 * that moved for the first time. */
static bool step(cmg_thread *thread, double seconds, cmg_journal *journal) {
    const cmg_feel *feel = &thread->feel;
    const cmg_moment *now = &thread->now;
    int64_t rows = journal->min_rows;
    follow_height(thread);
    handling hands = see_hands(thread, journal);
    const cmg_moment *changed = hands.changed;
    if (cmg_steady_see(&thread->handled, feel->hand, now, rows))
        changed = &thread->handled.since;
    if (cmg_steady_see(&thread->touches_other, feel->other, now, rows))
        changed = &thread->touches_other.since;
    if (cmg_steady_see(&thread->supported, feel->support >= 0, now, rows)) {
        changed = &thread->supported.since;
        thread->support = (cmg_steady){.value = feel->support};
    }
    bool rests = feel->support >= 0 && thread->supported.value;
    if (cmg_steady_see(&thread->support, rests ? feel->support : thread->support.value, now, rows))
        changed = &thread->support.since;
    cmg_motion motion = hands.hand >= 0 ? thread->holds[hands.hand].feel.motion : feel->motion;
    if (cmg_steady_see(&thread->motion,
                       motion == CMG_UNTOLD ? thread->motion.value : (int32_t)motion, now, rows))
        changed = &thread->motion.since;

    bool in_doubt = thread->letting_go || thread->may_drop;
    if (changed)
        follow(thread, changed, journal);
    else if (in_doubt)
        find_releases(thread, now, false, journal);
    follow_slip(thread, hands.hand, seconds, journal);
    return !changed && !in_doubt && !is_wavering(thread, journal->hand_count);
}

/* The support that it has outranks any rival, and a slip is summed only in mid-air. */
bool cmg_thread_needs_each_row(const cmg_thread *thread, const cmg_journal *journal) {
    const cmg_feel *feel = &thread->feel;
    if (feel->support >= 0)
        return feel->rivals && feel->support != thread->support.value;
    for (int32_t hand = 0; feel->hand && thread->loose && hand < journal->hand_count; hand++)
        if (thread->holds[hand].feel.motion == CMG_SLIPPING)
            return true;
    return false;
}

/* Whether the height of a settled object is of any consequence. */
static bool heeds_height(const cmg_thread *thread) {
    return !thread->felt_support && !(thread->feel.hand && thread->has_moved);
}

/* As far as a step can tell, where no hand takes part. */
static bool feels_as_before(const cmg_thread *thread) {
    const cmg_feel *now = &thread->feel, *before = &thread->feel_before;
    return !now->hand && !before->hand && now->other == before->other &&
           now->support == before->support && now->motion == before->motion;
}

void cmg_thread_take(cmg_thread *thread, const cmg_stretch *stretch, cmg_journal *journal) {
    const float *heights = thread->height_row == stretch->first ? thread->heights : NULL;
    cmg_moment *now = &thread->now;
    bool settled = thread->settled && feels_as_before(thread);
    for (size_t i = 0; i < stretch->count; i++) {
        /* The next row needs only the last two heights. */
        if (settled && i + 2 < stretch->count && !heeds_height(thread))
            i = stretch->count - 2;
        if (heights) {
            now->height_before = now->height;
            now->height = heights[i * stretch->height_stride];
        }
        if (settled && (thread->has_moved || now->height == now->height_before)) {
            follow_height(thread);
            continue;
        }
        now->row = stretch->first + (int64_t)i;
        now->time = stretch->times[i];
        now->clock = now->time + stretch->time_lost;
        settled = step(thread, stretch->seconds, journal);
    }
    for (int32_t hand = 0; thread->feel.hand && hand < journal->hand_count; hand++)
        thread->holds[hand].feel = NO_HAND;
    thread->settled = settled;
    thread->feel_before = thread->feel;
    thread->feel = NO_FEEL;
}

void cmg_thread_end(cmg_thread *thread, const cmg_moment *end, cmg_journal *journal) {
    thread->now.row = end->row;
    thread->now.time = end->time;
    thread->now.clock = end->clock;
    if (thread->letting_go)
        find_releases(thread, &thread->now, true, journal);
    for (int32_t hand = 0; hand < journal->hand_count; hand++)
        if (thread->holds[hand].touch.value)
            end_touch(thread, hand, journal);
    close_span(thread, &thread->now, journal);
    thread->active = false;
}
