/* The report's data: one JSON object within the page. Each list in it has a budget of bytes, and
 * what earlier lists left over, and takes its items in the order of their worth. */
#ifndef CMG_IO_REPORT_PAGE_H
#define CMG_IO_REPORT_PAGE_H

#include "io/analysis/analysis.h"
#include "io/analysis/json_text.h"

/* What stands before and after the data, built from the files in page/. */
extern const unsigned char CMG_PAGE_HEAD[], CMG_PAGE_TAIL[];

enum {
    CMG_SUMMARY_BYTES = 100000,
    CMG_FORMATION_BYTES = 500000,
    CMG_TRANSITION_BYTES = 300000,
    CMG_TIMELINE_BYTES = 1000000,
    CMG_CURVE_BYTES = 1600000,
    CMG_PICTURE_BYTES = 1100000,
    CMG_PAGE_BYTES = 200000 /* room for the head and the tail */
};

_Static_assert(CMG_SUMMARY_BYTES + CMG_FORMATION_BYTES + CMG_TRANSITION_BYTES + CMG_TIMELINE_BYTES +
                       CMG_CURVE_BYTES + CMG_PICTURE_BYTES + CMG_PAGE_BYTES <
                   5000000,
               "a report stays under 5 MB");

enum { CMG_PAGE_FORMATIONS = 400, CMG_PAGE_TRANSITIONS = 1500, CMG_PAGE_EPISODES = 2000 };

typedef struct {
    const cmg_analysis *analysis;
    FILE *stream;
    cmg_bytes text; /* of the latest item */
    size_t budget;  /* what the open list has left */
    int items;      /* in the open list */
    bool full;      /* the latest item did not fit */

    /* What is on the page, the most telling first. */
    int64_t formations[CMG_PAGE_FORMATIONS + CMG_MAX_STANDOUTS];
    int64_t transitions[CMG_PAGE_TRANSITIONS];
    int formation_count, transition_count;
    cmg_standout standouts[CMG_MAX_STANDOUTS];
    int standout_count;
} cmg_page;

void cmg_page_open_list(cmg_page *page, const char *name, size_t budget);
/* Frees the item, and sets `full` if it is left out. NULL is taken to mean that memory ran out. */
bool cmg_page_add(cmg_page *page, json_t *item, cmg_error *error);
void cmg_page_close_list(cmg_page *page);

/* Appends `item`. If either is NULL or memory runs out, both are freed and the array is NULL. */
void cmg_json_push(json_t **array, json_t *item);
/* null for a value that is not finite. */
json_t *cmg_number_json(double value);
json_t *cmg_episode_title_json(const cmg_page *page, int64_t episode);
json_t *cmg_place_json(const cmg_page *page, cmg_place place);

/* The lists `timelines` and `curves`, and the list `pictures`. */
bool cmg_page_add_episodes(cmg_page *page, cmg_error *error);
bool cmg_page_add_pictures(cmg_page *page, cmg_error *error);

/* The gaps of the file's rows from `first` up to `stop`, which lie in that episode. */
json_t *cmg_curves_json(const cmg_analysis *analysis, int64_t episode, int64_t first, int64_t stop,
                        cmg_error *error);
/* The bodies, in the order of the label file's, with their shapes. */
json_t *cmg_scene_json(const cmg_scene *scene, const cmg_strings *bodies);
json_t *cmg_pose_json(const cmg_pose *pose);

#endif
