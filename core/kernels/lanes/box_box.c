#include "core/kernels/lanes/box_queue.h"
#include "core/kernels/lanes/face_distance.h"
#include "core/kernels/lanes/kernels.h"

/* Which of A's edges may come within `reach` of B. A small thing in the middle of a table is far
 * from them all. */
CMG_INLINE void find_near_edges(const box_pair *pair, int spans, floats reach, bool near[3]) {
    ints near_ends[3];
    UNROLLED
    for (int k = 0; k < 3; k++) {
        floats to_end = magnitude(magnitude(pair->centre[k]) - pair->half_a[k]);
        near_ends[k] = to_end - reach_of_b(pair, spans, k) <= reach;
    }
    UNROLLED
    for (int k = 0; k < 3; k++)
        near[k] = any_lane(near_ends[(k + 1) % 3] & near_ends[(k + 2) % 3]);
}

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
        if (any_lane(bound <= limit)) {
            bool near[3];
            find_near_edges(&face, RECTANGLE_SPANS, limit + depth, near);
            parted_gaps(&face, RECTANGLE_SPANS, CMG_FACE_COUNT, depth, near, column);
        }
        for (int face_a = 0; face_a < CMG_FACE_COUNT; face_a++)
            gaps[face_a * CMG_FACE_COUNT + face_b] = column[face_a];
    }
}

/* The gaps of a pair whose faces overlap by `least`. B is split only if A is. */
static void finish(box_pair *pair, const overlap *least, int features_a, int features_b,
                   floats limit, floats *gaps) {
    floats depth = part_boxes(pair, BOX_SPANS, *least);
    if (features_b == CMG_FACE_COUNT) {
        face_to_face_gaps(pair, depth, limit, gaps);
        return;
    }
    /* Whole boxes that overlap need no distance. */
    floats reach = features_a == 1 ? choose(depth > 0, splat(-INFINITY), limit) : limit + depth;
    bool near[3];
    find_near_edges(pair, BOX_SPANS, reach, near);
    parted_gaps(pair, BOX_SPANS, features_a, depth, near, gaps);
}

bool CMG_PER_ISA(cmg_box_box)(const shape_lanes *a, const shape_lanes *b, floats limit,
                              floats *gaps) {
    const shape_lanes *first = a->plan->features < b->plan->features ? b : a;
    const shape_lanes *second = first == a ? b : a;
    box_pair pair;
    relate_boxes(first, second, &pair);
    overlap least = face_overlap(&pair, BOX_SPANS);
    if (!any_lane(-least.depth <= limit))
        return false;
    finish(&pair, &least, first->plan->features, second->plan->features, limit, gaps);
    return true;
}

void CMG_PER_ISA(cmg_flush_boxes)(box_queue *queue) {

    box_pair pair = queue->pair;
    overlap least = face_overlap(&pair, BOX_SPANS);
    floats gaps;
    finish(&pair, &least, 1, 1, splat(INFINITY), &gaps);
    for (int i = 0; i < queue->count; i++) {
        floats *gap = queue->gap[i];
        if (gaps[i] < (*gap)[queue->lane[i]])
            (*gap)[queue->lane[i]] = gaps[i];
    }
    queue->count = 0;
}

static void enqueue(box_queue *queue, const box_pair *pair, int lane, floats *gap) {
    int place = queue->count++;
    if (place == 0)
        queue->pair = *pair; /* so that no lane is left unset */
    UNROLLED
    for (int k = 0; k < 3; k++) {
        queue->pair.half_a[k][place] = pair->half_a[k][lane];
        queue->pair.half_b[k][place] = pair->half_b[k][lane];
        queue->pair.centre[k][place] = pair->centre[k][lane];
        UNROLLED
        for (int m = 0; m < 3; m++)
            queue->pair.axes[m][k][place] = pair->axes[m][k][lane];
    }
    queue->gap[place] = gap;
    queue->lane[place] = lane;
    if (queue->count == CMG_LANES)
        CMG_PER_ISA(cmg_flush_boxes)(queue);
}

/* The lanes where the line between the centres does not show a gap above the limit. For boxes that
 * are far apart, it is a closer bound than their faces' normals give. */
CMG_INLINE ints centres_within(const box_pair *pair, floats limit) {
    floats squared = dot(pair->centre, pair->centre), reach = {0};
    UNROLLED
    for (int k = 0; k < 3; k++)
        reach += magnitude(pair->centre[k]) * pair->half_a[k] +
                 magnitude(dot(pair->centre, pair->axes[k])) * pair->half_b[k];
    return (limit <= 0) | (squared - reach <= limit * square_root(squared)) | (squared < 1e-20F);
}

void CMG_PER_ISA(cmg_queue_boxes)(box_queue *queue, const shape_lanes *a, const shape_lanes *b,
                                  floats limit, floats *gap) {
    box_pair pair;
    relate_boxes(a, b, &pair);
    overlap least = face_overlap(&pair, BOX_SPANS);
    ints wanted = (-least.depth <= limit) & centres_within(&pair, limit);
    unsigned lanes = mask_bits(wanted);
    if (__builtin_popcount(lanes) > CMG_LANES / 2) {
        floats found;
        finish(&pair, &least, 1, 1, limit, &found);
        *gap = choose(wanted, lesser(found, *gap), *gap);
        return;
    }
    while (lanes)
        enqueue(queue, &pair, take_lane(&lanes), gap);
}
