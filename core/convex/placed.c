#include "core/convex/placed.h"

#include "core/convex/height_field.h"

/* As a fraction of two shapes' size, how far past a limit their gap in double may be while its
 * float32 twin is still below it. */
#define BAND_MARGIN 1e-4

/* The other shape most often meets a face of the one that scores higher, and work is quickest in
 * that one's frame. The closed forms want a cylinder there. */
static double flatness(const cmg_shape *shape) {
    const double *half = shape->half_extents;
    switch (shape->type) {
    case CMG_PLANE:
    case CMG_HEIGHT_FIELD:
        return INFINITY;
    case CMG_BOX:
        return half[0] + half[1] + half[2];
    case CMG_RECTANGLE:
        return half[0] + half[1];
    default:
        return shape->type == CMG_CYLINDER ? 0 : -1;
    }
}

bool cmg_is_flatter(const cmg_shape *a, const cmg_shape *b) {
    return flatness(a) > flatness(b);
}

typedef struct {
    const cmg_cores *cores;
    double cutoff;
    cmg_separation least;
} prism_search;

static double keep_nearest(void *context, const cmg_hull *prism) {
    prism_search *search = context;
    cmg_cores cores = cmg_with_prism(search->cores, prism);
    cmg_separation found = cmg_separate_cores(&cores, search->cutoff);
    if (found.distance < search->least.distance)
        search->least = found;
    return lesser(search->least.distance, search->cutoff);
}

cmg_separation cmg_separate_shapes(const cmg_shape *a, const cmg_shape *b, const cmg_cores *cores,
                                   double limit) {
    if (b->type == CMG_PLANE)
        return (cmg_separation){cmg_support_of_a(cores, vec(0, 0, -1)).at[2], vec(0, 0, 1), false};
    double radii = cmg_core_radius(a) + cmg_core_radius(b);
    double cutoff = limit + radii + BAND_MARGIN * (cores->size + radii);
    if (b->type != CMG_HEIGHT_FIELD)
        return cmg_separate_cores(cores, cutoff);
    prism_search search = {cores, cutoff, {INFINITY, vec(0, 0, 1), true}};
    cmg_visit_prisms(cores, cutoff, keep_nearest, &search);
    return search.least;
}
