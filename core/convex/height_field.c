/* The grid is halved across its longer side down to single cells, and each part knows its greatest
 * height. A search passes over a part whose box is too far away. */
#include "core/convex/height_field.h"

#include <string.h>

#include "core/convex/cores.h"

struct cmg_field {
    int cells[2];   /* along x and y */
    double step[2]; /* a cell's size */
    double base;    /* its z */
    double *tops;   /* of the parts, each followed by those within it */
    double heights[];
};

typedef struct {
    int first[2], count[2]; /* cells */
    size_t index;
} part;

static bool is_cell(part whole) {
    return whole.count[0] == 1 && whole.count[1] == 1;
}

static void halve(part whole, part halves[2]) {
    int axis = whole.count[1] > whole.count[0], count = whole.count[axis] / 2;
    halves[0] = halves[1] = whole;
    halves[0].count[axis] = count;
    halves[0].index++;
    halves[1].first[axis] += count;
    halves[1].count[axis] -= count;
    halves[1].index += 2 * (size_t)count * (size_t)whole.count[1 - axis];
}

static part whole_of(const cmg_field *field) {
    return (part){.count = {field->cells[0], field->cells[1]}};
}

static double height_at(const cmg_field *field, int x, int y) {
    return field->heights[(size_t)y * (size_t)(field->cells[0] + 1) + (size_t)x];
}

/* The coordinate of a line of the grid. */
static double line_at(const cmg_field *field, int axis, int line) {
    return (line - 0.5 * field->cells[axis]) * field->step[axis];
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count */
static double fill_tops(cmg_field *field, part whole) {
    double top = -INFINITY;
    if (is_cell(whole)) {
        for (int i = 0; i < 4; i++)
            top = greater(top, height_at(field, whole.first[0] + i % 2, whole.first[1] + i / 2));
    } else {
        part halves[2];
        halve(whole, halves);
        top = greater(fill_tops(field, halves[0]), fill_tops(field, halves[1]));
    }
    return field->tops[whole.index] = top;
}

cmg_hull *cmg_field_hull(const cmg_shape *shape, cmg_error *error) {
    size_t count = (size_t)shape->height_rows * (size_t)shape->height_columns;
    cmg_hull *hull = cmg_allocate(1, sizeof *hull, error);
    if (!hull)
        return NULL;
    atomic_init(&hull->holders, 1);
    cmg_field *field = hull->field =
        cmg_allocate(1, sizeof *field + 3 * count * sizeof(double), error);
    if (!field) {
        cmg_hull_free(hull);
        return NULL;
    }
    field->cells[0] = shape->height_columns - 1;
    field->cells[1] = shape->height_rows - 1;
    for (int axis = 0; axis < 2; axis++)
        field->step[axis] = 2 * shape->half_extents[axis] / field->cells[axis];
    field->base = -shape->base;
    field->tops = field->heights + count;
    memcpy(field->heights, shape->heights, count * sizeof(double));
    double top = fill_tops(field, whole_of(field));
    hull->centre = vec(0, 0, (top + field->base) / 2);
    hull->half = vec(shape->half_extents[0], shape->half_extents[1], (top - field->base) / 2);
    return hull;
}

typedef struct {
    const cmg_field *field;
    vec3 low, high; /* around A, in the field's frame */
    double limit;
    cmg_prism_visitor *visit;
    void *context;
} search;

/* Shapes overlap by no more than their boxes do, so this is a lower bound below zero too. */
static double distance_of_boxes(const search *state, part whole) {
    const cmg_field *field = state->field;
    vec3 low = vec(0, 0, field->base), high = vec(0, 0, field->tops[whole.index]), apart;
    for (int axis = 0; axis < 2; axis++) {
        low.at[axis] = line_at(field, axis, whole.first[axis]);
        high.at[axis] = line_at(field, axis, whole.first[axis] + whole.count[axis]);
    }
    double widest = -INFINITY;
    for (int k = 0; k < 3; k++) {
        double room = greater(low.at[k] - state->high.at[k], state->low.at[k] - high.at[k]);
        widest = greater(widest, room);
        apart.at[k] = greater(room, 0);
    }
    return widest > 0 ? norm(apart) : widest;
}

static void visit_cell(search *state, const int first[2]) {
    static const int corners[2][3][2] = {{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}};
    const cmg_field *field = state->field;
    for (int triangle = 0; triangle < 2; triangle++) {
        vec3 vertices[6];
        for (int i = 0; i < 3; i++) {
            int x = first[0] + corners[triangle][i][0], y = first[1] + corners[triangle][i][1];
            vertices[i] = vec(line_at(field, 0, x), line_at(field, 1, y), height_at(field, x, y));
            vertices[3 + i] = vec(vertices[i].at[0], vertices[i].at[1], field->base);
        }
        cmg_hull prism;
        cmg_borrow_hull(vertices, 6, &prism);
        state->limit = state->visit(state->context, &prism);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count */
static void visit_part(search *state, part whole, double bound) {
    if (!(bound <= state->limit))
        return;
    if (is_cell(whole)) {
        visit_cell(state, whole.first);
        return;
    }
    part halves[2];
    halve(whole, halves);
    double bounds[2] = {distance_of_boxes(state, halves[0]), distance_of_boxes(state, halves[1])};
    int nearer = bounds[1] < bounds[0];
    visit_part(state, halves[nearer], bounds[nearer]);
    visit_part(state, halves[1 - nearer], bounds[1 - nearer]);
}

void cmg_visit_prisms(const cmg_cores *cores, double limit, cmg_prism_visitor *visit,
                      void *context) {
    const cmg_hull *hull = cores->b.hull;
    search state = {.field = hull->field, .limit = limit, .visit = visit, .context = context};
    for (int k = 0; k < 3; k++) {
        state.low.at[k] = cmg_support_of_a(cores, along_axis(k, -1)).at[k] + hull->centre.at[k];
        state.high.at[k] = cmg_support_of_a(cores, along_axis(k, 1)).at[k] + hull->centre.at[k];
    }
    part whole = whole_of(hull->field);
    visit_part(&state, whole, distance_of_boxes(&state, whole));
}

cmg_cores cmg_with_prism(const cmg_cores *cores, const cmg_hull *prism) {
    cmg_cores result = *cores;
    result.b = (cmg_core){CMG_CORE_HULL, prism->half, prism};
    result.centre = plus(cores->centre, minus(cores->b.hull->centre, prism->centre));
    result.size = cmg_size_of_cores(&result);
    return result;
}

double cmg_above_field(const cmg_hull *hull, vec3 point) {
    const cmg_field *field = hull->field;
    int cell[2];
    double within[2];
    for (int axis = 0; axis < 2; axis++) {
        double place = point.at[axis] / field->step[axis] + 0.5 * field->cells[axis];
        cell[axis] = (int)clamp(place, 0, field->cells[axis] - 1);
        within[axis] = place - cell[axis];
    }
    int along_y = within[1] > within[0];
    double first = height_at(field, cell[0], cell[1]);
    double second = height_at(field, cell[0] + 1 - along_y, cell[1] + along_y);
    double third = height_at(field, cell[0] + 1, cell[1] + 1);
    return point.at[2] + hull->centre.at[2] -
           (first + (second - first) * within[along_y] + (third - second) * within[1 - along_y]);
}
