/* The report's data: one JSON object within the page. Each list in it has a budget of bytes, and
 * what earlier lists left over, and takes its items in the order of their worth. */
#ifndef CMG_IO_REPORT_PAGE_H
#define CMG_IO_REPORT_PAGE_H

#include "io/analysis/json_text.h"
#include "io/analysis/standouts.h"

/* What stands before and after the data, built from the files in page/. */
extern const unsigned char CMG_PAGE_HEAD[], CMG_PAGE_TAIL[];

enum {
    CMG_SUMMARY_BYTES = 100000,
    CMG_TASK_BYTES = 100000,
    CMG_FORMATION_BYTES = 400000,
    CMG_TRANSITION_BYTES = 250000,
    CMG_TIMELINE_BYTES = 900000,
    CMG_STORY_BYTES = 400000,
    CMG_PICTURE_BYTES = 900000,
    CMG_FRAME_BYTES = 600000,
    CMG_CURVE_BYTES = 1140000,
    CMG_PAGE_BYTES = 200000 /* room for the head and the tail */
};

_Static_assert(CMG_SUMMARY_BYTES + CMG_TASK_BYTES + CMG_FORMATION_BYTES + CMG_TRANSITION_BYTES +
                       CMG_TIMELINE_BYTES + CMG_STORY_BYTES + CMG_PICTURE_BYTES + CMG_FRAME_BYTES +
                       CMG_CURVE_BYTES + CMG_PAGE_BYTES <
                   5000000,
               "a report stays under 5 MB");

enum { CMG_PAGE_FORMATIONS = 400, CMG_PAGE_TRANSITIONS = 1500, CMG_PAGE_EPISODES = 2000 };

typedef struct {
    const cmg_analysis *analysis;
    const cmg_view *view;
    FILE *stream;
    cmg_bytes text; /* of the latest item */
    size_t budget;  /* what the open list has left */
    int items;      /* in the open list */
    bool full;      /* the latest item did not fit */

    /* What is on the page, the most telling first. */
    int64_t formations[CMG_PAGE_FORMATIONS], transitions[CMG_PAGE_TRANSITIONS];
    int64_t episodes[CMG_PAGE_EPISODES];
    int64_t stops[CMG_PAGE_EPISODES]; /* the row of the file at which each timeline ends */
    int formation_count, transition_count, episode_count;
    cmg_standouts standouts;
} cmg_page;

void cmg_page_open_list(cmg_page *page, const char *name, size_t budget);
/* Frees the item, and sets `full` if it is left out. NULL is taken to mean that memory ran out. */
bool cmg_page_add(cmg_page *page, json_t *item, cmg_error *error);
void cmg_page_close_list(cmg_page *page);

/* Puts an episode next in line for a timeline, unless it is in line already or not analysed. */
void cmg_page_want_episode(cmg_page *page, int64_t episode);

/* Appends `item`. If either is NULL or memory runs out, both are freed and the array is NULL. */
void cmg_json_push(json_t **array, json_t *item);
/* null for a value that is not finite. */
json_t *cmg_number_json(double value);
/* An array of the values, each rounded to a millionth. */
json_t *cmg_numbers_json(const double *values, int count);
json_t *cmg_episode_title_json(const cmg_page *page, int64_t episode);
json_t *cmg_place_json(const cmg_page *page, cmg_row_place place);

#endif
