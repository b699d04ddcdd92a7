/* An analysis as tables to read in a terminal. */
#ifndef CMG_PIPELINE_ANALYZE_TABLES_H
#define CMG_PIPELINE_ANALYZE_TABLES_H

#include "io/analysis/analysis.h"

bool cmg_print_analysis(const cmg_analysis *analysis, cmg_error *error);

#endif
