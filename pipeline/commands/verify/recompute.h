/* Comparing stored labels with ones that are computed afresh from the inputs. */
#ifndef CMG_PIPELINE_RECOMPUTE_H
#define CMG_PIPELINE_RECOMPUTE_H

#include "io/labels/stored.h"
#include "io/verify/matching.h"

typedef struct {
    int64_t rounded_rows; /* their gaps differ, but by no more than another build's might */
    int64_t wrong_row;    /* the first that differs by more, or -1 */
    cmg_tensor wrong_tensor;
} cmg_comparison;

/* Labels the stored rows again; they lie within `episode`. It adds to `rounded_rows`. */
bool cmg_recompute(const cmg_label_file *file, int64_t episode, const cmg_origin *origin,
                   const cmg_stored_rows *stored, cmg_comparison *comparison, cmg_error *error);

#endif
