/* A run of a label file's rows in memory. */
#ifndef CMG_IO_LABELS_STORED_H
#define CMG_IO_LABELS_STORED_H

#include "io/labels/label_file.h"

/* Zeroed, it is empty. Reading again reuses its memory. */
typedef struct {
    int64_t first;
    size_t rows;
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

void cmg_stored_rows_free(cmg_stored_rows *stored);

static inline int64_t *cmg_stored_offsets(const cmg_stored_rows *stored, cmg_list list) {
    return stored->tensors[CMG_LISTS[list].offsets];
}

/* Where a row starts in a tensor: the row itself, or in a ragged tensor its first entry. */
size_t cmg_stored_start(const cmg_stored_rows *stored, cmg_tensor tensor, size_t row);
/* How many rows, offsets or entries a tensor holds. */
size_t cmg_stored_length(const cmg_stored_rows *stored, cmg_tensor tensor);
/* Makes room for so many in all. */
bool cmg_stored_reserve(cmg_stored_rows *stored, const cmg_label_header *header, cmg_tensor tensor,
                        size_t length, cmg_error *error);

/* A set of tensors, such as CMG_WANT(CMG_STATUS) | CMG_WANT(CMG_TOUCH_PAIR). */
#define CMG_WANT(tensor) ((uint32_t)1 << (tensor))
/* Those that the file stores. */
uint32_t cmg_stored_tensors(const cmg_label_header *header);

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

typedef struct {
    int32_t id;
    int64_t rows;
    const int32_t *templates;
    size_t count;
} cmg_stored_formation;

/* Calls `visit` on every formation in turn, until it fails. */
typedef bool cmg_formation_visitor(void *context, const cmg_stored_formation *formation,
                                   cmg_error *error);
bool cmg_visit_formations(const cmg_label_file *file, cmg_formation_visitor *visit, void *context,
                          cmg_error *error);

#endif
