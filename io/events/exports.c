#include "io/events/exports.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/touch/touch.h"
#include "io/analysis/json_text.h"
#include "io/csv.h"

static bool add_place(cmg_bytes *line, const cmg_episode_walk *episode, cmg_error *error) {
    return cmg_csv_add_path(line, episode->path, error) && cmg_bytes_add(line, ",", 1, error) &&
           cmg_csv_add_path(line, episode->name, error);
}

static bool add_name(cmg_bytes *line, const char *name, cmg_error *error) {
    return cmg_bytes_add(line, ",", 1, error) && cmg_csv_add_name(line, name ? name : "", error);
}

bool cmg_write_event_lines(const cmg_telling *telling, FILE *stream, cmg_error *error) {
    cmg_bytes line = {0};
    bool ok = add_place(&line, telling->episode, error);
    size_t place_size = line.size;
    for (size_t i = 0; ok && i < telling->story.event_count; i++) {
        const cmg_event *event = &telling->story.events[i];
        line.size = place_size;
        ok = cmg_bytes_print(&line, error, ",%" PRId64 ",%.15g,%s", event->row, event->time,
                             cmg_event_name(event->kind)) &&
             add_name(&line, telling->cast->name[event->object], error) &&
             add_name(&line, telling->cast->name[event->other], error);
        if (ok)
            fprintf(stream, "%s\n", line.data);
    }
    cmg_bytes_free(&line);
    return ok;
}

bool cmg_write_verdict_line(const cmg_label_header *header, const cmg_episode_walk *episode,
                            const cmg_judgement *verdict, FILE *stream, cmg_error *error) {
    cmg_bytes line = {0};
    bool overlaps = verdict->deepest_pair >= 0;
    bool ok = add_place(&line, episode, error) &&
              cmg_bytes_print(&line, error, ",%s,", verdict->selected ? "selected" : "rejected") &&
              (verdict->row < 0 || cmg_bytes_print(&line, error, "%" PRId64, verdict->row)) &&
              add_name(&line, verdict->reason, error) &&
              add_name(&line, overlaps ? header->pair.items[verdict->deepest_pair] : NULL, error);
    if (ok)
        fprintf(stream, "%s,%.7g\n", line.data, (double)verdict->depth);
    cmg_bytes_free(&line);
    return ok;
}

/* Takes the value, which is NULL if memory ran out while it was made. */
static bool print_json(const char *before, json_t *value, FILE *stream, cmg_error *error) {
    char *text = value ? json_dumps(value, JSON_REAL_PRECISION(15)) : NULL;
    json_decref(value);
    if (!text)
        return cmg_fail_memory(error);
    fprintf(stream, "%s%s", before, text);
    free(text);
    return true;
}

/* The array, or NULL if it or the item is. */
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *name_of(const cmg_cast *cast, int32_t member) {
    return member < 0 ? json_null() : cmg_json_text(cast->name[member]);
}

static json_t *members_json(const cmg_label_header *header, const cmg_cast *cast, int32_t first,
                            int32_t count) {
    json_t *members = json_array();
    for (int32_t member = first; member < first + count; member++) {
        json_t *bodies = json_array();
        for (int32_t body = 0; body < cast->body_count; body++)
            if (cast->body_member[body] == member)
                bodies = append(bodies, cmg_json_text(header->body.items[body]));
        members =
            append(members, json_pack("{so so}", "name", name_of(cast, member), "bodies", bodies));
    }
    return members;
}

bool cmg_begin_events_json(const cmg_label_header *header, const cmg_cast *cast, FILE *stream,
                           cmg_error *error) {
    if (!print_json("{\"hands\": ", members_json(header, cast, 0, cast->hand_count), stream,
                    error) ||
        !print_json(
            ",\n\"objects\": ", members_json(header, cast, cast->hand_count, cast->object_count),
            stream, error))
        return false;
    fputs(",\n\"episodes\": [", stream);
    return true;
}

static json_t *event_json(const cmg_cast *cast, const cmg_event *event) {
    return json_pack("{sI sf ss so so}", "row", (json_int_t)event->row, "time", event->time,
                     "event", cmg_event_name(event->kind), "object", name_of(cast, event->object),
                     "other", name_of(cast, event->other));
}

static json_t *span_json(const cmg_cast *cast, const cmg_span *span) {
    return json_pack("{so sI sI so so ss sb}", "object", name_of(cast, span->object), "start",
                     (json_int_t)span->start, "stop", (json_int_t)span->stop, "hand",
                     name_of(cast, span->hand), "support", name_of(cast, span->support), "mode",
                     cmg_mode_name(span->mode), "falling", span->falling);
}

bool cmg_write_episode_json(const cmg_telling *telling, bool first, FILE *stream,
                            cmg_error *error) {
    const cmg_story *story = &telling->story;
    json_t *events = json_array(), *states = json_array();
    for (size_t i = 0; i < story->event_count; i++)
        events = append(events, event_json(telling->cast, &story->events[i]));
    for (size_t i = 0; i < story->span_count; i++)
        states = append(states, span_json(telling->cast, &story->spans[i]));
    json_t *episode = json_pack("{so so sI so so}", "file", cmg_json_text(telling->episode->path),
                                "episode", cmg_json_text(telling->episode->name), "rows",
                                (json_int_t)story->rows, "events", events, "states", states);
    return print_json(first ? "\n" : ",\n", episode, stream, error);
}

static json_t *counts_json(const int64_t *counts) {
    json_t *object = json_object();
    for (int32_t kind = 0; kind < CMG_EVENT_KINDS; kind++) {
        if (json_object_set_new(object, cmg_event_name(kind), json_integer(counts[kind])) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static json_t *totals_json(const cmg_event_totals *totals, int32_t object) {
    const cmg_object_totals *sum = &totals->of[object];
    json_t *set_on = json_array();
    for (size_t i = 0; i < sum->set_on_count; i++)
        set_on = append(set_on, json_pack("{so sI}", "support",
                                          name_of(totals->cast, sum->set_on[i].support), "count",
                                          (json_int_t)sum->set_on[i].count));
    return json_pack("{so so so sI sf so}", "object", name_of(totals->cast, object), "events",
                     counts_json(sum->events), "episodes_with", counts_json(sum->episodes_with),
                     "held_rows", (json_int_t)sum->held_rows, "held_seconds", sum->held_seconds,
                     "set_on", set_on);
}

bool cmg_end_events_json(const cmg_event_totals *totals, FILE *stream, cmg_error *error) {
    json_t *summary = json_array();
    for (int32_t i = 0; i < totals->cast->object_count; i++)
        summary = append(summary, totals_json(totals, totals->cast->hand_count + i));
    if (!print_json("],\n\"summary\": ", summary, stream, error))
        return false;
    fputs("}\n", stream);
    return true;
}
