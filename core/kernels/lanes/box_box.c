#include "core/kernels/lanes/face_distance.h"
#include "core/kernels/lanes/kernels.h"

/* The pair of A and one face of B. */
static box_pair with_face(const box_pair *pair, int face) {
    int normal = face / 2;
    floats outward = face % 2 ? -pair->half_b[normal] : pair->half_b[normal];
    box_pair result;
    for (int m = 0; m < 3; m++) {
        int source = (normal + 1 + m) % 3;
        result.half_a[m] = pair->half_a[m];
        result.half_b[m] = pair->half_b[source];
        result.centre[m] = pair->centre[m] + outward * pair->axes[normal][m];
        memcpy(result.axes[m], pair->axes[source], sizeof result.axes[m]);
    }
    return result;
}

static void face_to_face_gaps(const box_pair *pair, floats depth, floats limit, floats *gaps) {
    for (int face_b = 0; face_b < CMG_FACE_COUNT; face_b++) {
        box_pair face = with_face(pair, face_b);
        floats bound = magnitude(dot(face.centre, face.axes[2])) - reach_of_a(&face, 2) - depth;
        floats column[CMG_FACE_COUNT] = {bound, bound, bound, bound, bound, bound};
        if (any_lane(bound <= limit))
            parted_gaps(&face, RECTANGLE_SPANS, CMG_FACE_COUNT, depth, column);
        for (int face_a = 0; face_a < CMG_FACE_COUNT; face_a++)
            gaps[face_a * CMG_FACE_COUNT + face_b] = column[face_a];
    }
}

bool CMG_PER_ISA(cmg_box_box)(const tile_lanes *tile, const shape_lanes *a, const shape_lanes *b,
                              floats limit, floats *gaps) {
    (void)tile;
    /* If only one is split, the work is in its frame. */
    const shape_lanes *first = a->plan->features < b->plan->features ? b : a;
    const shape_lanes *second = first == a ? b : a;
    box_pair pair;
    relate_boxes(first, second, &pair);
    overlap least = face_overlap(&pair, BOX_SPANS);
    ints wanted = -least.depth <= limit;
    if (!any_lane(wanted))
        return false;
    floats depth = part_boxes(&pair, BOX_SPANS, least);
    if (second->plan->features == CMG_FACE_COUNT)
        face_to_face_gaps(&pair, depth, limit, gaps);
    else if (first->plan->features == 1 && !any_lane(wanted & ~(depth > 0)))
        gaps[0] = choose(wanted, -depth, splat(INFINITY));
    else
        parted_gaps(&pair, BOX_SPANS, first->plan->features, depth, gaps);
    return true;
}
