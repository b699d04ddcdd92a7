/* What hands do to objects: in each episode, and summed over tasks. */
#ifndef CMG_IO_REPORT_STORIES_H
#define CMG_IO_REPORT_STORIES_H

#include "io/events/stories.h"
#include "io/report/page.h"

/* The lists `tasks` and `stories`, which are empty if `stories` is NULL. The first asks for the
 * episodes that it links to, and the second needs the timelines. */
bool cmg_page_add_tasks(cmg_page *page, cmg_stories *stories, cmg_error *error);
bool cmg_page_add_stories(cmg_page *page, cmg_stories *stories, cmg_error *error);

#endif
