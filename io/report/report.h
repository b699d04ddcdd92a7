/* An analysis as one HTML file of under 5 MB that needs no network. */
#ifndef CMG_IO_REPORT_H
#define CMG_IO_REPORT_H

#include <stdio.h>

#include "io/analysis/analysis.h"
#include "io/events/stories.h"

#define CMG_REPORT_START "<!DOCTYPE html>\n<!-- A cmg-batch report -->\n"

/* `stories` may be NULL. A failed write shows in the stream's error flag. */
bool cmg_write_report(const cmg_analysis *analysis, cmg_stories *stories, FILE *stream,
                      cmg_error *error);

#endif
