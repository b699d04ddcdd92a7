#include "core/events/totals.h"

#include <stdlib.h>

#include "core/error.h"

bool cmg_event_totals_init(cmg_event_totals *totals, const cmg_cast *cast, cmg_error *error) {
    size_t count = (size_t)cast->hand_count + (size_t)cast->object_count;
    *totals =
        (cmg_event_totals){.cast = cast, .of = cmg_allocate(count, sizeof *totals->of, error)};
    return totals->of != NULL;
}

void cmg_event_totals_free(cmg_event_totals *totals) {
    for (int32_t i = 0; totals->of && i < totals->cast->hand_count + totals->cast->object_count;
         i++)
        free(totals->of[i].set_on);
    free(totals->of);
    *totals = (cmg_event_totals){0};
}

bool cmg_is_landing(const cmg_story *story, size_t index) {
    for (size_t i = index; i-- > 0;) {
        const cmg_event *event = &story->events[i];
        if (event->object == story->events[index].object &&
            (event->kind == CMG_DROP || event->kind == CMG_GRASP || event->kind == CMG_LIFT))
            return event->kind == CMG_DROP;
    }
    return false;
}

static bool count_placing(cmg_object_totals *sum, int32_t support, cmg_error *error) {
    size_t at = 0;
    while (at < sum->set_on_count && sum->set_on[at].support != support)
        at++;
    if (at == sum->set_on_count) {
        if (!cmg_reserve((void *)&sum->set_on, &sum->set_on_capacity, at + 1, sizeof *sum->set_on,
                         error))
            return false;
        sum->set_on[sum->set_on_count++] = (cmg_placings){support, 0};
    }
    cmg_placings moved = {support, sum->set_on[at].count + 1};
    for (; at > 0 && sum->set_on[at - 1].count < moved.count; at--)
        sum->set_on[at] = sum->set_on[at - 1];
    sum->set_on[at] = moved;
    return true;
}

bool cmg_event_totals_add(cmg_event_totals *totals, const cmg_story *story, cmg_error *error) {
    totals->episodes++;
    for (size_t i = 0; i < story->span_count; i++) {
        const cmg_span *span = &story->spans[i];
        cmg_object_totals *sum = &totals->of[span->object];
        if (span->start == 0)
            sum->kinds_seen = 0;
        if (span->hand >= 0) {
            sum->held_rows += span->stop - span->start;
            sum->held_seconds += span->seconds;
        }
    }
    for (size_t i = 0; i < story->event_count; i++) {
        const cmg_event *event = &story->events[i];
        cmg_object_totals *sum = &totals->of[event->object];
        sum->events[event->kind]++;
        sum->episodes_with[event->kind] += !(sum->kinds_seen >> event->kind & 1);
        sum->kinds_seen |= 1U << event->kind;
        if (event->kind == CMG_PLACE && !cmg_is_landing(story, i) &&
            !count_placing(sum, event->other, error))
            return false;
    }
    return true;
}
