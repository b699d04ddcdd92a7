/* Builds a hull's table by quartering its cells. Heights are linear in the direction, so a vertex
 * that another matches at all four corners of a cell is matched everywhere in it, and can go. */
#include <stdlib.h>

#include "core/convex/hull.h"
#include "core/convex/vector.h"

/* For each vertex: the cells to aim for, and the entries at which to stop short of them. Many
 * vertices along one line or in one plane stay in many cells. */
enum { CELLS_PER_VERTEX = 4, ENTRIES_PER_VERTEX = 24, MAX_SIDE = 256 };
/* Only so short a list is worth comparing pair by pair. */
enum { SHORT_LIST = 24 };

/* The directions first + (0 or 1) * down + (0 or 1) * across. */
typedef struct {
    vec3 first;
    int down, across; /* axes */
    double width;
} cell_corners;

typedef struct {
    double at[4];
} heights;

static cell_corners corners_of(int side, int face, int row, int column) {
    cell_corners cell = {.down = (face / 2 + 1) % 3, .across = (face / 2 + 2) % 3};
    cell.width = 2.0 / side;
    cell.first.at[face / 2] = face % 2 ? -1 : 1;
    cell.first.at[cell.down] = row * cell.width - 1;
    cell.first.at[cell.across] = column * cell.width - 1;
    return cell;
}

static inline heights heights_of(const cell_corners *cell, const vec3 *vertex) {
    double first = dot(*vertex, cell->first), down = vertex->at[cell->down] * cell->width;
    double across = vertex->at[cell->across] * cell->width;
    return (heights){{first, first + down, first + across, first + down + across}};
}

static inline bool matches(heights a, heights b) {
    return (a.at[0] >= b.at[0]) & (a.at[1] >= b.at[1]) & (a.at[2] >= b.at[2]) &
           (a.at[3] >= b.at[3]);
}

/* Lists the vertex that leads in the middle of the cell, and those that it does not match. */
static uint32_t sift_by_leader(const vec3 *vertices, const cell_corners *cell, const uint32_t *from,
                               uint32_t count, uint32_t *kept) {
    vec3 middle = cell->first;
    middle.at[cell->down] += cell->width / 2;
    middle.at[cell->across] += cell->width / 2;
    uint32_t leader = from[0], kept_count = 1;
    double most = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        double height = dot(vertices[from[i]], middle);
        leader = height > most ? from[i] : leader;
        most = greater(height, most);
    }
    heights lead = heights_of(cell, &vertices[leader]);
    kept[0] = leader;
    for (uint32_t i = 0; i < count; i++) {
        kept[kept_count] = from[i];
        kept_count += !matches(lead, heights_of(cell, &vertices[from[i]]));
    }
    return kept_count;
}

/* Of two that match each other, the later stays. */
static uint32_t sift_in_pairs(const vec3 *vertices, const cell_corners *cell, uint32_t *kept,
                              uint32_t count) {
    heights known[SHORT_LIST];
    for (uint32_t i = 0; i < count; i++)
        known[i] = heights_of(cell, &vertices[kept[i]]);
    uint32_t left = 1;
    for (uint32_t i = 1; i < count; i++) {
        bool matched = false;
        for (uint32_t j = 1; j < left; j++)
            matched |= matches(known[j], known[i]);
        for (uint32_t j = i + 1; j < count; j++)
            matched |= matches(known[j], known[i]);
        known[left] = known[i];
        kept[left] = kept[i];
        left += !matched;
    }
    return left;
}

/* `finer` has room for each of the coarse table's entries in each of its cells, and one more. */
static void fill_finer(const cmg_hull *hull, cmg_support_table *finer) {
    const cmg_support_table *coarse = &hull->table;
    int side = finer->side;
    for (int i = 0; i < 6 * side * side; i++) {
        int face = i / (side * side), row = i / side % side, column = i % side;
        int parent = (face * coarse->side + row / 2) * coarse->side + column / 2;
        const uint32_t *starts = &coarse->starts[parent];
        cell_corners cell = corners_of(side, face, row, column);
        uint32_t *kept = finer->listed + finer->starts[i];
        uint32_t count = sift_by_leader(hull->vertices, &cell, coarse->listed + starts[0],
                                        starts[1] - starts[0], kept);
        if (count > 2 && count <= SHORT_LIST)
            count = sift_in_pairs(hull->vertices, &cell, kept, count);
        finer->starts[i + 1] = finer->starts[i] + count;
    }
}

static size_t cell_count(const cmg_support_table *table) {
    return table->side > 0 ? 6 * (size_t)table->side * (size_t)table->side : 1;
}

static bool allocate_table(cmg_support_table *table, size_t entries, cmg_error *error) {
    table->starts = cmg_allocate(cell_count(table) + 1, sizeof *table->starts, error);
    table->listed = cmg_allocate(entries + 1, sizeof *table->listed, error);
    return table->starts && table->listed;
}

bool cmg_fill_support_table(cmg_hull *hull, cmg_error *error) {
    cmg_support_table *table = &hull->table;
    size_t count = (size_t)hull->count, entries = count;
    if (!allocate_table(table, count, error))
        return false;
    /* A side of 0 is one cell for all directions. */
    table->starts[1] = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++)
        table->listed[i] = i;
    while (cell_count(table) < CELLS_PER_VERTEX * count && table->side < MAX_SIDE &&
           entries <= ENTRIES_PER_VERTEX * count) {
        cmg_support_table finer = {.side = table->side > 0 ? 2 * table->side : 1};
        bool ok = allocate_table(&finer, cell_count(&finer) / cell_count(table) * entries, error);
        if (ok)
            fill_finer(hull, &finer);
        free(table->starts);
        free(table->listed);
        *table = finer;
        if (!ok)
            return false;
        entries = table->starts[cell_count(table)];
    }
    uint32_t *trimmed = realloc(table->listed, (entries + 1) * sizeof *table->listed);
    table->listed = trimmed ? trimmed : table->listed;
    return true;
}
