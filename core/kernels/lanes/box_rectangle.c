#include "core/kernels/lanes/face_distance.h"
#include "core/kernels/lanes/kernels.h"

bool CMG_PER_ISA(cmg_box_rectangle)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                    floats *gaps) {
    box_pair pair;
    relate_boxes(a, b, &pair);
    overlap least = face_overlap(&pair, RECTANGLE_SPANS);
    if (!any_lane(-least.depth <= limit))
        return false;
    floats depth = part_boxes(&pair, RECTANGLE_SPANS, least);
    parted_gaps(&pair, RECTANGLE_SPANS, a->plan->features, depth, (const bool[3]){true, true, true},
                gaps);
    return true;
}
