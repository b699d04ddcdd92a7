/* The set itself is never built. It is at an end exactly when the box, with that end cut off, is
 * out of the other body's reach: one question of distance, whatever the other shapes are. */
#include "core/contact/contact_set.h"

#include "core/contact/parts.h"
#include "core/convex/gjk.h"
#include "core/convex/height_field.h"

static int axis_count(const cmg_contact_set *set) {
    return set->shape->shape->type == CMG_BOX ? 3 : 2;
}

/* How far a box at the origin stands above a point, along a unit direction. */
static double box_height(vec3 half, vec3 direction, vec3 point) {
    return -dot(absolute(direction), half) - dot(direction, point);
}

static vec3 nearest_in_box_a(const cmg_cores *cores, vec3 point) {
    vec3 local = clamp_to_box(onto_axes(cores->axes, minus(point, cores->centre)), cores->a.half);
    return plus(cores->centre, from_axes(cores->axes, local));
}

/* Whether A comes within reach of the box B. `lowest` is A's farthest point against `toward`. */
static bool in_reach(const cmg_cores *cores, vec3 lowest, vec3 toward, double reach) {
    vec3 half = cores->b.half;
    if (box_height(half, opposite(toward), lowest) > reach)
        return false;
    vec3 start = minus(lowest, clamp_to_box(lowest, half));
    if (dot(start, start) <= reach * reach)
        return true;
    if (cores->a.kind == CMG_CORE_BOX) {
        vec3 facing = nearest_in_box_a(cores, cmg_core_support(&cores->b, toward));
        start = minus(facing, clamp_to_box(facing, half));
        if (dot(start, start) <= reach * reach)
            return true;
    }
    cmg_simplex simplex;
    return cmg_gjk(cores, start, reach, &simplex).distance <= reach;
}

static void add_convex(cmg_contact_set *set, const cmg_placed_shape *other) {
    cmg_cores cores;
    cmg_place_cores(other, set->shape, &cores);
    double reach = set->reach + cmg_core_radius(other->shape);
    vec3 centre = cores.centre, half = cores.b.half;
    vec3 lowest = cmg_support_of_a(&cores, opposite(set->toward));
    for (int axis = 0; axis < axis_count(set); axis++) {
        double cut = lesser(set->length, half.at[axis]);
        cores.b.half = minus(half, along_axis(axis, cut / 2));
        for (int end = 0; end < 2; end++) {
            if (set->strays[axis][end])
                continue;
            /* What is left of the box has its centre nearer the other end. */
            vec3 shift = along_axis(axis, end == 1 ? cut / 2 : -cut / 2);
            cores.centre = plus(centre, shift);
            set->strays[axis][end] =
                other->shape->type == CMG_PLANE
                    ? box_height(cores.b.half, cores.axes[2], cores.centre) <= reach
                    : in_reach(&cores, plus(lowest, shift), set->toward, reach);
        }
    }
}

typedef struct {
    cmg_contact_set *set;
    const cmg_frame *frame; /* the height field's */
} field_set;

static double add_prism(void *context, const cmg_hull *prism) {
    static const cmg_shape convex = {.type = CMG_CONVEX};
    const field_set *field = context;
    add_convex(field->set, &(cmg_placed_shape){&convex, prism, *field->frame});
    return field->set->reach;
}

void cmg_contact_set_add(cmg_contact_set *set, const cmg_placed_shape *other) {
    if (other->shape->type != CMG_HEIGHT_FIELD) {
        add_convex(set, other);
        return;
    }
    cmg_cores cores;
    cmg_place_cores(set->shape, other, &cores);
    cmg_visit_prisms(&cores, set->reach, add_prism, &(field_set){set, &other->frame});
}

int cmg_contact_set_part(const cmg_contact_set *set) {
    int ends[3] = {0, 0, 0};
    for (int axis = 0; axis < axis_count(set); axis++)
        ends[axis] = (int)set->strays[axis][0] - (int)set->strays[axis][1];
    if (axis_count(set) == 2)
        return cmg_rectangle_part(ends);
    if (ends[0] == 0 && ends[1] == 0 && ends[2] == 0) {
        int axis = greatest_axis(absolute(set->toward));
        ends[axis] = set->toward.at[axis] < 0 ? -1 : 1;
    }
    return cmg_box_part(ends);
}
