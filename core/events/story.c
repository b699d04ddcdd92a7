#include "core/events/story.h"

const char *cmg_event_name(int32_t kind) {
    static const char *const names[CMG_EVENT_KINDS] = {"grasp", "lift",  "slip", "release",
                                                       "drop",  "place", "push"};
    return kind >= 0 && kind < CMG_EVENT_KINDS ? names[kind] : NULL;
}

int64_t cmg_first_event(const cmg_story *story, int32_t kind, int32_t object) {
    for (size_t i = 0; i < story->event_count; i++)
        if (story->events[i].kind == kind && story->events[i].object == object)
            return story->events[i].row;
    return -1;
}

void cmg_fill_signal(const cmg_story *story, int32_t kind, int32_t object, int64_t first,
                     size_t count, uint8_t *signal) {
    int64_t row = cmg_first_event(story, kind, object);
    for (size_t i = 0; i < count; i++)
        signal[i] = row >= 0 && first + (int64_t)i >= row;
}
