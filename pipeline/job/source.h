/* Where a job's rows come from: a dataset that is being labelled, or parts that are being merged.
 * Rows are counted over the whole dataset, even in a part. */
#ifndef CMG_PIPELINE_LABEL_SOURCE_H
#define CMG_PIPELINE_LABEL_SOURCE_H

#include "io/labels/block.h"
#include "io/labels/write.h"

/* Each thread opens a cursor of its own. */
typedef struct {
    void *context;
    void *(*open)(void *context, cmg_error *error);
    void (*close)(void *cursor);

    /* Appends rows from `row` on: at least one, and at most `limit`. */
    bool (*fill)(void *cursor, int64_t row, size_t limit, cmg_block *block, cmg_error *error);
    /* Every body's pose, if the source has it. Quick for the rows that were just filled. */
    bool (*poses)(void *cursor, int64_t row, cmg_pose *poses, bool *found, cmg_error *error);
    /* Optional. Adds to `text` what makes an invalid row so. */
    bool (*blame)(void *cursor, int64_t row, cmg_bytes *text, cmg_error *error);
    /* Optional. Fails if the files that this rank watches have changed since the start. */
    bool (*check)(void *context, cmg_error *error);

    cmg_scene_texts scenes;
} cmg_source_of_rows;

#endif
