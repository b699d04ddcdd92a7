#include "io/report/pictures.h"

#include <stdlib.h>
#include <string.h>

#include "core/scene.h"
#include "core/touch/touch.h"
#include "io/report/scene_json.h"

enum { MOST_CONTACTS = 200, MOST_PICTURES = 100 };
/* The first few stories also get evenly spaced rows, so that they play as a motion. */
enum { PLAYED_STORIES = 40, SMOOTH_STORIES = 4, EVEN_FRAMES = 24, EVENT_FRAMES = 60 };

/* Where one of the label file's example rows lies in the analysis. */
typedef struct {
    int32_t formation; /* -1 in a row that is invalid or not analysed */
    int64_t margin;    /* rows to the nearer end of its segment */
} example;

typedef struct {
    cmg_page *page;
    const cmg_label_file *file;
    cmg_posed_rows *source;
    cmg_sent_scenes sent;
    example *examples; /* NULL until one is needed */
    int64_t next;      /* example */

    cmg_posed_row row;
    bool *shown;      /* [pairs]: those whose touches the row's picture has */
    json_t *contacts; /* by their pairs' names */
    bool failed;      /* for want of memory */
} gallery;

static bool place_examples(void *context, const cmg_segment *segment, cmg_error *error) {
    gallery *all = context;
    const cmg_label_tables *tables = &all->file->tables;
    int64_t origin = cmg_episode_origin(&all->file->header, segment->episode);
    for (; all->next < tables->example_count; all->next++) {
        int64_t row = tables->example_row[all->next] - origin;
        if (row >= segment->stop.row)
            break;
        int64_t before = row - segment->start.row, after = segment->stop.row - 1 - row;
        example *found = &all->examples[all->next];
        found->margin = before < after ? before : after;
        if (before >= 0 &&
            !cmg_segment_formation(all->page->analysis, segment, &found->formation, error))
            return false;
    }
    return true;
}

static bool find_examples(gallery *all, cmg_error *error) {
    int64_t count = all->file->tables.example_count;
    all->examples = cmg_allocate((size_t)count, sizeof *all->examples, error);
    for (int64_t i = 0; all->examples && i < count; i++)
        all->examples[i].formation = -1;
    return all->examples &&
           cmg_scan_episodes(all->page->view, (cmg_segment_sink){place_examples, all}, NULL, error);
}

/* A row at a segment's end barely differs from the formation next to it. -1 if there is none. */
static int64_t best_example(const gallery *all, int64_t formation) {
    int64_t best = -1;
    for (int64_t i = 0; i < all->file->tables.example_count; i++)
        if (all->examples[i].formation == formation &&
            (best < 0 || all->examples[i].margin > all->examples[best].margin))
            best = i;
    return best;
}

/* Appends to one of the lists of a pair's contact, which it starts if need be. */
static void add_to_contact(gallery *all, int32_t pair, const char *list, json_t *item) {
    const cmg_label_header *header = &all->file->header;
    const char *name = header->pair.items[pair];
    json_t *contact = json_object_get(all->contacts, name);
    if (!contact) {
        const int32_t *bodies = header->pair_body + 2 * pair;
        int a = cmg_scene_find_body(all->row.scene, header->body.items[bodies[0]]);
        int b = cmg_scene_find_body(all->row.scene, header->body.items[bodies[1]]);
        if (a < 0 || b < 0) {
            json_decref(item);
            return;
        }
        contact = json_pack("{so s[ii] s[] s[]}", "name", cmg_json_text(name), "bodies", a, b,
                            "features", "points");
        all->failed |= json_object_set_new_nocheck(all->contacts, name, contact) != 0;
    }
    if (list)
        all->failed |=
            json_array_append_new(all->failed ? NULL : json_object_get(contact, list), item) != 0;
}

static void add_member(gallery *all, size_t member) {
    const cmg_view *view = all->page->view;
    int32_t pair = cmg_pair_of_member(view, member);
    all->shown[pair] = true;
    if (view->options.level == CMG_LEVEL_BAND) {
        char *const *features = view->header->template_feature.items + 2 * member;
        add_to_contact(all, pair, "features",
                       json_pack("[oo]", cmg_json_text(features[0]), cmg_json_text(features[1])));
    } else if (view->options.level == CMG_LEVEL_CONTACT) {
        /* A principal contact's code, named for bodies without names, is ":A's-:B's". */
        char name[CMG_CONTACT_NAME_BYTES];
        cmg_contact_name("", "", all->file->tables.contact_code[member], name);
        add_to_contact(
            all, pair, "features",
            json_pack("[s#s]", name + 1, (int)strcspn(name + 1, "-"), strrchr(name, ':') + 1));
    } else {
        add_to_contact(all, pair, NULL, NULL);
    }
}

/* The file's names are "body:shape". */
static json_t *json_shape_name(const cmg_label_header *header, int32_t shape) {
    const char *name = header->shape.items[shape];
    size_t body = strlen(header->body.items[header->shape_body[shape]]);
    return cmg_json_text(strlen(name) > body ? name + body + 1 : name);
}

static json_t *json_vector(const float *values) {
    return cmg_numbers_json((double[]){values[0], values[1], values[2]}, 3);
}

static void add_touches(void *context, const cmg_stored_rows *run, size_t index) {
    gallery *all = context;
    const cmg_label_header *header = &all->file->header;
    int count = 0;
    for (int64_t i = run->touch_offset[index]; i < run->touch_offset[index + 1]; i++) {
        if (!all->shown[run->touch_pair[i]] || count++ >= MOST_CONTACTS)
            continue;
        json_t *touch = json_pack(
            "{s[oo] so so so ss}", "shapes", json_shape_name(header, run->touch_shape[2 * i]),
            json_shape_name(header, run->touch_shape[2 * i + 1]), "point",
            json_vector(run->touch_point + 3 * i), "normal", json_vector(run->touch_normal + 3 * i),
            "gap", cmg_number_json(run->touch_gap[i]), "mode", cmg_mode_name(run->touch_mode[i]));
        add_to_contact(all, run->touch_pair[i], "points", touch);
    }
}

static bool read_touches(gallery *all, cmg_error *error) {
    uint32_t wanted = CMG_WANT(CMG_TOUCH_PAIR) | CMG_WANT(CMG_TOUCH_SHAPE) |
                      CMG_WANT(CMG_TOUCH_GAP) | CMG_WANT(CMG_TOUCH_POINT) |
                      CMG_WANT(CMG_TOUCH_NORMAL) | CMG_WANT(CMG_TOUCH_MODE);
    const cmg_label_header *header = &all->file->header;
    int64_t row = cmg_episode_origin(header, all->row.place.episode) + all->row.place.row;
    return !header->has[CMG_TOUCH_PAIR] ||
           cmg_visit_rows(all->file, wanted, row, row + 1, add_touches, all, error);
}

/* Adds the posed row with the contacts that were gathered, and the touches of the shown pairs. */
static bool add_row(gallery *all, int64_t formation, cmg_error *error) {
    if (!read_touches(all, error))
        return false;
    json_t *contacts = json_array(), *contact;
    const char *name;
    json_object_foreach(all->contacts, name, contact) {
        cmg_json_push(&contacts, json_incref(contact));
    }
    json_object_clear(all->contacts);
    json_t *picture = json_pack("{sI so so}", "formation", (json_int_t)formation, "place",
                                cmg_place_json(all->page, all->row.place), "contacts", contacts);
    if (all->failed || !picture || !cmg_add_scene_json(&all->sent, &all->row, picture)) {
        json_decref(picture);
        return cmg_fail_memory(error);
    }
    bool ok = cmg_page_add(all->page, picture, error);
    if (all->page->full)
        cmg_unsend_scene(&all->sent);
    return ok;
}

static bool add_reason(gallery *all, int64_t id, const cmg_error *cause, cmg_error *error) {
    json_t *item =
        json_pack("{sI so}", "formation", (json_int_t)id, "missing", cmg_json_text(cause->message));
    return cmg_page_add(all->page, item, error);
}

/* The middle of its longest segment or, without the input, an example. */
static bool add_picture(gallery *all, int64_t id, cmg_error *error) {
    const cmg_view *view = all->page->view;
    const cmg_formation_tally *formation = &all->page->analysis->tally.formations[id];
    cmg_row_place middle = {formation->longest.episode,
                            formation->longest.row + formation->longest_rows / 2};
    cmg_error cause;
    if (!cmg_pose_from_input(all->source, middle, &all->row, &cause)) {
        if (!all->examples && !find_examples(all, error))
            return false;
        int64_t best = best_example(all, id);
        if (best < 0)
            cmg_locate_error(
                &cause,
                "the label file keeps no poses of this formation, and its input cannot be used");
        if (best < 0 || !cmg_pose_from_example(all->source, best, &all->row, &cause))
            return add_reason(all, id, &cause, error);
    }
    memset(all->shown, 0, view->header->pair.count);
    int count = 0;
    CMG_FOR_MEMBERS(member, formation->key, view->members->count) {
        if (count++ < MOST_CONTACTS)
            add_member(all, member);
    }
    return add_row(all, id, error);
}

static bool add_formation_pictures(gallery *all, cmg_error *error) {
    cmg_page *page = all->page;
    cmg_page_open_list(page, "pictures", CMG_PICTURE_BYTES);
    for (int i = 0; !page->full && i < page->formation_count && i < MOST_PICTURES; i++)
        if (!add_picture(all, page->formations[i], error))
            return false;
    cmg_page_close_list(page);
    return true;
}

/* The first key row after `row`, or the story's length if there is none. */
static int64_t next_key_row(const cmg_story *story, int64_t row, int64_t step) {
    int64_t next = (row / step + 1) * step, last = story->rows - 1;
    next = next > last && row < last ? last : next;
    for (size_t i = 0; i < story->event_count && i < EVENT_FRAMES; i++)
        if (story->events[i].row > row && story->events[i].row < next)
            next = story->events[i].row;
    return next;
}

/* A row that cannot be posed only costs its frame. */
static bool add_story_frames(gallery *all, cmg_stories *stories, int index, cmg_error *error) {
    cmg_page *page = all->page;
    int64_t episode = page->episodes[index], first = all->file->header.episode_offset[episode];
    cmg_story story;
    if (!cmg_stories_read(stories, episode, &story, error))
        return false;
    cmg_shown_pairs(page->view, episode, all->shown);
    int64_t step = story.rows / (index < SMOOTH_STORIES ? EVEN_FRAMES : 1) + 1;
    for (int64_t row = 0; !page->full && first + row < page->stops[index];
         row = next_key_row(&story, row, step)) {
        cmg_row_place place = {episode,
                               cmg_row_in_episode(&all->file->header, episode, first + row)};
        cmg_error ignored;
        if (cmg_pose_from_input(all->source, place, &all->row, &ignored) &&
            !add_row(all, -1, error))
            return false;
    }
    return true;
}

static bool add_frames(gallery *all, cmg_stories *stories, cmg_error *error) {
    cmg_page *page = all->page;
    cmg_page_open_list(page, "frames", CMG_FRAME_BYTES);
    for (int i = 0; stories && !page->full && i < page->episode_count && i < PLAYED_STORIES; i++)
        if (!add_story_frames(all, stories, i, error))
            return false;
    cmg_page_close_list(page);
    return true;
}

bool cmg_page_add_pictures(cmg_page *page, cmg_stories *stories, cmg_error *error) {
    const cmg_label_file *file = page->view->file;
    gallery all = {
        .page = page,
        .file = file,
        .source = cmg_posed_rows_new(file, error),
        .shown = cmg_allocate(file->header.pair.count, sizeof(bool), error),
        .contacts = json_object(),
    };
    bool ok = all.source && all.shown && (all.contacts || cmg_fail_memory(error)) &&
              add_formation_pictures(&all, error) && add_frames(&all, stories, error);
    cmg_posed_rows_free(all.source);
    cmg_sent_scenes_free(&all.sent);
    json_decref(all.contacts);
    free(all.examples);
    free(all.shown);
    return ok;
}
