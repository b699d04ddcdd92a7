/* Tells an episode's story from its touches, which may come in runs of any length. */
#include <math.h>
#include <stdlib.h>

#include "core/events/cast.h"
#include "core/events/lanes/repeats.h"
#include "core/events/thread.h"
#include "core/touch/touch.h"

/* The most rows in a stretch, which bounds the search that is wasted on a short one. */
enum { LONGEST_STRETCH = 128 };

/* A hand's push on an object. */
typedef struct {
    const float *normal;
    float sign;
    int32_t previous, opposite; /* pushes of that hand on it: the one before; one opposed; or -1 */
    const cmg_hand_feel *feel;
} pressure;

struct cmg_detector {
    const cmg_cast *cast;
    cmg_isa isa;
    int32_t pair_count;
    int32_t (*pair_member)[2];
    cmg_thread *threads; /* by member, up to the last object */
    cmg_hold *holds;
    int32_t *active, active_count;
    pressure *pressures;
    size_t pressure_count, pressure_capacity;
    cmg_journal journal;
    cmg_moment start, now; /* `now.row` is the next row's */
    double seconds;        /* between the last two rows */
    double time_lost;      /* by which the clock is ahead of the recorded time */
};

cmg_detector *cmg_detector_new(const cmg_cast *cast, const int32_t *pair_body, int32_t pair_count,
                               int64_t min_rows, cmg_error *error) {
    cmg_detector *detector = cmg_allocate(1, sizeof *detector, error);
    if (!detector)
        return NULL;
    size_t hands = (size_t)cast->hand_count, objects = (size_t)cast->object_count;
    *detector = (cmg_detector){
        .cast = cast,
        .isa = cmg_best_isa(),
        .pair_count = pair_count,
        .pair_member = cmg_allocate((size_t)pair_count, sizeof *detector->pair_member, error),
        .threads = cmg_allocate(hands + objects, sizeof *detector->threads, error),
        .holds = cmg_allocate(hands * objects, sizeof *detector->holds, error),
        .active = cmg_allocate(objects, sizeof *detector->active, error),
        .journal = {.min_rows = min_rows, .hand_count = cast->hand_count}};
    bool ok = detector->pair_member && detector->threads && detector->holds && detector->active &&
              (min_rows > 0 || cmg_fail(error, "a change must last for 1 row or more"));
    for (size_t i = 0; ok && i < objects; i++)
        detector->threads[hands + i] =
            (cmg_thread){.object = (int32_t)(hands + i), .holds = detector->holds + i * hands};
    for (size_t i = 0; ok && i < 2 * (size_t)pair_count; i++) {
        ok =
            (uint32_t)pair_body[i] < (uint32_t)cast->body_count ||
            cmg_fail(error, "pair %zu names body %d, of %d", i / 2, pair_body[i], cast->body_count);
        if (ok)
            detector->pair_member[i / 2][i % 2] = cast->body_member[pair_body[i]];
    }
    if (ok)
        return detector;
    cmg_detector_free(detector);
    return NULL;
}

void cmg_detector_free(cmg_detector *detector) {
    if (!detector)
        return;
    free(detector->pair_member);
    free(detector->threads);
    free(detector->holds);
    free(detector->active);
    free(detector->pressures);
    free(detector->journal.events);
    free(detector->journal.spans);
    free(detector);
}

static cmg_thread *wake(cmg_detector *detector, int32_t object, float height) {
    cmg_thread *thread = &detector->threads[object];
    if (!thread->active) {
        cmg_moment start = {0, detector->start.time, detector->start.time, height, height};
        cmg_thread_begin(thread, &start, &detector->journal);
        detector->active[detector->active_count++] = object;
    }
    return thread;
}

/* The first of an object's bodies gives its height. */
static bool feel_heights(cmg_detector *detector, const int32_t *bodies, const float *heights,
                         size_t count, cmg_error *error) {
    const cmg_cast *cast = detector->cast;
    for (size_t i = 0; i < count; i++) {
        if ((uint32_t)bodies[i] >= (uint32_t)cast->body_count)
            return cmg_fail(error, "a height names body %d, of %d", bodies[i], cast->body_count);
        int32_t member = cast->body_member[bodies[i]];
        if (!cmg_is_object(cast, member))
            continue;
        cmg_thread *thread = wake(detector, member, heights[i]);
        if (thread->height_row == detector->now.row)
            continue;
        thread->height_row = detector->now.row;
        thread->loose = true;
        thread->heights = heights + i;
    }
    return true;
}

/* A touch as one of its two bodies feels it. */
typedef struct {
    int32_t other;
    const float *normal; /* times `sign`, it points into the body */
    float sign;
    const float *slip; /* seldom wanted, and then far from the last that was */
    cmg_motion motion;
} push;

static void feel_hand(cmg_detector *detector, cmg_thread *thread, const push *felt) {
    cmg_hand_feel *feel = &thread->holds[felt->other].feel;
    int32_t opposite = -1;
    for (int32_t i = feel->last_normal; i >= 0 && !feel->opposed;
         i = detector->pressures[i].previous) {
        const pressure *earlier = &detector->pressures[i];
        feel->opposed = cmg_are_opposed(felt->normal, earlier->normal, felt->sign * earlier->sign);
        opposite = feel->opposed ? i : -1;
    }
    detector->pressures[detector->pressure_count] =
        (pressure){felt->normal, felt->sign, feel->last_normal, opposite, feel};
    feel->last_normal = (int32_t)detector->pressure_count++;
    feel->bears |= cmg_is_upward(felt->sign * felt->normal[2]);
    if (felt->motion < feel->motion)
        feel->motion = felt->motion;
    if (felt->motion >= CMG_SLIPPING && *felt->slip < feel->slip)
        feel->slip = *felt->slip;
    thread->feel.hand = true;
}

/* Of several supports it keeps the one that it had, or else takes an object before furniture. */
static void feel_other(const cmg_cast *cast, cmg_thread *thread, const push *felt) {
    cmg_feel *feel = &thread->feel;
    feel->other = true;
    feel->stirred |= felt->motion == CMG_TURNING || felt->motion == CMG_SLIPPING;
    float up = felt->sign * felt->normal[2];
    if (!cmg_is_upward(up))
        return;
    feel->rivals |= feel->support >= 0 && feel->support != felt->other;
    float rank = up + (float)cmg_is_object(cast, felt->other) +
                 2 * (float)(felt->other == thread->support.value);
    if (rank > feel->support_rank) {
        feel->support = felt->other;
        feel->support_rank = rank;
    }
    if (felt->motion < feel->motion)
        feel->motion = felt->motion;
}

static cmg_motion motion_of(uint8_t mode) {
    static const cmg_motion MOTIONS[] = {
        [CMG_STICKING] = CMG_STUCK, [CMG_SLIDING] = CMG_SLIPPING, [CMG_ROLLING] = CMG_TURNING};
    return mode < sizeof MOTIONS / sizeof *MOTIONS ? MOTIONS[mode] : CMG_UNTOLD;
}

static bool feel_touches(cmg_detector *detector, const cmg_event_rows *rows, size_t first,
                         size_t end, cmg_error *error) {
    const cmg_cast *cast = detector->cast;
    detector->pressure_count = 0;
    if (end - first > detector->pressure_capacity &&
        !cmg_reserve((void *)&detector->pressures, &detector->pressure_capacity, end - first,
                     sizeof(pressure), error))
        return false;
    for (size_t i = first; i < end; i++) {
        int32_t pair = rows->touch_pair[i];
        if ((uint32_t)pair >= (uint32_t)detector->pair_count)
            return cmg_fail(error, "a touch names pair %d, of %d", pair, detector->pair_count);
        for (int side = 0; side < 2; side++) {
            int32_t member = detector->pair_member[pair][side],
                    other = detector->pair_member[pair][!side];
            if (!cmg_is_object(cast, member) || member == other)
                continue;
            cmg_thread *thread = &detector->threads[member];
            if (!cmg_is_hand(cast, other) && !(thread->active && thread->loose))
                continue;
            push felt = {other, rows->touch_normal + 3 * i, side ? -1.0F : 1.0F,
                         rows->touch_slip + i, motion_of(rows->touch_mode[i])};
            if (cmg_is_hand(cast, other))
                feel_hand(detector, wake(detector, member, 0), &felt);
            else
                feel_other(cast, thread, &felt);
        }
    }
    return true;
}

static double time_of(const cmg_event_rows *rows, size_t row, int64_t row_in_episode) {
    return rows->time ? rows->time[row] : (double)row_in_episode / rows->rate;
}

/* The times of the rows from `row`, in `spare` unless they are recorded as they stand. */
static const double *times_from(const cmg_moment *now, const cmg_event_rows *rows, size_t row,
                                size_t count, double *spare) {
    if (rows->time && rows->time[row] == now->time)
        return rows->time + row;
    spare[0] = now->time;
    for (size_t i = 1; i < count; i++)
        spare[i] = time_of(rows, row + i, now->row + (int64_t)i);
    return spare;
}

/* Of rows that are alike, those in which each hand presses as in the first. */
static size_t count_same_grips(const cmg_detector *detector, size_t touch_count, size_t most) {
    const pressure *all = detector->pressures;
    for (const pressure *a = all; most > 1 && a < all + detector->pressure_count; a++) {
        bool opposed = a->feel->opposed;
        for (int32_t i = opposed ? a->opposite : a->previous; i >= 0;
             i = opposed ? -1 : all[i].previous)
            most = cmg_count_same_opposition(a->normal, all[i].normal, a->sign * all[i].sign,
                                             3 * touch_count, most);
    }
    return most;
}

/* Takes `row` and those after it that feel the same, and leaves `now` at the last of them. Gives
 * their number, or 0 on failure. */
static size_t take_stretch(cmg_detector *detector, const cmg_event_rows *rows, size_t row,
                           cmg_error *error) {
    static cmg_alike_function *const COUNT_ALIKE[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_count_alike);
    static cmg_rising_function *const COUNT_RISING[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_count_rising);
    const int64_t *touches = rows->touch_offset, *heights = rows->height_offset;
    size_t first_height = (size_t)(heights[row] - heights[0]);
    size_t height_count = (size_t)(heights[row + 1] - heights[row]);
    if (!feel_heights(detector, rows->height_body + first_height, rows->height + first_height,
                      height_count, error) ||
        !feel_touches(detector, rows, (size_t)(touches[row] - touches[0]),
                      (size_t)(touches[row + 1] - touches[0]), error))
        return 0;
    size_t count = rows->count - row < LONGEST_STRETCH ? rows->count - row : LONGEST_STRETCH;
    for (int32_t i = 0; i < detector->active_count; i++)
        if (cmg_thread_needs_each_row(&detector->threads[detector->active[i]], &detector->journal))
            count = 1;
    cmg_moment *now = &detector->now;
    double spare[LONGEST_STRETCH];
    if (count > 1)
        count = COUNT_ALIKE[detector->isa](rows, row, count);
    count = count_same_grips(detector, (size_t)(touches[row + 1] - touches[row]), count);
    const double *times = times_from(now, rows, row, count, spare);
    count = count > 1 ? COUNT_RISING[detector->isa](times, count) : 1;
    cmg_stretch stretch = {now->row,          count,       times, detector->time_lost,
                           detector->seconds, height_count};
    for (int32_t i = 0; i < detector->active_count; i++)
        cmg_thread_take(&detector->threads[detector->active[i]], &stretch, &detector->journal);
    if (count > 1) {
        detector->seconds = times[count - 1] - times[count - 2];
        now->row += (int64_t)count - 1;
        now->time = times[count - 1];
        now->clock = now->time + detector->time_lost;
    }
    return count;
}

static bool check_journal(const cmg_detector *detector, cmg_error *error) {
    if (detector->journal.failed)
        *error = detector->journal.error;
    return !detector->journal.failed;
}

/* Enough for the first row of each stretch, since the others are as long. */
static bool check_offsets(const int64_t *offsets, size_t row, size_t rows, cmg_error *error) {
    return (0 <= offsets[row] && offsets[row] <= offsets[row + 1] &&
            offsets[row + 1] <= offsets[rows]) ||
           cmg_fail(error, "the offsets of row %zu fall, or lie outside their list", row);
}

static void forget_story(cmg_detector *detector) {
    if (detector->now.row == 0)
        detector->journal.event_count = detector->journal.span_count = 0;
}

/* Where the time falls, stands or is missing, a row lasts as long as the one before. */
static void tick(cmg_detector *detector, const cmg_event_rows *rows, size_t row) {
    cmg_moment *now = &detector->now;
    double time = time_of(rows, row, now->row);
    if (now->row == 0) {
        detector->seconds = rows->rate > 0 ? 1 / rows->rate : 0;
        detector->time_lost = 0;
        time = detector->start.time = isfinite(time) ? time : 0;
    } else if (!isfinite(time)) {
        time = now->time + detector->seconds;
    } else if (time > now->time) {
        detector->seconds = time - now->time;
    } else {
        detector->time_lost += now->time + detector->seconds - time;
    }
    now->time = time;
    now->clock = time + detector->time_lost;
}

bool cmg_detector_feed(cmg_detector *detector, const cmg_event_rows *rows, cmg_error *error) {
    forget_story(detector);
    for (size_t row = 0, count; row < rows->count; row += count, detector->now.row++) {
        if (!check_offsets(rows->touch_offset, row, rows->count, error) ||
            !check_offsets(rows->height_offset, row, rows->count, error))
            return false;
        tick(detector, rows, row);
        count = rows->status[row] & CMG_ROW_INVALID ? 1 : take_stretch(detector, rows, row, error);
        if (count == 0)
            return false;
    }
    return check_journal(detector, error);
}

static int compare(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int compare_events(const void *first, const void *second) {
    const cmg_event *a = first, *b = second;
    return 8 * compare(a->row, b->row) + 4 * compare(a->object, b->object) +
           2 * compare(a->kind, b->kind) + compare(a->other, b->other);
}

static int compare_spans(const void *first, const void *second) {
    const cmg_span *a = first, *b = second;
    return 2 * compare(a->object, b->object) + compare(a->start, b->start);
}

/* Most stories are in order as they come. */
static inline void sort(void *items, size_t count, size_t size,
                        int (*order)(const void *, const void *)) {
    for (size_t i = 1; i < count; i++) {
        if (order((char *)items + (i - 1) * size, (char *)items + i * size) > 0) {
            qsort(items, count, size, order);
            return;
        }
    }
}

bool cmg_detector_finish(cmg_detector *detector, cmg_story *story, cmg_error *error) {
    cmg_journal *journal = &detector->journal;
    forget_story(detector);
    detector->now.time += detector->seconds;
    detector->now.clock += detector->seconds;
    for (int32_t i = 0; i < detector->active_count; i++)
        cmg_thread_end(&detector->threads[detector->active[i]], &detector->now, journal);
    sort(journal->events, journal->event_count, sizeof *journal->events, compare_events);
    sort(journal->spans, journal->span_count, sizeof *journal->spans, compare_spans);
    *story = (cmg_story){detector->now.row, journal->events, journal->event_count, journal->spans,
                         journal->span_count};
    detector->active_count = 0;
    detector->now.row = 0;
    return check_journal(detector, error);
}
