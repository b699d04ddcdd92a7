/* What the kernels work out once for a catalog. */
#ifndef CMG_CORE_KERNELS_PLAN_H
#define CMG_CORE_KERNELS_PLAN_H

#include "core/catalog.h"
#include "core/convex/convex.h"
#include "core/kernels/shape_tree.h"
#include "core/pose.h"

typedef struct {
    cmg_shape_type type;
    int first_feature; /* among its body's */
    int features;      /* six for a split box, otherwise one */
    bool paired;       /* it is in some shape pair */
    bool shifted;      /* it is off its body's frame, or a plane, whose normal is kept in double */
    /* The least box around the shape along its own axes: its half extents, and its pose in the
     * body's frame. Only a convex shape or a height field is off centre. */
    float half[3];
    cmg_frame offset;
    float radius, half_length, cutoff;
    float tolerance; /* its share of a gap's error */
    cmg_core core;   /* which has the same centre and axes as the box */
    double core_radius;
} cmg_shape_plan;

typedef struct {
    bool paired;              /* some shape of it is */
    bool simple;              /* it is one shape, paired and not shifted */
    float cutoff, tolerance;  /* the greatest of its shapes' */
    int32_t root, node_count; /* of its paired shapes' tree, whose nodes lie together */
} cmg_body_plan;

struct cmg_tile_plan {
    cmg_body_plan *bodies;
    cmg_shape_plan *shapes;
    cmg_shape_tree tree;
    /* The band is band_start <= gap < band_end in float, which picks the same gaps as comparing
     * with the two epsilons in double. */
    float band_start, band_end;
    float too_deep; /* a gap below it sets CMG_ROW_TOO_DEEP */
};

/* Every other member of the catalog is set by then. */
cmg_tile_plan *cmg_tile_plan_new(const cmg_catalog *catalog, cmg_error *error);
void cmg_tile_plan_free(cmg_tile_plan *plan);

#endif
