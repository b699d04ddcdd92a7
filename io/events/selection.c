#include "io/events/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/pair_glob.h"
#include "io/labels/cursor.h"

static const char *const KIND_NAMES[] = {"touch", "never", "event", "no-event"};

typedef struct {
    cmg_condition_kind kind;
    char *title;
    int32_t event;
    bool *matches;       /* by pair, or by an event's object */
    bool *matches_other; /* by an event's other member */
    int64_t row;         /* the episode's first that matches, or -1 */
} condition;

/* A watched pair is awaited until it first touches in the episode. */
enum { WATCHED = 1, AWAITED = 2, LEFT_OUT = 4 };

struct cmg_selection {
    const cmg_label_file *file;
    cmg_stories *stories;
    cmg_strings *doubts;
    condition *conditions;
    int count;
    bool needs_story, needs_contacts, needs_depth;
    bool by_gaps;                   /* from the pairs' least gaps, not from the touches */
    uint8_t *pair_flags;            /* by pair */
    size_t *watched, watched_count; /* the pairs that some condition matches */
    double max_depth;
    char *depth_title;
    cmg_cursor cursor;
};

static bool is_on_events(const condition *rule) {
    return rule->kind >= CMG_MUST_HAPPEN;
}

static bool is_forbidden(const condition *rule) {
    return rule->kind == CMG_NEVER_TOUCH || rule->kind == CMG_NEVER_HAPPEN;
}

static bool note_unmatched(cmg_selection *selection, const char *title, const char *glob,
                           bool objects, cmg_error *error) {
    const cmg_label_file *file = selection->file;
    const cmg_cast *cast = objects ? cmg_stories_cast(selection->stories) : NULL;
    char *const *names = cast ? cast->name + cast->hand_count : file->header.body.items;
    size_t count = cast ? (size_t)cast->object_count : file->header.body.count;
    const char *noun = objects ? "object" : "body";
    const char *nearest =
        count ? names[cmg_nearest_name(glob, (const char *const *)names, count)] : "none";
    if (file->header.sparse)
        return cmg_strings_add(
            selection->doubts, error,
            "--%s: %s matches no %s that comes near another in %s; the nearest name is %s", title,
            glob, noun, file->path, nearest);
    return cmg_fail(error, "--%s: %s matches no %s in %s; the nearest name is %s", title, glob,
                    noun, file->path, nearest);
}

static bool check_side(cmg_selection *selection, const char *title, const char *glob,
                       cmg_error *error) {
    const cmg_strings *bodies = &selection->file->header.body;
    for (size_t i = 0; i < bodies->count; i++)
        if (cmg_glob_matches(glob, bodies->items[i]))
            return true;
    return note_unmatched(selection, title, glob, false, error);
}

static bool match_pairs(cmg_selection *selection, const char *title, const char *text,
                        bool *matches, cmg_error *error) {
    const cmg_label_header *header = &selection->file->header;
    cmg_pair_glob glob = {0};
    bool ok = (cmg_pair_glob_parse(text, &glob, error) || cmg_fail_at(error, "--%s", title)) &&
              check_side(selection, title, glob.sides[0], error) &&
              check_side(selection, title, glob.sides[1], error);
    bool any = header->sparse;
    for (size_t pair = 0; ok && pair < header->pair.count; pair++) {
        const int32_t *bodies = header->pair_body + 2 * pair;
        matches[pair] = cmg_pair_glob_matches(&glob, header->body.items[bodies[0]],
                                              header->body.items[bodies[1]]);
        any |= matches[pair];
    }
    cmg_pair_glob_free(&glob);
    return ok && (any || cmg_fail(error,
                                  "--%s matches no pair that was labelled in %s; cmg-batch inspect "
                                  "shows how it was labelled",
                                  title, selection->file->path));
}

static bool match_members(cmg_selection *selection, condition *rule, const char *glob, bool objects,
                          cmg_error *error) {
    const cmg_cast *cast = cmg_stories_cast(selection->stories);
    const char *const *bodies = (const char *const *)selection->file->header.body.items;
    bool *matches = objects ? rule->matches : rule->matches_other, any = false;
    for (int32_t member = 0; member < cast->member_count; member++) {
        matches[member] = (!objects || cmg_is_object(cast, member)) &&
                          cmg_member_matches(cast, bodies, member, glob);
        any |= matches[member];
    }
    return any || note_unmatched(selection, rule->title, glob, objects, error);
}

static bool parse_event(cmg_selection *selection, condition *rule, const char *text,
                        cmg_error *error) {
    size_t length = strcspn(text, ":");
    for (const char *name; (name = cmg_event_name(rule->event)); rule->event++)
        if (strlen(name) == length && strncmp(name, text, length) == 0)
            break;
    if (rule->event == CMG_EVENT_KINDS)
        return cmg_fail(error,
                        "--%s: give grasp, lift, slip, release, drop, place or push, then a colon "
                        "and the object, as in drop:cube*",
                        rule->title);
    size_t members = (size_t)cmg_stories_cast(selection->stories)->member_count;
    rule->matches = cmg_allocate(members, sizeof(bool), error);
    rule->matches_other = cmg_allocate(members, sizeof(bool), error);
    const char *globs = text[length] ? text + length + 1 : "*";
    cmg_pair_glob both = {0};
    cmg_error no_comma;
    bool has_other = cmg_pair_glob_parse(globs, &both, &no_comma);
    bool ok = rule->matches && rule->matches_other &&
              match_members(selection, rule, has_other ? both.sides[0] : globs, true, error) &&
              match_members(selection, rule, has_other ? both.sides[1] : "*", false, error);
    cmg_pair_glob_free(&both);
    return ok;
}

static bool add_condition(cmg_selection *selection, cmg_condition_kind kind, const char *text,
                          cmg_error *error) {
    condition *rule = &selection->conditions[selection->count++];
    *rule = (condition){.kind = kind, .title = cmg_format(error, "%s %s", KIND_NAMES[kind], text)};
    if (!rule->title)
        return false;
    selection->needs_story |= is_on_events(rule);
    if (is_on_events(rule))
        return parse_event(selection, rule, text, error);
    size_t pairs = selection->file->header.pair.count;
    selection->needs_contacts = true;
    rule->matches = cmg_allocate(pairs, sizeof(bool), error);
    if (!rule->matches || !match_pairs(selection, rule->title, text, rule->matches, error))
        return false;
    for (size_t pair = 0; pair < pairs; pair++)
        if (rule->matches[pair] && !(selection->pair_flags[pair] & WATCHED)) {
            selection->pair_flags[pair] |= WATCHED;
            selection->watched[selection->watched_count++] = pair;
        }
    return true;
}

static bool leave_out(cmg_selection *selection, const char *text, cmg_error *error) {
    size_t pairs = selection->file->header.pair.count;
    bool *matches = cmg_allocate(pairs, sizeof *matches, error);
    bool ok = matches && match_pairs(selection, "no-pair", text, matches, error);
    for (size_t pair = 0; ok && pair < pairs; pair++)
        selection->pair_flags[pair] |= matches[pair] ? LEFT_OUT : 0;
    free(matches);
    return ok;
}

/* An overlap beyond epsilon_pen is no touch, so only the gaps show it. */
static bool choose_columns(cmg_selection *selection, cmg_error *error) {
    const cmg_label_file *file = selection->file;
    selection->cursor = (cmg_cursor){.file = file, .wanted = CMG_WANT(CMG_STATUS)};
    if (!selection->needs_contacts && !selection->needs_depth)
        return true;
    selection->by_gaps = !file->header.has[CMG_TOUCH_PAIR] || isfinite(file->header.epsilon_pen);
    if (selection->by_gaps)
        selection->cursor.wanted |= CMG_WANT(CMG_NEAR_PAIR) | CMG_WANT(CMG_NEAR_GAP);
    else
        selection->cursor.wanted |=
            CMG_WANT(CMG_TOUCH_PAIR) | (selection->needs_depth ? CMG_WANT(CMG_TOUCH_GAP) : 0);
    return !selection->by_gaps || cmg_label_file_gives(file, CMG_NEAR_GAP) ||
           cmg_fail(
               error,
               "%s has neither gaps nor the touches of every overlap; label again without --no-gap",
               file->path);
}

static bool prepare(cmg_selection *selection, const cmg_criteria *criteria, cmg_error *error) {
    size_t count = 0;
    for (int kind = 0; kind < CMG_CONDITION_KINDS; kind++)
        count += (size_t)criteria->conditions[kind].count;
    selection->conditions = cmg_allocate(count, sizeof(condition), error);
    selection->pair_flags = cmg_allocate(selection->file->header.pair.count, 1, error);
    selection->watched = cmg_allocate(selection->file->header.pair.count, sizeof(size_t), error);
    selection->depth_title = cmg_format(error, "max-depth %g", criteria->max_depth);
    bool ok = selection->conditions && selection->pair_flags && selection->watched &&
              selection->depth_title;
    for (int kind = 0; kind < CMG_CONDITION_KINDS; kind++)
        for (int i = 0; ok && i < criteria->conditions[kind].count; i++)
            ok = add_condition(selection, (cmg_condition_kind)kind,
                               criteria->conditions[kind].items[i], error);
    for (int i = 0; ok && i < criteria->no_pairs.count; i++)
        ok = leave_out(selection, criteria->no_pairs.items[i], error);
    return ok && choose_columns(selection, error);
}

cmg_selection *cmg_selection_new(const cmg_label_file *file, cmg_stories *stories,
                                 const cmg_criteria *criteria, cmg_strings *doubts,
                                 cmg_error *error) {
    cmg_selection *selection = cmg_allocate(1, sizeof *selection, error);
    if (!selection)
        return NULL;
    *selection =
        (cmg_selection){.file = file,
                        .stories = stories,
                        .doubts = doubts,
                        .needs_depth = criteria->find_deepest || !isnan(criteria->max_depth),
                        .max_depth = criteria->max_depth};
    if (prepare(selection, criteria, error))
        return selection;
    cmg_selection_free(selection);
    return NULL;
}

void cmg_selection_free(cmg_selection *selection) {
    if (!selection)
        return;
    for (int i = 0; i < selection->count; i++) {
        free(selection->conditions[i].title);
        free(selection->conditions[i].matches);
        free(selection->conditions[i].matches_other);
    }
    cmg_cursor_free(&selection->cursor);
    free(selection->conditions);
    free(selection->pair_flags);
    free(selection->watched);
    free(selection->depth_title);
    free(selection);
}

static void note_touch(cmg_selection *selection, int32_t pair, int64_t row) {
    for (int i = 0; i < selection->count; i++) {
        condition *rule = &selection->conditions[i];
        if (rule->row < 0 && !is_on_events(rule) && rule->matches[pair])
            rule->row = row;
    }
    selection->pair_flags[pair] &= (uint8_t)~AWAITED;
}

/* The touches, or the near pairs, of some rows. */
typedef struct {
    const int64_t *offsets;
    const int32_t *pairs;
    const float *gaps;
    int64_t end, first_row;
} entries;

static bool counts(const cmg_selection *selection, const entries *list, int64_t i) {
    return !(selection->pair_flags[list->pairs[i]] & LEFT_OUT) &&
           (!selection->by_gaps || list->gaps[i] < (float)selection->file->header.epsilon_on);
}

/* Few entries are news, so rows are counted only up to those. `row` is not after the entry's. */
static int64_t row_of(const entries *list, int64_t i, int64_t row) {
    while (list->offsets[row + 1] <= i)
        row++;
    return row;
}

static int64_t next_awaited(const uint8_t *pair_flags, const entries *list, int64_t i) {
    const int32_t *pairs = list->pairs;
    for (; i + 4 <= list->end; i += 4)
        if ((pair_flags[pairs[i]] | pair_flags[pairs[i + 1]] | pair_flags[pairs[i + 2]] |
             pair_flags[pairs[i + 3]]) &
            AWAITED)
            break;
    while (i < list->end && !(pair_flags[pairs[i]] & AWAITED))
        i++;
    return i;
}

static void scan_touches(cmg_selection *selection, const entries *list) {
    for (int64_t i = list->offsets[0], row = 0;
         (i = next_awaited(selection->pair_flags, list, i)) < list->end; i++) {
        if (!counts(selection, list, i))
            continue;
        row = row_of(list, i, row);
        note_touch(selection, list->pairs[i], list->first_row + row);
    }
}

/* Until the end, the verdict's row is the first that is too deep. */
static void scan_depths(const cmg_selection *selection, const entries *list,
                        cmg_judgement *verdict) {
    enum { PIECE = 64 };
    for (int64_t start = list->offsets[0]; start < list->end; start += PIECE) {
        int64_t end = start + PIECE < list->end ? start + PIECE : list->end;
        int32_t deeper = 0;
        for (int64_t i = start; i < end; i++)
            deeper -= list->gaps[i] < -verdict->depth;
        for (int64_t i = start; deeper && i < end; i++) {
            if (!(list->gaps[i] < -verdict->depth) || !counts(selection, list, i))
                continue;
            verdict->depth = -list->gaps[i];
            verdict->deepest_pair = list->pairs[i];
            if (verdict->row < 0 && verdict->depth > selection->max_depth)
                verdict->row = list->first_row + row_of(list, i, 0);
        }
    }
}

static void scan_contacts(cmg_selection *selection, int64_t first_row, cmg_judgement *verdict) {
    const cmg_cursor *cursor = &selection->cursor;
    const cmg_stored_rows *stored = &cursor->stored;
    bool by_gaps = selection->by_gaps;
    const int64_t *offsets = (by_gaps ? stored->near_offset : stored->touch_offset) + cursor->at;
    entries list = {offsets, by_gaps ? stored->near_pair : stored->touch_pair,
                    by_gaps ? stored->near_gap : stored->touch_gap, offsets[cursor->count],
                    first_row};
    if (selection->needs_contacts)
        scan_touches(selection, &list);
    if (by_gaps || selection->needs_depth)
        scan_depths(selection, &list, verdict);
}

static int64_t count_invalid(const uint8_t *status, size_t rows) {
    uint32_t count = 0; /* a block has at most 2^24 rows */
    for (size_t i = 0; i < rows; i++)
        count += status[i] & CMG_ROW_INVALID;
    return count;
}

static bool scan_rows(cmg_selection *selection, int64_t episode, cmg_judgement *verdict,
                      cmg_error *error) {
    cmg_cursor *cursor = &selection->cursor;
    const int64_t *edges = selection->file->header.episode_offset + episode;
    for (int64_t row = edges[0]; row < edges[1]; row += (int64_t)cursor->count) {
        if (!cmg_cursor_move(cursor, row, edges[1], error))
            return false;
        verdict->invalid_rows += count_invalid(cursor->stored.status + cursor->at, cursor->count);
        if (selection->needs_contacts || selection->needs_depth)
            scan_contacts(selection, row - edges[0], verdict);
    }
    return true;
}

static void note_events(cmg_selection *selection, const cmg_story *story) {
    for (int i = 0; i < selection->count; i++) {
        condition *rule = &selection->conditions[i];
        for (size_t k = 0; is_on_events(rule) && rule->row < 0 && k < story->event_count; k++) {
            const cmg_event *event = &story->events[k];
            if (event->kind == rule->event && rule->matches[event->object] &&
                rule->matches_other[event->other])
                rule->row = event->row;
        }
    }
}

static void decide(const cmg_selection *selection, cmg_judgement *verdict) {
    verdict->reason = verdict->row >= 0 ? selection->depth_title : NULL;
    const condition *unmet = NULL, *last_met = NULL;
    for (const condition *rule = selection->conditions;
         rule < selection->conditions + selection->count; rule++) {
        if (!is_forbidden(rule) && rule->row < 0) {
            unmet = unmet ? unmet : rule;
        } else if (!is_forbidden(rule)) {
            last_met = last_met && last_met->row >= rule->row ? last_met : rule;
        } else if (rule->row >= 0 && (verdict->row < 0 || rule->row < verdict->row)) {
            verdict->row = rule->row;
            verdict->reason = rule->title;
        }
    }
    verdict->selected = !verdict->reason && !unmet;
    const condition *decider = unmet ? unmet : last_met;
    if (!verdict->reason && decider) {
        verdict->row = decider->row;
        verdict->reason = decider->title;
    }
}

bool cmg_judge_episode(cmg_selection *selection, int64_t episode, cmg_judgement *verdict,
                       cmg_error *error) {
    *verdict = (cmg_judgement){.row = -1, .deepest_pair = -1};
    for (int i = 0; i < selection->count; i++)
        selection->conditions[i].row = -1;
    for (size_t i = 0; i < selection->watched_count; i++)
        selection->pair_flags[selection->watched[i]] |= AWAITED;
    cmg_story story = {0};
    if (!scan_rows(selection, episode, verdict, error) ||
        (selection->needs_story && !cmg_stories_read(selection->stories, episode, &story, error)))
        return false;
    note_events(selection, &story);
    decide(selection, verdict);
    return true;
}
