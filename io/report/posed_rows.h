/* A row's scene and poses: from the input, or from the examples in the label file. */
#ifndef CMG_IO_REPORT_POSED_ROWS_H
#define CMG_IO_REPORT_POSED_ROWS_H

#include "core/analysis/tally.h"
#include "io/labels/origin.h"

/* It holds until the next call with the same source. */
typedef struct {
    cmg_row_place place;
    const cmg_scene *scene;
    const cmg_pose *poses; /* for each of its bodies; NaN where none is known */
} cmg_posed_row;

typedef struct cmg_posed_rows cmg_posed_rows;

cmg_posed_rows *cmg_posed_rows_new(const cmg_label_file *file, cmg_error *error);
void cmg_posed_rows_free(cmg_posed_rows *rows);

/* Fails if the input is gone or has changed. */
bool cmg_pose_from_input(cmg_posed_rows *rows, cmg_row_place place, cmg_posed_row *row,
                         cmg_error *error);
/* Fails if the stored scene no longer loads. */
bool cmg_pose_from_example(cmg_posed_rows *rows, int64_t example, cmg_posed_row *row,
                           cmg_error *error);

#endif
