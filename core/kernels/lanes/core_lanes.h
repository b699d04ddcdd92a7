/* The cores of two shapes in half a tile: cmg_cores with a row in each lane. */
#ifndef CMG_CORE_KERNELS_LANES_CORE_LANES_H
#define CMG_CORE_KERNELS_LANES_CORE_LANES_H

#include "core/kernels/lanes/farthest_vertex.h"
#include "core/kernels/lanes/tile.h"

typedef struct {
    cmg_core a, b;
    triple centre, axes[3]; /* of A */
    doubles size;
} core_lanes;

typedef struct {
    doubles distance;
    triple normal;
} separation_lanes;

/* A shape's axes along the world's. Those that the tile keeps are only floats. */
CMG_INLINE void find_exact_axes(const shape_lanes *shape, int half, triple axes[3]) {
    doubles values[3][3];
    quaternion_axes(shape->body->quaternion[half], values);
    triple body[3];
    UNROLLED
    for (int m = 0; m < 3; m++)
        axes[m] = body[m] = (triple){{values[m][0], values[m][1], values[m][2]}};
    const double(*turn)[3] = shape->plan->offset.rotation;
    for (int m = 0; shape->plan->shifted && m < 3; m++)
        axes[m] = combination_of(body, splat_triple((vec3){{turn[0][m], turn[1][m], turn[2][m]}}));
}

CMG_INLINE doubles size_of_cores(const core_lanes *cores) {
    triple span =
        sum(sum(splat_triple(cores->a.half), splat_triple(cores->b.half)), sizes_of(cores->centre));
    return root_of_double(inner(span, span));
}

CMG_INLINE void place_cores(const shape_lanes *a, const shape_lanes *b, int half,
                            core_lanes *cores) {
    cores->a = a->plan->core;
    cores->b = b->plan->core;
    triple axes_a[3], axes_b[3], between;
    find_exact_axes(a, half, axes_a);
    find_exact_axes(b, half, axes_b);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        cores->axes[k] = coordinates_along(axes_b, axes_a[k]);
        /* Subtracting first keeps the precision far from the world's origin. */
        between.at[k] = (a->body->position[k][half] - b->body->position[k][half]) +
                        (a->shift[k][half] - b->shift[k][half]);
    }
    cores->centre = coordinates_along(axes_b, between);
    cores->size = size_of_cores(cores);
}

CMG_INLINE cmg_cores cores_in_lane(const core_lanes *cores, int lane) {
    return (cmg_cores){cores->a,
                       cores->b,
                       triple_in_lane(cores->centre, lane),
                       {triple_in_lane(cores->axes[0], lane), triple_in_lane(cores->axes[1], lane),
                        triple_in_lane(cores->axes[2], lane)},
                       cores->size[lane]};
}

/* A direction in a core's own frame, with what can be worked out before the core is searched. */
typedef struct {
    triple direction;
    doubles cells;
} bearing;

CMG_INLINE bearing bearing_on(const cmg_core *core, triple direction) {
    if (core->kind != CMG_CORE_HULL)
        return (bearing){.direction = direction};
    return (bearing){direction, cells_of(direction, core->hull->table.side)};
}

/* A point of the core that lies farthest along a bearing. */
CMG_INLINE triple farthest_on(const cmg_core *core, const bearing *way, ints wanted) {
    triple direction = way->direction;
    if (core->kind == CMG_CORE_HULL)
        return farthest_vertex(core->hull, direction, way->cells, wanted);
    triple half = splat_triple(core->half);
    if (core->kind == CMG_CORE_ELLIPSOID) {
        triple stretched = scaled_each(half, direction);
        doubles squared = inner(stretched, stretched);
        return scaled(scaled_each(half, stretched),
                      choose_double(is_less(splat_double(1e-290), squared),
                                    1 / root_of_double(squared), splat_double(0)));
    }
    doubles x = direction.at[0], y = direction.at[1], z = with_sign_of(half.at[2], direction.at[2]);
    if (core->kind == CMG_CORE_BOX)
        return (triple){{with_sign_of(half.at[0], x), with_sign_of(half.at[1], y), z}};
    /* A square that has underflowed would put the point off the rim. */
    doubles squared = x * x + y * y;
    doubles stretch = choose_double(is_less(splat_double(1e-290), squared),
                                    half.at[0] / root_of_double(squared), splat_double(0));
    return (triple){{x * stretch, y * stretch, z}};
}

CMG_INLINE triple farthest_point(const cmg_core *core, triple direction, ints wanted) {
    bearing way = bearing_on(core, direction);
    return farthest_on(core, &way, wanted);
}

/* Rounding must not turn touching into overlap, which an epsilon_pen of 0 would tell apart. */
CMG_INLINE doubles snap_to_zero(doubles gap, doubles size) {
    return choose_double(is_at_most(size_of_double(gap), CMG_AIM * size), splat_double(0), gap);
}

/* Every lane has the first corner. */
typedef struct {
    triple corners[3];
    ints has[3];
} simplex_lanes;

/* A search for the distance of two cores, in the lanes that are open. */
typedef struct {
    const core_lanes *cores;
    triple centre; /* these two stand in for those of the cores */
    cmg_core b;
    doubles cutoff; /* a distance above it may come back as any value above it */
    /* It starts with any point of the difference, and ends with the nearest to the origin. */
    triple nearest;
    triple lowest; /* the last point of A that was tried, from its centre */
    /* Lanes stay open if no distance was proved. Cores that overlap are either among those, or
     * come within CMG_SETTLE of touching. */
    ints open;
    ints stalled;    /* the lanes that stopped short of CMG_AIM */
    doubles squared; /* of `nearest` */
    simplex_lanes simplex;
} search_lanes;

enum { MOST_SEARCHES = HALVES * CMG_FACE_COUNT };

/* Runs searches that have the same A, by GJK. */
void CMG_PER_ISA(cmg_search_distances)(search_lanes *searches, int count);

/* Half a tile's work on a pair. */
typedef struct {
    core_lanes cores;
    doubles limit; /* -inf in a lane that is not wanted */
    doubles gaps[CMG_FACE_COUNT];
    separation_lanes whole; /* of the cores */
} pair_half;

/* Finds the gaps of A with B's features, of which a split box has six. */
void CMG_PER_ISA(cmg_core_gaps)(pair_half *halves, int count, int features, double radii);

#endif
