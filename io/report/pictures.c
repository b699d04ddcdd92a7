/* For each formation, the poses of one row that is in it. The page draws them. */
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "io/analysis/scan.h"
#include "io/report/page.h"
#include "io/verify/matching.h"

enum { MOST_CONTACTS = 200, MOST_PICTURES = 100 };

/* Where one of the label file's example rows lies in the analysis. */
typedef struct {
    int32_t formation; /* -1 in an invalid row */
    int64_t margin;    /* rows to the nearer end of its segment */
    bool plain;        /* it has that formation's members even without its neighbours */
} example;

typedef struct {
    cmg_page *page;
    const cmg_label_file *file;
    example *examples;
    int64_t next;                  /* example */
    int32_t scenes[MOST_PICTURES]; /* those that are on the page */
    int scene_count;
    cmg_pose *poses; /* [bodies] */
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

static bool compare_alone(void *context, const cmg_segment *segment, cmg_error *error) {
    (void)error;
    gallery *all = context;
    example *found = &all->examples[all->next];
    found->plain = cmg_tally_find(&all->page->analysis->tally, segment->key) == found->formation;
    return true;
}

static bool find_examples(gallery *all, cmg_error *error) {
    const cmg_analysis *analysis = all->page->analysis;
    const cmg_label_tables *tables = &all->file->tables;
    for (int64_t i = 0; i < tables->example_count; i++)
        all->examples[i].formation = -1;
    cmg_scan *scan = cmg_scan_new(analysis, (cmg_segment_sink){place_examples, all}, NULL, error);
    bool ok = scan && cmg_scan_rows(scan, 0, all->file->header.row_count, error);
    cmg_scan_free(scan);
    scan = ok ? cmg_scan_new(analysis, (cmg_segment_sink){compare_alone, all}, NULL, error) : NULL;
    ok = scan != NULL;
    for (all->next = 0; ok && all->next < tables->example_count; all->next++) {
        int64_t row = tables->example_row[all->next];
        ok = cmg_scan_rows(scan, row, row + 1, error);
    }
    cmg_scan_free(scan);
    return ok;
}

/* A row at a segment's end barely differs from the formation next to it. -1 if there is none. */
static int64_t best_example(const gallery *all, int64_t formation) {
    const example *best = NULL;
    for (const example *at = all->examples; at < all->examples + all->file->tables.example_count;
         at++)
        if (at->formation == formation &&
            (!best || (at->plain != best->plain ? at->plain : at->margin > best->margin)))
            best = at;
    return best ? best - all->examples : -1;
}

static bool take_poses(gallery *all, const cmg_run *run) {
    const cmg_strings *bodies = &all->file->header.body;
    for (size_t i = 0; i < bodies->count; i++) {
        int body = cmg_scene_find_body(run->catalog->scene, bodies->items[i]);
        all->poses[i] = CMG_IDENTITY_POSE;
        if (body >= 0 && !cmg_row_pose(run->catalog, &run->poses, 0, body, &all->poses[i]))
            return false;
    }
    return true;
}

/* False if the input is gone or has changed, which only costs the picture. */
static bool read_poses(gallery *all, cmg_place place) {
    cmg_error ignored;
    cmg_origin origin;
    if (!cmg_open_matching_origin(all->file, place.episode, &origin, &ignored))
        return false;
    cmg_reader *reader = origin.changed ? NULL : cmg_reader_new(origin.dataset, &ignored);
    cmg_run run;
    bool ok =
        reader && cmg_reader_read(reader, place.row, 1, &run, &ignored) && take_poses(all, &run);
    if (reader)
        cmg_reader_free(reader);
    cmg_origin_close(&origin);
    return ok;
}

static bool find_poses(gallery *all, int64_t id, cmg_place *place) {
    const cmg_analysis *analysis = all->page->analysis;
    const cmg_label_header *header = &all->file->header;
    int64_t best = best_example(all, id);
    const cmg_formation_tally *formation = &analysis->tally.formations[id];
    /* An example within a tenth of the mean dwell of a transition is only the second choice. */
    if (best < 0 || all->examples[best].margin < formation->rows / formation->segments / 10) {
        *place = formation->longest;
        place->row += formation->longest_rows / 2;
        if (read_poses(all, *place))
            return true;
    }
    if (best < 0)
        return false;
    int64_t row = all->file->tables.example_row[best];
    place->episode = cmg_episode_of_row(header->episode_offset, analysis->episode_count, row);
    place->row = row - cmg_episode_origin(header, place->episode);
    memcpy(all->poses, all->file->tables.example_poses + (size_t)best * header->body.count,
           header->body.count * sizeof *all->poses);
    return true;
}

/* The two bodies and, where the level has them, their two features. */
static json_t *json_contact(const cmg_analysis *analysis, size_t member) {
    const cmg_label_header *header = &analysis->file->header;
    if (analysis->level == CMG_LEVEL_BODY)
        return json_pack("[ii]", header->pair_body[2 * member], header->pair_body[2 * member + 1]);
    if (analysis->level == CMG_LEVEL_BAND) {
        const int32_t *bodies = header->pair_body + 2 * header->template_pair[member];
        char *const *features = header->template_feature.items + 2 * member;
        return json_pack("[iioo]", bodies[0], bodies[1], cmg_json_text(features[0]),
                         cmg_json_text(features[1]));
    }
    /* A principal contact's code, named for bodies without names, is ":A's-:B's". */
    const cmg_label_tables *tables = &analysis->file->tables;
    const int32_t *bodies = header->pair_body + 2 * tables->contact_pair[member];
    char name[CMG_CONTACT_NAME_BYTES];
    cmg_contact_name("", "", tables->contact_code[member], name);
    return json_pack("[iis#s]", bodies[0], bodies[1], name + 1, (int)strcspn(name + 1, "-"),
                     strrchr(name, ':') + 1);
}

static json_t *json_picture(const gallery *all, int64_t id, cmg_place place, json_t *bodies) {
    const cmg_analysis *analysis = all->page->analysis;
    json_t *poses = json_array(), *contacts = json_array();
    for (size_t i = 0; i < all->file->header.body.count; i++)
        cmg_json_push(&poses, cmg_pose_json(&all->poses[i]));
    CMG_FOR_MEMBERS(member, analysis->tally.formations[id].key, analysis->members->count) {
        if (json_array_size(contacts) < MOST_CONTACTS)
            cmg_json_push(&contacts, json_contact(analysis, member));
    }
    return json_pack("{sI so si so so so}", "formation", (json_int_t)id, "place",
                     cmg_place_json(all->page, place), "scene",
                     all->file->header.episode_scene[place.episode], "bodies", bodies, "poses",
                     poses, "contacts", contacts);
}

static bool add_reason(gallery *all, int64_t id, const char *reason, cmg_error *error) {
    json_t *item =
        json_pack("{sI so}", "formation", (json_int_t)id, "missing", cmg_json_text(reason));
    return cmg_page_add(all->page, item, error);
}

/* Only the first picture of each scene carries its shapes. */
static bool add_picture(gallery *all, int64_t id, cmg_error *error) {
    cmg_place place;
    if (!find_poses(all, id, &place))
        return add_reason(all, id,
                          "the label file keeps no poses of this formation, and its input is "
                          "gone or has changed",
                          error);
    int32_t scene_id = all->file->header.episode_scene[place.episode];
    for (int i = 0; i < all->scene_count; i++)
        if (all->scenes[i] == scene_id)
            return cmg_page_add(all->page, json_picture(all, id, place, json_null()), error);
    cmg_error cause;
    cmg_scene *scene = cmg_origin_scene(all->file, place.episode, &cause);
    if (!scene)
        return add_reason(all, id, cause.message, error);
    json_t *bodies = cmg_scene_json(scene, &all->file->header.body);
    cmg_scene_free(scene);
    all->scenes[all->scene_count++] = scene_id;
    return cmg_page_add(all->page, json_picture(all, id, place, bodies), error);
}

bool cmg_page_add_pictures(cmg_page *page, cmg_error *error) {
    const cmg_label_file *file = page->analysis->file;
    gallery all = {
        .page = page,
        .file = file,
        .examples = cmg_allocate((size_t)file->tables.example_count, sizeof(example), error),
        .poses = cmg_allocate(file->header.body.count, sizeof(cmg_pose), error),
    };
    bool ok = all.examples && all.poses && find_examples(&all, error);
    cmg_page_open_list(page, "pictures", CMG_PICTURE_BYTES);
    /* The list ends with the rare formations that make episodes stand out: keep room for them. */
    int skipped = page->formation_count > MOST_PICTURES ? page->formation_count - MOST_PICTURES : 0;
    for (int i = 0; ok && !page->full && i + skipped < page->formation_count; i++) {
        int at = i < MOST_PICTURES - CMG_STANDOUTS_OF_A_KIND ? i : i + skipped;
        ok = add_picture(&all, page->formations[at], error);
    }
    cmg_page_close_list(page);
    free(all.examples);
    free(all.poses);
    return ok;
}
