/* One rank's share of the broadphase command. */
#ifndef CMG_PIPELINE_BROADPHASE_SEARCH_H
#define CMG_PIPELINE_BROADPHASE_SEARCH_H

#include "io/boxes/box_file.h"
#include "io/boxes/pair_file.h"

typedef struct {
    const cmg_box_file *boxes;
    cmg_method method;
    cmg_isa isa;
    int threads;
    int64_t first_frame, end_frame;
} cmg_frame_search;

/* Adds the frames' pairs to the spool, in order. Of several faults, it tells the earliest. */
bool cmg_search_frames(const cmg_frame_search *search, cmg_pair_spool *spool, cmg_error *error);

#endif
