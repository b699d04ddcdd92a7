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
            /* Offsets have rows + 1 values, and count from the run's first entry. */
            int64_t *candidate_offset, *near_offset;
            int32_t *near_pair;
            float *near_gap;
            int32_t *near_contact;
            int64_t *touch_offset;
            int32_t *touch_pair, *touch_shape;
            float *touch_gap, *touch_point, *touch_normal, *touch_slip;
            uint8_t *touch_mode;
            int64_t *height_offset;
            int32_t *height_body;
            float *height;
        };
    };
    size_t capacity[CMG_TENSOR_COUNT];
} cmg_stored_rows;

/* A set of tensors, such as CMG_WANT(CMG_STATUS) | CMG_WANT(CMG_TOUCH_PAIR). */
#define CMG_WANT(tensor) ((uint32_t)1 << (tensor))

/* Whether cmg_label_file_rows can give the tensor. A dense file gives near_pair and near_gap from
 * its gaps, for the pairs whose least gap is below max_gap, and near_contact from its contacts. */
bool cmg_label_file_gives(const cmg_label_file *file, cmg_tensor tensor);

/* Reads those of the wanted tensors that the file gives, and the offsets of the ragged ones. What
 * it reads has passed its checksums, and every index is in range (or -1, in formation and the
 * contacts). Threads may call it at once, each with a `stored` of its own. */
bool cmg_label_file_rows(const cmg_label_file *file, uint32_t wanted, int64_t first, size_t rows,
                         cmg_stored_rows *stored, cmg_error *error);

/* Some formations, from either storage. Zeroed, it is empty. Reading again reuses its memory. */
typedef struct {
    size_t count;
    int64_t *rows;      /* [count]: formation_count */
    int64_t *offset;    /* [count + 1], from 0 */
    int32_t *templates; /* rising within a formation */
    size_t capacity[3];
} cmg_formation_lists;

bool cmg_label_file_formation_lists(const cmg_label_file *file, int64_t first, size_t count,
                                    cmg_formation_lists *lists, cmg_error *error);
void cmg_formation_lists_free(cmg_formation_lists *lists);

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
