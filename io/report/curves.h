/* The gap curves of the episodes that have timelines. */
#ifndef CMG_IO_REPORT_CURVES_H
#define CMG_IO_REPORT_CURVES_H

#include "io/report/page.h"

bool cmg_page_add_curves(cmg_page *page, cmg_error *error);

#endif
