/* A tile: as many rows as a vector has lanes, one row in each, on their way to labels.
 *
 * Work may be skipped when no lane needs it, but a lane's values never depend on another's. The
 * lanes that are not live may hold anything. */
#ifndef CMG_CORE_KERNELS_LANES_TILE_H
#define CMG_CORE_KERNELS_LANES_TILE_H

#include "core/kernels/builds.h"
#include "core/kernels/lanes/vectors.h"
#include "core/kernels/pair_heap.h"
#include "core/kernels/plan.h"

typedef struct {
    floats lower[3], upper[3];
} aabb;

typedef struct {
    int column;       /* where its pose starts in a row, or -1 */
    unsigned unusual; /* the lanes that need a closer look, as from mask_bits */
    bool moved;       /* since its shapes were placed */
    bool still;       /* it had not, when they were last to be placed */
    /* The quaternion is not normalised. */
    doubles position[3][HALVES], quaternion[HALVES][4];
    floats rough_position[3], rough_quaternion[4];
    aabb bounds; /* around its shapes' bounds; set only if it has several shapes */
} body_lanes;

/* All vectors are along the world's axes. */
typedef struct {
    const cmg_shape_plan *plan;
    const body_lanes *body;
    bool loose;               /* its bounds are still those of the box around it */
    doubles shift[3][HALVES]; /* from the body's position to the shape's centre */
    floats axes[3][3];        /* the shape's x, y and z */
    union {
        aabb bounds;
        doubles normal[3][HALVES]; /* of a plane */
    };
} shape_lanes;

_Static_assert(sizeof(body_lanes) <= CMG_BODY_VECTORS * sizeof(floats), "scratch too small");
_Static_assert(sizeof(shape_lanes) <= CMG_SHAPE_VECTORS * sizeof(floats), "scratch too small");

typedef struct {
    ints live;  /* the lanes that hold a valid row */
    ints known; /* those whose gaps the last tile left */
    const cmg_catalog *catalog;
    const cmg_poses *poses;
    size_t first_row;
    int rows;
    body_lanes *bodies;
    shape_lanes *shapes;
    floats *gaps; /* one for each template */
} tile_lanes;

typedef struct {
    doubles axes[HALVES][3][3];
} rotation_lanes;

CMG_INLINE void body_rotation(const body_lanes *body, rotation_lanes *rotation) {
    UNROLLED
    for (int half = 0; half < HALVES; half++)
        quaternion_axes(body->quaternion[half], rotation->axes[half]);
}

/* The steps, in their order. The first two are taken once, for all the tiles that follow. */
void CMG_PER_ISA(cmg_load_bodies)(tile_lanes *tile);
void CMG_PER_ISA(cmg_load_shapes)(tile_lanes *tile);
/* Moves on to the next of `rows` rows. False if none is left. */
bool CMG_PER_ISA(cmg_load_next_rows)(tile_lanes *tile, size_t rows);
void CMG_PER_ISA(cmg_place_shapes)(tile_lanes *tile);
/* Counts each lane's candidate pairs, and adds them to its heap unless `heaps` is NULL. */
ints CMG_PER_ISA(cmg_find_candidates)(tile_lanes *tile, cmg_pair_heap *heaps);
void CMG_PER_ISA(cmg_find_gaps)(tile_lanes *tile);
void CMG_PER_ISA(cmg_store_labels)(const tile_lanes *tile, ints candidates,
                                   const cmg_labels *labels);

/* Loads and places one shape alone, given its body's rotation. */
void CMG_PER_ISA(cmg_place_one_shape)(const tile_lanes *tile, int shape,
                                      const rotation_lanes *rotation);
/* The live lanes in which two placed shapes are a candidate pair. It may tighten their bounds. */
ints CMG_PER_ISA(cmg_is_candidate)(const tile_lanes *tile, shape_lanes *a, shape_lanes *b);

CMG_INLINE bool is_plane(const shape_lanes *shape) {
    return shape->plan->type == CMG_PLANE;
}

/* From a's centre to b's. Subtracting before narrowing keeps the accuracy far from the origin. */
CMG_INLINE void displacement(const shape_lanes *a, const shape_lanes *b, floats result[3]) {
    bool shifted = a->plan->shifted || b->plan->shifted;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        doubles between[HALVES];
        UNROLLED
        for (int half = 0; half < HALVES; half++) {
            between[half] = b->body->position[k][half] - a->body->position[k][half];
            if (shifted)
                between[half] += b->shift[k][half] - a->shift[k][half];
        }
        result[k] = narrow(between[0], between[1]);
    }
}

/* What axis k adds to the height of position + shift above a plane. */
CMG_INLINE doubles height_along(const shape_lanes *plane, int k, int half, doubles position,
                                doubles shift) {
    doubles between = position - plane->body->position[k][half];
    return plane->normal[k][half] * (between + (shift - plane->shift[k][half]));
}

CMG_INLINE doubles exact_centre_height(const shape_lanes *plane, const shape_lanes *shape,
                                       int half) {
    doubles height = {0};
    UNROLLED
    for (int k = 0; k < 3; k++)
        height +=
            height_along(plane, k, half, shape->body->position[k][half], shape->shift[k][half]);
    return height;
}

CMG_INLINE floats centre_height(const shape_lanes *plane, const shape_lanes *shape) {
    return narrow(exact_centre_height(plane, shape, 0), exact_centre_height(plane, shape, 1));
}

#endif
