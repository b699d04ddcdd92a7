/* Pairs with a capsule, cylinder or convex shape go row by row to core/convex, in double. The boxes
 * around the two shapes first rule out the lanes that they can. */
#include "core/convex/convex.h"

#include "core/kernels/lanes/box_pair.h"
#include "core/kernels/lanes/kernels.h"

/* The shape in one lane, with its body's position as the origin. */
static cmg_placed_shape place_in_lane(const tile_lanes *tile, const shape_lanes *shape, int lane) {
    const cmg_catalog_shape *entry = &tile->catalog->shapes[shape->plan->index];
    const cmg_shape *source = &tile->catalog->scene->shapes[shape->plan->index];
    cmg_pose body;
    cmg_row_pose(tile->catalog, tile->poses, tile->first_row + (size_t)lane, entry->body, &body);
    memset(body.position, 0, sizeof body.position);
    cmg_pose pose = cmg_compose_poses(&body, &source->offset);
    return (cmg_placed_shape){source, entry->hull, entry->split, cmg_pose_frame(&pose)};
}

/* Every gap is at least this. */
static floats box_bound(const shape_lanes *a, const shape_lanes *b) {
    if (is_plane(a)) {
        floats bound = centre_height(a, b);
        for (int k = 0; k < 3; k++)
            bound -= magnitude(dot(a->axes[2], b->axes[k])) * b->plan->half[k];
        return bound;
    }
    box_pair pair;
    relate_boxes(a, b, &pair);
    return -face_overlap(&pair, BOX_SPANS).depth;
}

/* Places A about the position of B's body. */
static cmg_placed_shape place_beside(const tile_lanes *tile, const shape_lanes *a,
                                     const shape_lanes *b, int lane) {
    cmg_placed_shape placed = place_in_lane(tile, a, lane);
    for (int k = 0; k < 3; k++)
        placed.frame.origin[k] +=
            double_in_lane(a->body->position[k], lane) - double_in_lane(b->body->position[k], lane);
    if (!is_plane(a))
        return placed;
    /* The origin slides along the plane to the point under B, however far away it was. */
    double height = centre_height(a, b)[lane];
    for (int k = 0; k < 3; k++)
        placed.frame.origin[k] =
            double_in_lane(b->shift[k], lane) - height * double_in_lane(a->normal[k], lane);
    return placed;
}

bool CMG_PER_ISA(cmg_convex_pair)(const tile_lanes *tile, const shape_lanes *a,
                                  const shape_lanes *b, floats limit, floats *gaps) {
    const shape_lanes *first = is_plane(b) ? b : a, *second = is_plane(b) ? a : b;
    unsigned lanes = mask_bits((limit > -INFINITY) & (box_bound(first, second) <= limit));
    if (!lanes)
        return false;
    int count = a->plan->features * b->plan->features;
    for (int i = 0; i < count; i++)
        gaps[i] = splat(INFINITY);
    while (lanes) {
        int lane = take_lane(&lanes);
        cmg_placed_shape placed_first = place_beside(tile, first, second, lane);
        cmg_placed_shape placed_second = place_in_lane(tile, second, lane);
        double found[CMG_FACE_COUNT];
        cmg_convex_gaps(&placed_first, &placed_second, limit[lane], found);
        for (int i = 0; i < count; i++)
            gaps[i][lane] = (float)found[i];
    }
    return true;
}
