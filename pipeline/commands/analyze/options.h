/* The options of an analysis, which show takes too. */
#ifndef CMG_PIPELINE_ANALYZE_OPTIONS_H
#define CMG_PIPELINE_ANALYZE_OPTIONS_H

#include "io/analysis/view.h"
#include "pipeline/terminal/arguments.h"
#include "pipeline/terminal/table.h"

cmg_view_options cmg_view_options_of(const cmg_arguments *arguments);

bool cmg_has_view_options(const cmg_arguments *arguments);
/* Adds the facts of a row's formation, numbered as in the tables and the report of such options. */
bool cmg_add_analysed_formation(const cmg_arguments *arguments, const cmg_label_file *file,
                                int64_t row, cmg_table *facts, cmg_error *error);

#endif
