/* Some rows of one of an episode's arrays. */
#ifndef CMG_IO_RECORDERS_CHECKS_ROWS_H
#define CMG_IO_RECORDERS_CHECKS_ROWS_H

#include "io/recorders/recorder.h"

enum { CMG_CHECKED_ROWS = 64 };

/* The caller sets the first four, and frees `values`, on failure too. */
typedef struct {
    int64_t first, step; /* a step of 0 spreads the rows over the episode */
    int column, width;
    int count; /* at most CMG_CHECKED_ROWS, and 0 if the array lacks the columns */
    double *values;
} cmg_checked_rows;

bool cmg_read_checked_rows(const cmg_recorded_episode *episode, const char *dataset,
                           cmg_checked_rows *rows, cmg_error *error);

static inline const double *cmg_checked_row(const cmg_checked_rows *rows, int index) {
    return &rows->values[(size_t)index * (size_t)rows->width];
}

/* False if the row's first seven values are no valid pose. */
bool cmg_checked_pose(const cmg_checked_rows *rows, int index, cmg_quaternion_order order,
                      cmg_pose *pose);

#endif
