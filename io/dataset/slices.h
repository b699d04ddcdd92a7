/* How a group's arrays divide into episodes: not at all, along a batch axis, or at marked rows. */
#ifndef CMG_IO_SLICES_H
#define CMG_IO_SLICES_H

#include "io/dataset/dataset.h"
#include "io/poses/plan.h"
#include "io/recorders/recorder.h"

typedef struct {
    bool is_batch;
    int64_t count;
    int64_t *ends; /* of flat rows: the row past each episode; otherwise NULL */
    size_t capacity;
} cmg_slices;

/* There is an array for each of the plan's slots. The caller frees `ends`, on failure too. */
bool cmg_find_slices(const cmg_input *input, const cmg_recorder *recorder,
                     const cmg_pose_plan *plan, const cmg_array *arrays, cmg_slices *slices,
                     cmg_error *error);
cmg_slice cmg_slice_at(const cmg_slices *slices, int64_t index);

#endif
