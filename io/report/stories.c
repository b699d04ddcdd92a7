#include "io/report/stories.h"

#include <stdlib.h>
#include <string.h>

#include "core/events/totals.h"
#include "core/touch/touch.h"

enum { MOST_TASKS = 200 };

/* Some episodes, summed. */
typedef struct {
    cmg_event_totals totals;
    cmg_row_place (*first)[CMG_EVENT_KINDS]; /* [members]: each kind's first event, if it has one */
} task;

static bool start_task(task *sum, const cmg_cast *cast, cmg_error *error) {
    *sum = (task){.first = cmg_allocate((size_t)cast->member_count, sizeof *sum->first, error)};
    return sum->first && cmg_event_totals_init(&sum->totals, cast, error);
}

static void free_task(task *sum) {
    cmg_event_totals_free(&sum->totals);
    free(sum->first);
    *sum = (task){0};
}

/* In a part, a story's rows count from the part's first. */
static json_int_t row_of(const cmg_page *page, int64_t episode, int64_t story_row) {
    const cmg_label_header *header = page->view->header;
    return cmg_row_in_episode(header, episode, header->episode_offset[episode] + story_row);
}

static bool add_to_task(const cmg_page *page, task *sum, int64_t episode, const cmg_story *story,
                        cmg_error *error) {
    for (size_t i = story->event_count; i-- > 0;) {
        const cmg_event *event = &story->events[i];
        if (sum->totals.of[event->object].events[event->kind] == 0)
            sum->first[event->object][event->kind] =
                (cmg_row_place){episode, row_of(page, episode, event->row)};
    }
    return cmg_event_totals_add(&sum->totals, story, error);
}

static json_t *json_member(const cmg_cast *cast, int32_t member) {
    return member < 0 ? json_null() : cmg_json_text(cast->name[member]);
}

/* NULL if memory runs out. Asks for the episodes in which each kind of event first occurs. */
static json_t *json_object_sum(cmg_page *page, const task *sum, int32_t object) {
    const cmg_cast *cast = sum->totals.cast;
    const cmg_object_totals *totals = &sum->totals.of[object];
    json_t *events = json_array(), *supports = json_array();
    for (int32_t kind = 0; kind < CMG_EVENT_KINDS; kind++) {
        if (totals->events[kind] == 0)
            continue;
        cmg_page_want_episode(page, sum->first[object][kind].episode);
        cmg_json_push(&events, json_pack("{ss sI sI so}", "event", cmg_event_name(kind), "count",
                                         (json_int_t)totals->events[kind], "episodes",
                                         (json_int_t)totals->episodes_with[kind], "first",
                                         cmg_place_json(page, sum->first[object][kind])));
    }
    for (size_t i = 0; i < totals->set_on_count; i++)
        cmg_json_push(&supports, json_pack("[oI]", json_member(cast, totals->set_on[i].support),
                                           (json_int_t)totals->set_on[i].count));
    return json_pack("{so so so so}", "name", json_member(cast, object), "heldSeconds",
                     cmg_number_json(totals->held_seconds), "events", events, "setOn", supports);
}

static bool has_events(const cmg_object_totals *totals) {
    for (int kind = 0; kind < CMG_EVENT_KINDS; kind++)
        if (totals->events[kind] > 0)
            return true;
    return false;
}

static json_t *json_task(cmg_page *page, const task *sum, const char *name) {
    const cmg_cast *cast = sum->totals.cast;
    json_t *objects = json_array();
    for (int32_t object = cast->hand_count; cmg_is_object(cast, object); object++)
        if (has_events(&sum->totals.of[object]))
            cmg_json_push(&objects, json_object_sum(page, sum, object));
    return json_pack("{so sI so}", "name", cmg_json_text(name), "episodes",
                     (json_int_t)sum->totals.episodes, "objects", objects);
}

/* Each file of the input is taken for a task. Its episodes lie together. */
static bool sum_tasks(cmg_page *page, cmg_stories *stories, task *whole, json_t **tasks,
                      cmg_error *error) {
    const cmg_strings *files = &page->view->header->episode_file;
    task sum = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        cmg_story story;
        if (page->view->kept_episode[i])
            ok = (sum.first || start_task(&sum, whole->totals.cast, error)) &&
                 cmg_stories_read(stories, (int64_t)i, &story, error) &&
                 add_to_task(page, whole, (int64_t)i, &story, error) &&
                 add_to_task(page, &sum, (int64_t)i, &story, error);
        if (!sum.first ||
            (i + 1 < files->count && strcmp(files->items[i], files->items[i + 1]) == 0))
            continue;
        if (ok && json_array_size(*tasks) < MOST_TASKS)
            cmg_json_push(tasks, json_task(page, &sum, files->items[i]));
        free_task(&sum);
    }
    free_task(&sum);
    return ok && (*tasks || cmg_fail_memory(error));
}

static bool add_sums(cmg_page *page, cmg_stories *stories, cmg_error *error) {
    task whole;
    json_t *tasks = json_array();
    bool ok = start_task(&whole, cmg_stories_cast(stories), error) &&
              sum_tasks(page, stories, &whole, &tasks, error) &&
              cmg_page_add(page, json_task(page, &whole, "All episodes"), error);
    size_t count = json_array_size(tasks);
    for (size_t i = 0; ok && count > 1 && i < count; i++)
        ok = cmg_page_add(page, json_incref(json_array_get(tasks, i)), error);
    json_decref(tasks);
    free_task(&whole);
    return ok;
}

bool cmg_page_add_tasks(cmg_page *page, cmg_stories *stories, cmg_error *error) {
    cmg_page_open_list(page, "tasks", CMG_TASK_BYTES);
    bool has_objects = stories && cmg_stories_cast(stories)->object_count > 0;
    bool ok = !has_objects || add_sums(page, stories, error);
    cmg_page_close_list(page);
    return ok;
}

/* The object whose spans start at *next, which moves past them. */
static json_t *json_lane(const cmg_page *page, const cmg_cast *cast, int64_t episode,
                         const cmg_story *story, size_t *next) {
    int32_t object = story->spans[*next].object;
    json_t *spans = json_array();
    for (; *next < story->span_count && story->spans[*next].object == object; ++*next) {
        const cmg_span *span = &story->spans[*next];
        cmg_json_push(&spans,
                      json_pack("[IIoobs]", row_of(page, episode, span->start),
                                row_of(page, episode, span->stop), json_member(cast, span->hand),
                                json_member(cast, span->support), span->falling,
                                cmg_mode_name(span->mode)));
    }
    return json_pack("{so so}", "name", json_member(cast, object), "spans", spans);
}

static json_t *json_story(const cmg_page *page, const cmg_cast *cast, int64_t episode,
                          const cmg_story *story) {
    json_t *objects = json_array(), *events = json_array();
    for (size_t next = 0; next < story->span_count;)
        cmg_json_push(&objects, json_lane(page, cast, episode, story, &next));
    for (size_t i = 0; i < story->event_count; i++) {
        const cmg_event *event = &story->events[i];
        cmg_json_push(&events, json_pack("{sI ss so so}", "row", row_of(page, episode, event->row),
                                         "event", cmg_event_name(event->kind), "object",
                                         json_member(cast, event->object), "other",
                                         json_member(cast, event->other)));
    }
    return json_pack("{sI sI so so}", "episode", (json_int_t)episode, "settled",
                     (json_int_t)cmg_settling_rows(page->view->header, episode), "objects", objects,
                     "events", events);
}

bool cmg_page_add_stories(cmg_page *page, cmg_stories *stories, cmg_error *error) {
    cmg_page_open_list(page, "stories", CMG_STORY_BYTES);
    for (int i = 0; stories && i < page->episode_count && !page->full; i++) {
        int64_t episode = page->episodes[i];
        cmg_story story;
        if (!cmg_stories_read(stories, episode, &story, error) ||
            !cmg_page_add(page, json_story(page, cmg_stories_cast(stories), episode, &story),
                          error))
            return false;
    }
    cmg_page_close_list(page);
    return true;
}
