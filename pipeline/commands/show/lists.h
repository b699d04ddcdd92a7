/* The tables in which show prints a row's labels. */
#ifndef CMG_PIPELINE_SHOW_LISTS_H
#define CMG_PIPELINE_SHOW_LISTS_H

#include "io/labels/stored.h"

/* `row` holds one row, with every tensor that the file stores. */
bool cmg_print_lists(const cmg_label_file *file, const cmg_stored_rows *row, cmg_error *error);

#endif
