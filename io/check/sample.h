/* A few short stretches of a dataset's rows, thinned. The same dataset gives the same rows. */
#ifndef CMG_IO_CHECK_SAMPLE_H
#define CMG_IO_CHECK_SAMPLE_H

#include "core/fit/trial.h"
#include "io/dataset/dataset.h"

typedef struct {
    /* Set by the caller; the rest starts zeroed. */
    int64_t first, count; /* the rows to draw from */
    size_t most_rows;
    int stretches, most_scenes;
    /* Gets rows of one run at a time. `orders` [bodies] are those of the stored quaternions. */
    bool (*take)(void *context, const cmg_sampled_rows *rows, const cmg_quaternion_order *orders,
                 cmg_error *error);
    void *context;

    size_t rows, invalid_rows; /* invalid rows are counted, and not given */
} cmg_sample;

/* The first scene is that of row `first`. */
bool cmg_draw_sample(cmg_dataset *dataset, cmg_sample *sample, cmg_error *error);

#endif
