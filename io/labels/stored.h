/* A run of a label file's rows in memory. */
#ifndef CMG_PIPELINE_STORED_H
#define CMG_PIPELINE_STORED_H

#include "io/labels/label_file.h"

/* Zeroed, it is empty. Reading again reuses its memory. */
typedef struct {
    int64_t first;
    size_t rows, candidates;
    union {
        void *tensors[CMG_TENSOR_COUNT]; /* NULL where the file has none */
        struct {
            float *gap;
            uint8_t *band, *status;
            int32_t *candidate_count;
            double *time;
            int32_t *formation, *contact, *candidate_pair;
        };
    };
    size_t capacity[CMG_TENSOR_COUNT];
} cmg_stored_rows;

/* Reads every tensor but candidate_pair. */
bool cmg_read_stored(const cmg_label_file *file, int64_t first, size_t rows,
                     cmg_stored_rows *stored, cmg_error *error);
/* Then reads the rows' candidate pairs, of which `before` belong to earlier rows. */
bool cmg_read_stored_candidates(const cmg_label_file *file, int64_t before, cmg_stored_rows *stored,
                                cmg_error *error);
/* The number of candidate pairs in the rows before `row`. */
bool cmg_candidates_before(const cmg_label_file *file, int64_t row, int64_t *before,
                           cmg_error *error);
/* All three in one. */
bool cmg_read_all_stored(const cmg_label_file *file, int64_t first, size_t rows,
                         cmg_stored_rows *stored, cmg_error *error);
void cmg_stored_rows_free(cmg_stored_rows *stored);

int64_t cmg_episode_at(const cmg_label_header *header, int64_t row);
/* A row of the file, counted from the start of its episode, which may lie in an earlier part. */
int64_t cmg_row_in_episode(const cmg_label_header *header, int64_t episode, int64_t row);

#endif
