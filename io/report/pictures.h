/* The rows that the page draws: one for each formation, and the key rows of stories. */
#ifndef CMG_IO_REPORT_PICTURES_H
#define CMG_IO_REPORT_PICTURES_H

#include "io/events/stories.h"
#include "io/report/page.h"

/* The lists `pictures` and `frames`. The second is empty if `stories` is NULL. */
bool cmg_page_add_pictures(cmg_page *page, cmg_stories *stories, cmg_error *error);

#endif
