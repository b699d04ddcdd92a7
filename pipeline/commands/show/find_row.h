/* From --episode and --row to a row of a label file. */
#ifndef CMG_PIPELINE_SHOW_FIND_ROW_H
#define CMG_PIPELINE_SHOW_FIND_ROW_H

#include "io/labels/label_file.h"

/* `episode` is an index, a name, its last part or FILE:NAME, and `row` counts from its start. With
 * NULL, `row` counts over the file. */
bool cmg_find_row(const cmg_label_file *file, const char *episode, int64_t row, int64_t *found,
                  cmg_error *error);

#endif
