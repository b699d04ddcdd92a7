/* The body pairs that touch in a sample of a dataset's rows. */
#ifndef CMG_IO_CHECK_TOUCHING_H
#define CMG_IO_CHECK_TOUCHING_H

#include "io/dataset/dataset.h"

typedef struct {
    float *gaps; /* its least gap in each row in which that is below epsilon_on */
    size_t count, capacity;
} cmg_touching_gaps;

typedef struct {
    size_t rows, invalid_rows;
    cmg_strings pairs;     /* their names, as they were first met */
    cmg_touching_gaps *of; /* one for each */
    size_t capacity;
} cmg_touching;

/* The caller frees the result, on failure too. */
bool cmg_sample_touching(cmg_dataset *dataset, cmg_touching *touching, cmg_error *error);
void cmg_touching_free(cmg_touching *touching);

#endif
