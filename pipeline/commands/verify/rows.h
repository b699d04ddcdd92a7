/* Whether a row of labels agrees with itself and with the tables. */
#ifndef CMG_PIPELINE_VERIFY_ROWS_H
#define CMG_PIPELINE_VERIFY_ROWS_H

#include "io/labels/stored.h"

typedef struct {
    const cmg_label_file *file;
    const cmg_label_header *header;
    size_t templates, pairs, formations, contacts;
    /* Floats compare against these as they do, when widened, against the thresholds. */
    float band_low, band_high, too_deep, max_gap;
    uint64_t *formation_hash;    /* of each row of formation_band, which may not fit in memory */
    cmg_formation_lists members; /* of a sparse file's formations */
    /* The rows seen of each formation less its formation_count, then of each contact. */
    int64_t *tally;
    uint8_t *pair_in_band, *pair_too_deep; /* in the row at hand */
    cmg_stored_rows block;
} cmg_row_checker;

/* What is wrong with a row of the block, or NULL. It adds the row to the tally. */
const char *cmg_fault_of_row(const cmg_row_checker *work, size_t row);

#endif
