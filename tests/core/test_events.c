#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/events/cast.h"
#include "core/events/story.h"
#include "core/events/totals.h"
#include "core/touch/touch.h"
#include "tests/support/testing.h"

enum { LEFT, RIGHT, TONG, CUBE, TABLE, SHELF, WALL, DRAWER, BODIES, MOST_ROWS = 200 };

static const char *const NAMES[] = {"left",  "right", "tong", "cube",
                                    "table", "shelf", "wall", "drawer"};
static const char *const HANDS[BODIES] = {"hand", "hand", "tongs"};
static const char *const OBJECTS[BODIES] = {[CUBE] = "cube", [DRAWER] = "drawer"};

/* An episode is written with a letter for each row. The touches that each letter stands for: */
static const struct {
    const char *letters;
    int32_t object, other;
    float normal[3];
    uint8_t mode;
} TOUCHES[] = {
    {"tGn", CUBE, TABLE, {0, 0, 1}, CMG_STICKING}, /* t on the table, G and gripped, n and nudged */
    {"p", CUBE, TABLE, {0, 0, 1}, CMG_SLIDING},    /* p pushed along it */
    {"sS", CUBE, SHELF, {0.6F, 0, 0.8F}, CMG_STICKING}, /* s on a shelf, S and gripped */
    {"GgSHnpo1B", CUBE, LEFT, {0, 1, 0}, CMG_STICKING}, /* g gripped in the air; 1 by one finger */
    {"GgSH", CUBE, RIGHT, {0, -1, 0}, CMG_STICKING},    /* H in both hands */
    {"v", CUBE, LEFT, {0, 1, 0}, CMG_SLIDING},          /* v slipping, by 1 mm a row */
    {"v", CUBE, RIGHT, {0, -1, 0}, CMG_SLIDING},
    {"Hh", CUBE, TONG, {1, 0, 0}, CMG_STICKING}, /* h in the other hand */
    {"Hh", CUBE, TONG, {-1, 0, 0}, CMG_STICKING},
    {"ow", CUBE, WALL, {0, -0.8F, 0.6F}, CMG_STICKING}, /* w against a wall, o and one finger */
    {"P", CUBE, LEFT, {0, 0, 1}, CMG_STICKING},         /* P on the palm */
    {"dD", DRAWER, LEFT, {1, 0, 0}, CMG_STICKING},      /* d a finger on the drawer, D both */
    {"D", DRAWER, RIGHT, {-1, 0, 0}, CMG_STICKING},
    {"bB", CUBE, TABLE, {0, 0, 1}, CMG_STICKING}, /* b on both table and shelf, B and nudged */
    {"bB", CUBE, SHELF, {0.6F, 0, 0.8F}, CMG_STICKING},
}; /* . nothing; f falling 2 cm; x invalid */
enum { KINDS = sizeof TOUCHES / sizeof *TOUCHES };

typedef struct {
    int32_t pair_body[KINDS][2];
    uint8_t status[MOST_ROWS], mode[4 * MOST_ROWS];
    int64_t touch_offset[MOST_ROWS + 1], height_offset[MOST_ROWS + 1];
    int32_t pair[4 * MOST_ROWS], height_body[MOST_ROWS];
    float normal[4 * MOST_ROWS][3], slip[4 * MOST_ROWS], height[MOST_ROWS];
    cmg_cast *cast;
    cmg_detector *detector;
    cmg_story story;
    char text[8192];
} fixture;

/* The object is A in every other pair. */
static fixture *start(int64_t min_rows) {
    fixture *own = calloc(1, sizeof *own);
    for (int i = 0; i < KINDS; i++) {
        own->pair_body[i][i % 2] = TOUCHES[i].object;
        own->pair_body[i][1 - i % 2] = TOUCHES[i].other;
    }
    cmg_error error;
    own->cast = cmg_cast_new(&(cmg_cast_setup){BODIES, NAMES, HANDS, OBJECTS, {0}}, &error);
    own->detector = cmg_detector_new(own->cast, *own->pair_body, KINDS, min_rows, &error);
    return own;
}

static void stop(fixture *own) {
    cmg_detector_free(own->detector);
    cmg_cast_free(own->cast);
    free(own);
}

static void lay_out(fixture *own, const char *script) {
    int64_t count = 0;
    float height = 1;
    for (size_t row = 0; script[row]; row++) {
        for (int i = 0; i < KINDS; i++) {
            if (!strchr(TOUCHES[i].letters, script[row]))
                continue;
            for (int axis = 0; axis < 3; axis++)
                own->normal[count][axis] = (i % 2 ? -1.0F : 1.0F) * TOUCHES[i].normal[axis];
            own->slip[count] = TOUCHES[i].mode == CMG_SLIDING ? 0.0101F : 0;
            own->mode[count] = TOUCHES[i].mode;
            own->pair[count++] = i;
        }
        height -= script[row] == 'f' ? 0.02F : 0;
        own->height[row] = height;
        own->height_body[row] = CUBE;
        own->status[row] = script[row] == 'x';
        own->touch_offset[row + 1] = count;
        own->height_offset[row + 1] = (int64_t)row + 1;
    }
}

static cmg_event_rows rows_of(const fixture *own, size_t row, size_t count) {
    int64_t touch = own->touch_offset[row];
    return (cmg_event_rows){count,
                            own->status + row,
                            NULL,
                            10,
                            own->touch_offset + row,
                            own->pair + touch,
                            own->normal[touch],
                            own->slip + touch,
                            own->mode + touch,
                            own->height_offset + row,
                            own->height_body + row,
                            own->height + row};
}

/* The events in words, with the rows fed `piece` at a time. */
static const char *tell(fixture *own, const char *script, size_t piece) {
    cmg_error error;
    lay_out(own, script);
    for (size_t row = 0, length = strlen(script); row < length; row += piece) {
        cmg_event_rows rows = rows_of(own, row, length - row < piece ? length - row : piece);
        assert_true(cmg_detector_feed(own->detector, &rows, &error));
    }
    assert_true(cmg_detector_finish(own->detector, &own->story, &error));
    own->text[0] = '\0';
    int at = 0;
    for (size_t i = 0; i < own->story.event_count; i++) {
        const cmg_event *event = &own->story.events[i];
        assert_true(event->time == (double)event->row / 10);
        at += snprintf(own->text + at, sizeof own->text - (size_t)at, "%s%s %d %s", at ? ", " : "",
                       cmg_event_name(event->kind), (int)event->row, own->cast->name[event->other]);
    }
    return own->text;
}

static void known_stories(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"", ""},
        {"tttGGGgggSSSsss", "grasp 3 hand, lift 6 table, place 9 shelf, release 12 hand"},
        /* Short changes and invalid rows count for nothing. */
        {"tttGGtttGGGtGGGggGGGgggSSggg", "grasp 8 hand, lift 20 table"},
        {"tttGxxxGGxxxgggxxxggg", "grasp 3 hand, lift 12 table"},
        {"tttGGGgggfffffttt",
         "grasp 3 hand, lift 6 table, release 9 hand, drop 9 hand, place 14 table"},
        {"tttGGGgggfff", "grasp 3 hand, lift 6 table, release 9 hand, drop 9 hand"},
        {"tttGGGggg..ffttt", "grasp 3 hand, lift 6 table, release 9 hand, place 13 table"},
        {"tttGGGgggffffggg",
         "grasp 3 hand, lift 6 table, release 9 hand, drop 9 hand, grasp 13 hand"},
        /* Put down first, it is not dropped by falling later. */
        {"tttGGGgggSSSsssfffffttt", "grasp 3 hand, lift 6 table, place 9 shelf, release 12 hand"},
        /* The grip slips in mid-air. */
        {"tttGGGggg1111oooo...f.ggg", "grasp 3 hand, lift 6 table"},
        {"tttGGGgggwwwwggg", "grasp 3 hand, lift 6 table, release 9 hand, grasp 13 hand"},
        {"tttGGGgggvvvvvvvvvvvvggg", "grasp 3 hand, lift 6 table, slip 9 hand"},
        {"tttGGGgggvvvvgggvvvvggg", "grasp 3 hand, lift 6 table"},
        {"tttGGGgggHHHhhhsss", "grasp 3 hand, lift 6 table, grasp 9 tongs, release 12 hand, "
                               "release 15 tongs, place 15 shelf"},
        {"tttPPPsss", "grasp 3 hand, lift 3 table, release 6 hand, place 6 shelf"},
        {"PPPPsss", "grasp 0 hand, release 4 hand, place 4 shelf"},
        {"tttnnnnttt", ""},
        {"tttnppnttt", "push 3 hand"},
        {"tttpppGGGnnnttt", "grasp 6 hand, release 9 hand"},
        /* What has never moved, and what hangs on a joint, is not held by one touch. */
        {"...1111...", ""},
        {"...dddd...", "push 3 hand"},
        {"...ddDDDD...", "grasp 5 hand, release 9 hand"},
    };
    fixture *own = start(3);
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_string_equal(tell(own, CASES[i][0], MOST_ROWS), CASES[i][1]);
    stop(own);
    own = start(1);
    assert_string_equal(tell(own, "tGgSs", 2),
                        "grasp 1 hand, lift 2 table, place 3 shelf, release 4 hand");
    stop(own);
}

static void spans_totals_and_signals(void **state) {
    (void)state;
    fixture *own = start(3);
    enum { HAND, TONGS, THE_CUBE, THE_DRAWER, THE_SHELF, THE_TABLE };
    cmg_error error;
    cmg_event_totals totals;
    assert_true(cmg_event_totals_init(&totals, own->cast, &error));
    tell(own, "pppGGGgggffffttt", MOST_ROWS);
    const int expected[][5] = {{3, -1, THE_TABLE, CMG_SLIDING, 0},
                               {6, HAND, THE_TABLE, CMG_STICKING, 0},
                               {9, HAND, -1, CMG_STICKING, 0},
                               {13, -1, -1, CMG_MODE_UNKNOWN, 1},
                               {16, -1, THE_TABLE, CMG_STICKING, 0}};
    assert_int_equal(own->story.span_count, 5);
    for (int i = 0; i < 5; i++) {
        const cmg_span *span = &own->story.spans[i];
        const int found[] = {(int)span->stop, span->hand, span->support, span->mode, span->falling};
        assert_memory_equal(found, expected[i], sizeof found);
    }
    uint8_t signal[4];
    cmg_fill_signal(&own->story, CMG_PLACE, THE_CUBE, 11, 4, signal);
    assert_memory_equal(signal, "\0\0\1\1", 4);
    cmg_fill_signal(&own->story, CMG_GRASP, THE_DRAWER, 11, 4, signal);
    assert_memory_equal(signal, "\0\0\0\0", 4);

    assert_true(cmg_event_totals_add(&totals, &own->story, &error));
    tell(own, "tttgggGGGtttgggSSSgggSSS", MOST_ROWS);
    assert_true(cmg_event_totals_add(&totals, &own->story, &error));
    const cmg_object_totals *sum = &totals.of[THE_CUBE];
    assert_int_equal(sum->events[CMG_GRASP], 3);
    assert_int_equal(sum->episodes_with[CMG_GRASP], 2);
    assert_int_equal(sum->held_rows, 6 + 6 + 12);
    assert_float_equal(sum->held_seconds, 2.4, 1e-6);
    assert_int_equal(sum->set_on_count, 2);
    assert_true(sum->set_on[0].support == THE_SHELF && sum->set_on[0].count == 2 &&
                sum->set_on[1].count == 1);
    cmg_event_totals_free(&totals);
    stop(own);
}

/* Each hand grasps and releases in turn, and the spans say what the events do. */
static void check_consistency(const cmg_story *story) {
    for (size_t i = 0; i < story->span_count; i++) {
        const cmg_span *span = &story->spans[i];
        assert_true(span->start < span->stop);
        assert_true(span->stop == story->rows ||
                    (span[1].start == span->stop && span[1].object == span->object));
        bool held[2] = {false, false};
        for (const cmg_event *event = story->events;
             event < story->events + story->event_count && event->row <= span->start; event++) {
            if (event->object == span->object &&
                (event->kind == CMG_GRASP || event->kind == CMG_RELEASE)) {
                assert_int_equal(held[event->other], event->kind == CMG_RELEASE);
                held[event->other] = event->kind == CMG_GRASP;
            }
        }
        assert_true(span->hand >= 0 ? held[span->hand] : !held[0] && !held[1]);
    }
}

static void random_stories_are_consistent_however_they_are_fed(void **state) {
    (void)state;
    static const char LETTERS[] = "tGnpsSg1HvhowPdD.ffx";
    uint64_t seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        char script[MOST_ROWS] = "";
        for (size_t length = 0; length < 100; length = strlen(script))
            memset(script + length, LETTERS[random_below(&seed, sizeof LETTERS - 1)],
                   1 + (size_t)random_below(&seed, 6));
        fixture *own = start(1 + trial % 4);
        char *whole = strdup(tell(own, script, MOST_ROWS));
        check_consistency(&own->story);
        assert_string_equal(tell(own, script, 1 + (size_t)random_below(&seed, 9)), whole);
        free(whole);
        stop(own);
    }
}

/* Now and then a row differs in what its pairs and modes do not show. */
static void disturb(fixture *own, size_t rows, double *times, uint64_t *seed) {
    for (size_t row = 0; row < rows; row++) {
        const double odd_times[] = {NAN, INFINITY, 0, row ? times[row - 1] : 0};
        int chance = (int)random_below(seed, 100);
        times[row] = chance < 4 ? odd_times[chance] : 0.01 * (double)(row * row);
        own->height[row] -= chance % 10 == 5 ? 0.06F : 0;
        own->height_body[row] = chance == 50 ? DRAWER : CUBE;
    }
    for (int64_t i = 0; i < own->touch_offset[rows]; i++) {
        own->slip[i] *= (float)random_below(seed, 4);
        if (random_below(seed, 8) > 0)
            continue;
        float angle = 0.1F * (float)random_below(seed, 63);
        memcpy(own->normal[i], (float[]){0, sinf(angle), cosf(angle)}, sizeof own->normal[i]);
    }
}

static char *spell_out(fixture *own, size_t count, const double *times, size_t piece) {
    cmg_error error;
    for (size_t row = 0; row < count; row += piece) {
        cmg_event_rows rows = rows_of(own, row, piece);
        rows.time = times + row;
        assert_true(cmg_detector_feed(own->detector, &rows, &error));
    }
    assert_true(cmg_detector_finish(own->detector, &own->story, &error));
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = 0; i < own->story.event_count; i++) {
        const cmg_event *event = &own->story.events[i];
        fprintf(stream, "%d %a %d %d %d\n", (int)event->row, event->time, event->kind,
                event->object, event->other);
    }
    for (size_t i = 0; i < own->story.span_count; i++) {
        const cmg_span *span = &own->story.spans[i];
        fprintf(stream, "%d %a %d %d %d %d %d\n", (int)span->stop, span->seconds, span->object,
                span->hand, span->support, span->mode, span->falling);
    }
    fclose(stream);
    return text;
}

/* Fed one at a time, no row can be passed over as a repeat. */
static void repeated_rows_tell_what_single_rows_do(void **state) {
    (void)state;
    static const char LETTERS[] = "tGnpsSbbBg1HvhowPdD.ffx";
    uint64_t seed = 2;
    for (int trial = 0; trial < 4000; trial++) {
        char script[MOST_ROWS] = "";
        for (size_t length = 0; length < 100; length = strlen(script))
            memset(script + length, LETTERS[random_below(&seed, sizeof LETTERS - 1)],
                   1 + (size_t)random_below(&seed, trial % 5 ? 12 : 90));
        size_t rows = strlen(script);
        double times[MOST_ROWS];
        fixture *own = start(1 + trial % 4);
        lay_out(own, script);
        disturb(own, rows, times, &seed);
        char *whole = spell_out(own, rows, times, rows), *single = spell_out(own, rows, times, 1);
        assert_string_equal(whole, single);
        free(whole);
        free(single);
        stop(own);
    }
}

static void bad_indices_are_refused(void **state) {
    (void)state;
    fixture *own = start(3);
    cmg_error error;
    lay_out(own, "ttt");
    cmg_event_rows rows = rows_of(own, 0, 3);
    own->touch_offset[1] = 4;
    assert_false(cmg_detector_feed(own->detector, &rows, &error));
    assert_contains(error.message, "offsets of row 0");
    own->touch_offset[1] = 1;
    own->height_offset[2] = 0;
    assert_false(cmg_detector_feed(own->detector, &rows, &error));
    assert_contains(error.message, "offsets of row 1");
    own->height_offset[2] = 2;
    own->pair[1] = KINDS;
    assert_false(cmg_detector_feed(own->detector, &rows, &error));
    assert_contains(error.message, "names pair 15");
    own->height_body[0] = -1;
    assert_false(cmg_detector_feed(own->detector, &rows, &error));
    assert_contains(error.message, "names body -1");
    stop(own);
}

static void overrides_replace_what_was_found(void **state) {
    (void)state;
    const char *hands[] = {"pincers=[lr]*", "pincers=wall"}, *objects[] = {"dr*", "shelf", "tong"};
    cmg_cast_setup setup = {BODIES, NAMES, HANDS, OBJECTS, {hands, 2, objects, 3}};
    cmg_error error;
    cmg_cast *cast = cmg_cast_new(&setup, &error);
    const char *const expected[] = {"pincers", "drawer", "shelf", "tong", "cube", "table"};
    assert_true(cast->hand_count == 1 && cast->object_count == 3 && cast->member_count == 6);
    for (int i = 0; i < 6; i++)
        assert_string_equal(cast->name[i], expected[i]);
    assert_true(cast->body_member[RIGHT] == 0 && cast->body_member[WALL] == 0);
    cmg_cast_free(cast);
    objects[1] = "cub";
    assert_null(cmg_cast_new(&setup, &error));
    assert_contains(error.message, "the object cub matches no body; the nearest name is cube");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_stories),
        cmocka_unit_test(spans_totals_and_signals),
        cmocka_unit_test(random_stories_are_consistent_however_they_are_fed),
        cmocka_unit_test(repeated_rows_tell_what_single_rows_do),
        cmocka_unit_test(bad_indices_are_refused),
        cmocka_unit_test(overrides_replace_what_was_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
