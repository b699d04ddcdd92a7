#include "pipeline/commands/events/narration.h"

#include <string.h>

#include "pipeline/terminal/table.h"

enum { LINE_COLUMNS = 100, LIST_LINES = 3, EVENTS_TOLD = 40, SUPPORTS_TOLD = 3 };

/* Names after a heading, on a few lines at most. */
typedef struct {
    size_t column, count, left_out;
    int lines;
} name_list;

static void list_name(name_list *list, const char *name) {
    bool fits =
        list->count == 0 || list->column + cmg_write_printable(NULL, name) + 3 <= LINE_COLUMNS;
    if (list->left_out || (!fits && ++list->lines == LIST_LINES)) {
        list->left_out++;
        return;
    }
    fputs(list->count++ == 0 ? " " : fits ? ", " : ",\n    ", stdout);
    list->column = (fits ? list->column + 2 : 4) + cmg_write_printable(stdout, name);
}

static void end_list(const name_list *list) {
    if (list->left_out)
        printf(" and %s more", cmg_count_text((int64_t)list->left_out).text);
    putchar('\n');
}

/* Text with a user's name in it. Returns its columns. */
static size_t say(const char *before, const char *name, const char *after) {
    fputs(before, stdout);
    size_t columns = cmg_write_printable(stdout, name);
    fputs(after, stdout);
    return strlen(before) + columns + strlen(after);
}

void cmg_print_cast(const cmg_label_header *header, const cmg_cast *cast) {
    for (int32_t hand = 0; hand < cast->hand_count; hand++) {
        name_list bodies = {.column = say("Hand ", cast->name[hand], ":")};
        for (int32_t body = 0; body < cast->body_count; body++)
            if (cast->body_member[body] == hand)
                list_name(&bodies, header->body.items[body]);
        end_list(&bodies);
    }
    name_list objects = {
        .column = say("Objects:", "", cast->object_count ? "" : " none; name one with --object")};
    for (int32_t i = 0; i < cast->object_count; i++)
        list_name(&objects, cast->name[cast->hand_count + i]);
    end_list(&objects);
}

/* The time since the same hand grasped the object of a release. It is summed from the spans, since
 * a recorder's clock may start again. */
static double held_seconds(const cmg_story *story, size_t index) {
    const cmg_event *release = &story->events[index], *grasp = release;
    while (grasp > story->events &&
           !(grasp->kind == CMG_GRASP && grasp->object == release->object &&
             grasp->other == release->other))
        grasp--;
    double seconds = 0;
    for (const cmg_span *span = story->spans; span < story->spans + story->span_count; span++) {
        int64_t start = span->start > grasp->row ? span->start : grasp->row;
        int64_t stop = span->stop < release->row ? span->stop : release->row;
        if (span->object == release->object && start < stop)
            seconds += span->seconds * (double)(stop - start) / (double)(span->stop - span->start);
    }
    return seconds;
}

static void add_event(cmg_table *table, const cmg_telling *telling, size_t index) {
    static const char *const WORDS[CMG_EVENT_KINDS] = {
        [CMG_GRASP] = "grasped by",    [CMG_LIFT] = "lifted from", [CMG_SLIP] = "slips in",
        [CMG_RELEASE] = "released by", [CMG_DROP] = "dropped by",  [CMG_PLACE] = "set on",
        [CMG_PUSH] = "pushed by"};
    const cmg_story *story = &telling->story;
    const cmg_event *event = &story->events[index];
    const char *words = WORDS[event->kind], *other = telling->cast->name[event->other];
    if (event->kind == CMG_PLACE && cmg_is_landing(story, index))
        words = "lands on";
    if (event->kind == CMG_GRASP && event->row == 0)
        words = "starts in";
    cmg_cell(table, "row");
    cmg_cell(table, "%lld", (long long)event->row);
    cmg_cell(table, "%.2f s", event->time);
    if (event->kind == CMG_RELEASE)
        cmg_cell(table, "%s %s after %.2f s", words, other, held_seconds(story, index));
    else
        cmg_cell(table, "%s %s", words, other);
}

static void print_ending(const cmg_cast *cast, const cmg_span *last, int64_t untold) {
    if (untold > 0)
        printf("    and %s; --csv lists them all\n", cmg_counted(untold, "more event").text);
    if (last->hand < 0 && last->support < 0 && !last->falling)
        return;
    fputs(last->falling ? "    ends falling" : "    ends", stdout);
    if (last->support >= 0)
        say(" on ", cast->name[last->support], last->hand >= 0 ? "," : "");
    if (last->hand >= 0)
        say(" held by ", cast->name[last->hand], "");
    putchar('\n');
}

/* `first` to `last` are one object's spans. */
static bool print_thread(const cmg_telling *telling, const cmg_span *first, const cmg_span *last,
                         cmg_error *error) {
    const cmg_story *story = &telling->story;
    cmg_table table = {.alignment = "lrrl", .indent = 4};
    int64_t count = 0, first_row = 0;
    for (size_t i = 0; i < story->event_count; i++) {
        if (story->events[i].object != first->object)
            continue;
        first_row = count ? first_row : story->events[i].row;
        if (count++ < EVENTS_TOLD)
            add_event(&table, telling, i);
    }
    if (count == 0)
        return true;
    /* Simulators often start an object just above its place. */
    while (first < last && first->support < 0 && first[1].start <= first_row)
        first++;
    say("  ", telling->cast->name[first->object], "");
    if (first->support >= 0)
        say(", at first on ", telling->cast->name[first->support], "");
    putchar('\n');
    if (!cmg_table_finish(&table, true, error))
        return false;
    print_ending(telling->cast, last, count - EVENTS_TOLD);
    return true;
}

bool cmg_print_story(const cmg_telling *telling, cmg_error *error) {
    const cmg_story *story = &telling->story;
    say("\n", telling->episode->path, ":");
    say("", telling->episode->name, ", ");
    printf("%s%s\n", cmg_counted(story->rows, "row").text,
           story->event_count ? "" : ": no object is grasped or pushed");
    for (size_t first = 0, last = 0; last < story->span_count; last++) {
        if (story->spans[last].stop < story->rows)
            continue;
        if (!print_thread(telling, &story->spans[first], &story->spans[last], error))
            return false;
        first = last + 1;
    }
    return true;
}

static void add_supports(cmg_table *table, const cmg_cast *cast, const cmg_object_totals *sum) {
    cmg_bytes text = {0};
    cmg_error ignored;
    bool ok = true;
    for (size_t i = 0; ok && i < sum->set_on_count && i < SUPPORTS_TOLD; i++)
        ok = cmg_bytes_print(&text, &ignored, "%s%s (%s)", i ? ", " : "",
                             cast->name[sum->set_on[i].support],
                             cmg_count_text(sum->set_on[i].count).text);
    table->out_of_memory |= !ok;
    cmg_cell(table, "%s%s", text.size ? text.data : "",
             sum->set_on_count > SUPPORTS_TOLD ? " and more" : "");
    cmg_bytes_free(&text);
}

bool cmg_print_totals(const cmg_event_totals *totals, cmg_error *error) {
    static const cmg_event_kind COUNTED[] = {CMG_SLIP, CMG_DROP, CMG_PUSH};
    const cmg_cast *cast = totals->cast;
    cmg_table table = {.alignment = "lrrrrrrl", .indent = 2};
    cmg_cells(&table, (const char *const[]){"Object", "Grasps", "In episodes", "Mean hold", "Slips",
                                            "Drops", "Pushes", "Set on", NULL});
    bool any = false;
    for (int32_t object = cast->hand_count; cmg_is_object(cast, object); object++) {
        const cmg_object_totals *sum = &totals->of[object];
        int64_t grasps = sum->events[CMG_GRASP];
        if (grasps + sum->events[CMG_PUSH] == 0)
            continue;
        any = true;
        cmg_cell(&table, "%s", cast->name[object]);
        cmg_cell(&table, "%s", cmg_count_text(grasps).text);
        cmg_cell(&table, "%s", cmg_count_text(sum->episodes_with[CMG_GRASP]).text);
        if (grasps > 0)
            cmg_cell(&table, "%.2f s", sum->held_seconds / (double)grasps);
        else
            cmg_cell(&table, "-");
        for (size_t i = 0; i < sizeof COUNTED / sizeof *COUNTED; i++)
            cmg_cell(&table, "%s", cmg_count_text(sum->events[COUNTED[i]]).text);
        add_supports(&table, cast, sum);
    }
    printf("\nOver %s%s\n", cmg_counted(totals->episodes, "episode").text,
           any ? ":" : ", no object is grasped or pushed");
    return cmg_table_finish(&table, any, error) || !any;
}
