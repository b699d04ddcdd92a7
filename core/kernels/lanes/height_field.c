/* Against a height field each gap is the least over its prisms. Every row meets prisms of its own,
 * so the rows are taken one at a time. */
#include "core/convex/height_field.h"
#include "core/kernels/lanes/core_lanes.h"
#include "core/kernels/lanes/kernels.h"

typedef struct {
    core_lanes field; /* its box is A */
    const cmg_shape_plan *other;
    int lane;
    double limit, margin;
    doubles *gaps; /* the least so far */
} prism_search;

/* Above this, a gap is either past the limit or no less than those that were found. */
static double useful_gap(const prism_search *search) {
    double greatest = -INFINITY;
    for (int i = 0; i < search->other->features; i++)
        greatest = fmax(greatest, search->gaps[i][search->lane]);
    return fmin(greatest + search->margin, search->limit);
}

static double useful_distance(const prism_search *search) {
    return useful_gap(search) + search->other->core_radius + search->margin;
}

static double lower_by_prism(void *context, const cmg_hull *prism) {
    prism_search *search = context;
    pair_half half = {.cores = search->field, .limit = splat_double(-INFINITY)};
    core_lanes *cores = &half.cores;
    triple shift = difference(splat_triple(prism->centre), splat_triple(cores->a.hull->centre));
    cores->a = (cmg_core){CMG_CORE_HULL, prism->half, prism};
    cores->centre = sum(cores->centre, combination_of(cores->axes, shift));
    cores->size = size_of_cores(cores);
    half.limit[search->lane] = useful_gap(search);
    CMG_PER_ISA(cmg_core_gaps)(&half, 1, search->other->features, search->other->core_radius);
    for (int i = 0; i < search->other->features; i++)
        search->gaps[i] =
            choose_double(is_less(half.gaps[i], search->gaps[i]), half.gaps[i], search->gaps[i]);
    return useful_distance(search);
}

static void find_half_of_gaps(const shape_lanes *field, const shape_lanes *other, int half,
                              doubles limit, doubles *gaps) {
    for (int i = 0; i < other->plan->features; i++)
        gaps[i] = splat_double(INFINITY);
    prism_search search = {.other = other->plan, .gaps = gaps};
    core_lanes over_field;
    place_cores(field, other, half, &search.field);
    place_cores(other, field, half, &over_field);
    for (unsigned lanes = mask_bits(is_less(splat_double(-INFINITY), limit)); lanes;) {
        search.lane = take_double_lane(&lanes);
        cmg_cores row = cores_in_lane(&over_field, search.lane);
        search.limit = limit[search.lane];
        search.margin = 10 * CMG_SETTLE * row.size;
        cmg_visit_prisms(&row, useful_distance(&search), lower_by_prism, &search);
    }
}

bool CMG_PER_ISA(cmg_height_field)(const shape_lanes *a, const shape_lanes *b, floats limit,
                                   floats *gaps) {
    doubles found[HALVES][CMG_FACE_COUNT];
    for (int half = 0; half < HALVES; half++)
        find_half_of_gaps(a, b, half, widen(limit, half), found[half]);
    for (int i = 0; i < b->plan->features; i++)
        gaps[i] = narrow(found[0][i], found[1][i]);
    return true;
}
