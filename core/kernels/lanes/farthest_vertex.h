/* A hull's farthest vertex in each lane's direction. Rows that follow one another mostly share a
 * cell of the hull's table, so each cell is scanned once, for all the lanes that lie in it. */
#ifndef CMG_CORE_KERNELS_LANES_FARTHEST_VERTEX_H
#define CMG_CORE_KERNELS_LANES_FARTHEST_VERTEX_H

#include "core/convex/hull.h"
#include "core/kernels/lanes/triples.h"

typedef struct {
    doubles height;
    triple vertex;
} leader;

CMG_INLINE void try_vertex(vec3 vertex, triple direction, leader *best) {
    triple own = splat_triple(vertex);
    doubles height = inner(own, direction);
    best->vertex = choose_triple(is_less(best->height, height), own, best->vertex);
    best->height = greater_double(height, best->height);
}

/* A cell's row or column. Adding and taking away 2^52 rounds to a whole number; a direction on the
 * line between two cells may take either. */
CMG_INLINE doubles cell_line(doubles slope, double side) {
    doubles line = greater_double(slope + (0.5 * side - 0.5), splat_double(0));
    return (-greater_double(-line, splat_double(1 - side)) + 0x1p52) - 0x1p52;
}

CMG_INLINE doubles cells_of(triple direction, double side) {
    const doubles *d = direction.at;
    triple sizes = sizes_of(direction);
    doubles of_two = greater_double(sizes.at[0], sizes.at[1]);
    ints y = is_less(sizes.at[0], sizes.at[1]), z = is_less(of_two, sizes.at[2]);
    doubles scale = 0.5 * side / greater_double(of_two, sizes.at[2]);
    doubles main = choose_double(z, d[2], choose_double(y, d[1], d[0]));
    doubles down = choose_double(z, d[0], choose_double(y, d[2], d[1]));
    doubles across = choose_double(z, d[1], choose_double(y, d[0], d[2]));
    doubles face = choose_double(z, splat_double(4), (doubles)(y & (ints)splat_double(2))) +
                   (doubles)(is_less(main, splat_double(0)) & (ints)splat_double(1));
    return (face * side + cell_line(down * scale, side)) * side + cell_line(across * scale, side);
}

/* `cells` are the direction's. A lane that is not wanted, or holds NaN, gets any vertex. */
CMG_INLINE triple farthest_vertex(const cmg_hull *hull, triple direction, doubles cells,
                                  ints wanted) {
    const cmg_support_table *table = &hull->table;
    leader best = {.height = splat_double(-INFINITY), .vertex = splat_triple(hull->vertices[0])};
    if (table->side == 0) {
        for (int i = 0; i < hull->count; i++)
            try_vertex(hull->vertices[i], direction, &best);
        return best.vertex;
    }
    for (unsigned lanes = mask_bits(wanted); lanes;) {
        double cell = cells[__builtin_ctz(lanes) / 2];
        ints within = (ints)(cells == cell);
        lanes &= ~mask_bits(within);
        best.height = choose_double(within, splat_double(-INFINITY), splat_double(INFINITY));
        const uint32_t *starts = &table->starts[(int)cell];
        for (uint32_t i = starts[0]; i < starts[1]; i++)
            try_vertex(hull->vertices[table->listed[i]], direction, &best);
    }
    return best.vertex;
}

#endif
