/* Which episodes the report shows, and their segments. */
#ifndef CMG_IO_REPORT_TIMELINES_H
#define CMG_IO_REPORT_TIMELINES_H

#include "io/report/page.h"

/* Asks for the first few episodes, and those that stand out. */
void cmg_page_want_first_episodes(cmg_page *page);
/* The list `timelines`, for the episodes that are wanted and those that the page links to. */
bool cmg_page_add_timelines(cmg_page *page, cmg_error *error);

#endif
