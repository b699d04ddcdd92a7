/* Where and how pairs of shapes touch: a point, a normal, a slip and a mode for each. */
#ifndef CMG_CORE_TOUCH_TOUCH_H
#define CMG_CORE_TOUCH_TOUCH_H

#include "core/catalog.h"

/* Consecutive rows of one episode, with the pairs of shapes that are in the band in each.
 *
 * A row's neighbour is the next of these rows, and the last one's is the one before. So they
 * include the row after those that are wanted or, where the episode ends with a lone wanted row,
 * the row before it. */
typedef struct {
    const cmg_poses *poses;
    size_t count;
    const uint8_t *status;        /* [count], CMG_ROW_ bits */
    const int32_t *pair_count;    /* [count] */
    const cmg_shape_pair *shapes; /* the rows' pairs, end to end; A parts from B along the normal */
    /* [count], in seconds. Where it is NULL, or does not rise to the next row, the step is 1 /
     * rate.
     */
    const double *time;
    double rate, slip_limit;
    /* Those of the pairs, from cmg_label_near. With them no search is made twice. */
    const float *gaps;
    float (*normals)[3];
} cmg_touch_rows;

/* One entry for each pair of the wanted rows, from the first one's first. */
typedef struct {
    float (*point)[3], (*normal)[3]; /* in the world */
    float *slip;                     /* NaN with no valid neighbour */
    uint8_t *mode;                   /* a cmg_mode */
} cmg_touches;

/* Fills the touches of rows `first` up to `end`. Those of a row depend only on that row and its
 * neighbour, to the last bit. Allocates nothing. */
void cmg_find_touches(const cmg_catalog *catalog, const cmg_touch_rows *rows, size_t first,
                      size_t end, const cmg_touches *touches);

#endif
