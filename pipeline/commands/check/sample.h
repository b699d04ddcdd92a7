/* A few short stretches of a dataset's rows, and the least gap of each body pair in them. */
#ifndef CMG_PIPELINE_SAMPLE_H
#define CMG_PIPELINE_SAMPLE_H

#include "io/dataset/dataset.h"

typedef struct {
    bool one_scene;             /* it serves all rows, and the file holds the poses themselves */
    const cmg_catalog *catalog; /* the dataset's; with one scene, without its max_gap */
    size_t rows, invalid_rows;  /* invalid rows are counted, and not kept */
    size_t bodies, pairs;
    cmg_pose *poses; /* [rows, bodies] */
    float *gap;      /* [rows, pairs] */

    bool *recorded;               /* [bodies]: the rows hold its pose */
    cmg_quaternion_order *orders; /* [bodies]: unset unless the file holds its quaternion */

    cmg_catalog *unclipped;
    cmg_scratch *scratch;
    float *template_gap;
    int *columns;
} cmg_sample;

/* Samples `count` rows from `first` on. The cost is bounded: an `effort` of 1 reads a few stretches
 * and compiles a few models, and larger ones do more in proportion. */
bool cmg_take_sample(cmg_dataset *dataset, int64_t first, int64_t count, int effort,
                     cmg_sample *sample, cmg_error *error);
void cmg_sample_free(cmg_sample *sample);

/* The gaps [rows, pairs] for other poses [rows, bodies], by the sample's catalog. */
void cmg_sample_measure(const cmg_sample *sample, const cmg_pose *poses, size_t rows, float *gap);

/* Sorts the values. There is at least one. */
float cmg_median(float *values, size_t count);

#endif
