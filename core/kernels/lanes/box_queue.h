/* Between bodies of many boxes, each row has near pairs of its own, so a vector for one pair would
 * be mostly idle. The queue packs the lanes that need a gap, of any pairs, into full vectors. */
#ifndef CMG_CORE_KERNELS_LANES_BOX_QUEUE_H
#define CMG_CORE_KERNELS_LANES_BOX_QUEUE_H

#include "core/kernels/lanes/box_pair.h"

/* It starts with a count of 0. */
typedef struct {
    box_pair pair;
    floats *gap[CMG_LANES]; /* where each lane's result goes */
    int lane[CMG_LANES];
    int count;
} box_queue;

/* Lowers `gap` to that of two whole boxes, by the next flush, where that is at most `limit`. The
 * bits are those of cmg_box_box. */
void CMG_PER_ISA(cmg_queue_boxes)(box_queue *queue, const shape_lanes *a, const shape_lanes *b,
                                  floats limit, floats *gap);
void CMG_PER_ISA(cmg_flush_boxes)(box_queue *queue);

#endif
