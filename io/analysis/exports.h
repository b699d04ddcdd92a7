/* An analysis as JSON, CSV and Graphviz text. A failed write shows in the stream's error flag. */
#ifndef CMG_IO_ANALYSIS_EXPORTS_H
#define CMG_IO_ANALYSIS_EXPORTS_H

#include <stdio.h>

#include "io/analysis/analysis.h"

/* How each kind of file starts, so that an earlier export can be told from someone's data. */
#define CMG_SEGMENTS_START "file,episode,start,stop,formation,members\n"
#define CMG_DOT_START "digraph formations {\n"

bool cmg_write_analysis_json(const cmg_analysis *analysis, FILE *stream, cmg_error *error);
/* Reads the rows a second time: a formation's number is known only after the first. */
bool cmg_write_segments(const cmg_analysis *analysis, FILE *stream, cmg_error *error);
bool cmg_write_dot(const cmg_analysis *analysis, FILE *stream, cmg_error *error);

#endif
