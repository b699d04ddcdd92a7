#include "io/events/stories.h"

#include <stdlib.h>

#include "io/labels/cursor.h"

struct cmg_stories {
    cmg_cast *cast;
    cmg_detector *detector;
    cmg_cursor cursor;
};

bool cmg_labels_have_hand(const cmg_label_file *file) {
    const cmg_strings *hands = &file->header.body_hand;
    for (size_t i = 0; file->header.has[CMG_TOUCH_PAIR] && i < hands->count; i++)
        if (*hands->items[i])
            return true;
    return false;
}

static bool prepare(cmg_stories *stories, const cmg_role_overrides *overrides, int64_t min_rows,
                    cmg_error *error) {
    const cmg_label_file *file = stories->cursor.file;
    const cmg_label_header *header = &file->header;
    if (!header->has[CMG_TOUCH_PAIR])
        return cmg_fail(
            error,
            "%s has no touches, from which events are found; label again with --touches --force",
            file->path);
    cmg_cast_setup setup = {(int32_t)header->body.count, (const char *const *)header->body.items,
                            (const char *const *)header->body_hand.items,
                            (const char *const *)header->body_object.items,
                            overrides ? *overrides : (cmg_role_overrides){0}};
    stories->cast = cmg_cast_new(&setup, error);
    if (stories->cast)
        stories->detector =
            cmg_detector_new(stories->cast, header->pair_body, (int32_t)header->pair.count,
                             min_rows ? min_rows : CMG_DEFAULT_EVENT_ROWS, error);
    return stories->detector || cmg_fail_at(error, "%s", file->path);
}

cmg_stories *cmg_stories_open(const cmg_label_file *file, const cmg_role_overrides *overrides,
                              int64_t min_rows, cmg_error *error) {
    cmg_stories *stories = cmg_allocate(1, sizeof *stories, error);
    if (!stories)
        return NULL;
    stories->cursor.file = file;
    stories->cursor.wanted = CMG_WANT(CMG_STATUS) | CMG_WANT(CMG_TIME) | CMG_WANT(CMG_TOUCH_PAIR) |
                             CMG_WANT(CMG_TOUCH_NORMAL) | CMG_WANT(CMG_TOUCH_SLIP) |
                             CMG_WANT(CMG_TOUCH_MODE) | CMG_WANT(CMG_HEIGHT_BODY) |
                             CMG_WANT(CMG_HEIGHT);
    if (prepare(stories, overrides, min_rows, error))
        return stories;
    cmg_stories_close(stories);
    return NULL;
}

void cmg_stories_close(cmg_stories *stories) {
    if (!stories)
        return;
    cmg_cursor_free(&stories->cursor);
    cmg_detector_free(stories->detector);
    cmg_cast_free(stories->cast);
    free(stories);
}

const cmg_cast *cmg_stories_cast(const cmg_stories *stories) {
    return stories->cast;
}

static cmg_event_rows rows_at(const cmg_cursor *cursor) {
    const cmg_stored_rows *stored = &cursor->stored;
    const cmg_label_header *header = &cursor->file->header;
    int64_t touch = stored->touch_offset[cursor->at], height = stored->height_offset[cursor->at];
    return (cmg_event_rows){.count = cursor->count,
                            .status = stored->status + cursor->at,
                            .time = header->has[CMG_TIME] ? stored->time + cursor->at : NULL,
                            .rate = header->rate,
                            .touch_offset = stored->touch_offset + cursor->at,
                            .touch_pair = stored->touch_pair + touch,
                            .touch_normal = stored->touch_normal + 3 * touch,
                            .touch_slip = stored->touch_slip + touch,
                            .touch_mode = stored->touch_mode + touch,
                            .height_offset = stored->height_offset + cursor->at,
                            .height_body = stored->height_body + height,
                            .height = stored->height + height};
}

bool cmg_stories_read(cmg_stories *stories, int64_t episode, cmg_story *story, cmg_error *error) {
    cmg_cursor *cursor = &stories->cursor;
    const int64_t *edges = cursor->file->header.episode_offset + episode;
    for (int64_t row = edges[0]; row < edges[1]; row += (int64_t)cursor->count) {
        if (!cmg_cursor_move(cursor, row, edges[1], error))
            return false;
        cmg_event_rows rows = rows_at(cursor);
        if (!cmg_detector_feed(stories->detector, &rows, error))
            return false;
    }
    return cmg_detector_finish(stories->detector, story, error);
}
