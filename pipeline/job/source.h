/* Where a job's rows come from: a dataset that is being labelled, or parts that are being merged.
 * Rows are counted over the whole dataset, even in a part. */
#ifndef CMG_PIPELINE_LABEL_SOURCE_H
#define CMG_PIPELINE_LABEL_SOURCE_H

#include "io/labels/write.h"

typedef struct {
    cmg_labels labels;
    double *time;     /* NULL if there are no times */
    int32_t *contact; /* codes; NULL unless contacts are wanted */
} cmg_rows;

/* Each thread opens a cursor of its own. */
typedef struct {
    void *context;
    void *(*open)(void *context, cmg_error *error);
    void (*close)(void *cursor);

    /* Fills rows from `row` on, and lowers `*count` to how many it filled: at least one. */
    bool (*fill)(void *cursor, int64_t row, size_t *count, const cmg_rows *rows, cmg_error *error);
    /* Fills pairs [total, 2] with the rows' candidates, of which `counts` says how many each has.
     */
    bool (*list)(void *cursor, int64_t row, size_t count, const int32_t *counts, int32_t *pairs,
                 cmg_error *error);
    /* Every body's pose, if the source has it. Quick for the rows that were just filled. */
    bool (*poses)(void *cursor, int64_t row, cmg_pose *poses, bool *found, cmg_error *error);
    /* Optional. Adds to `text` which body makes an invalid row so. */
    bool (*blame)(void *cursor, int64_t row, cmg_bytes *text, cmg_error *error);
    /* Optional. Fails if the files that this rank watches have changed since the start. */
    bool (*check)(void *context, cmg_error *error);

    cmg_scene_texts scenes;
} cmg_source_of_rows;

#endif
