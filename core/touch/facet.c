#include "core/touch/facet.h"

#include "core/convex/hull.h"
#include "core/convex/vector.h"

/* As a share of `flat`, how near a side a corner must be to be left out. */
#define STRAIGHT (1.0 / 256)

void cmg_forget_facets(cmg_facets *facets) {
    facets->clock = 0;
    for (int i = 0; i < CMG_KEPT_FACETS; i++) {
        facets->kept[i].hull = NULL;
        facets->kept[i].used = 0;
    }
}

/* Rounding the direction so finely tilts the hull by under a quarter of `flat` from end to end.
 * Adding and taking away 1.5 * 2^52 rounds to a whole number. */
static vec3 heading_of(const cmg_hull *hull, vec3 toward, double flat) {
    const double *half = hull->half.at;
    vec3 heading = times(toward, 8 * (half[0] + half[1] + half[2]) / flat + 1024);
    for (int k = 0; k < 3; k++)
        heading.at[k] = (heading.at[k] + 0x1.8p52) - 0x1.8p52;
    return heading;
}

static void outline_facet(cmg_facet *facet) {
    const cmg_hull *hull = facet->hull;
    vec3 toward = unit(facet->heading), across = unit(square_to(toward));
    double top = dot(cmg_hull_support(hull, toward), toward), level = top - facet->flat;
    facet->origin = times(toward, top);
    facet->axes[0] = across;
    facet->axes[1] = cross(toward, across);
    cmg_outline *outline = &facet->outline;
    outline->count = 0;
    for (int i = 0; i < hull->count; i++) {
        vec3 vertex = hull->vertices[i];
        if (dot(vertex, toward) < level)
            continue;
        if (outline->count == CMG_OUTLINE_ROOM)
            cmg_wrap_outline(outline, STRAIGHT * facet->flat);
        outline->corners[outline->count++] =
            (cmg_point){dot(vertex, across), dot(vertex, facet->axes[1])};
    }
    if (outline->count > 1)
        cmg_wrap_outline(outline, STRAIGHT * facet->flat);
}

/* A hull that is only borrowed has no holders, and another may take its address. */
static bool is_facet(const cmg_facet *facet, const cmg_hull *hull, vec3 heading, double flat) {
    return facet->hull == hull && facet->heading.at[0] == heading.at[0] &&
           facet->heading.at[1] == heading.at[1] && facet->heading.at[2] == heading.at[2] &&
           facet->flat == flat && hull->holders > 0;
}

const cmg_facet *cmg_find_facet(cmg_facets *facets, const cmg_hull *hull, vec3 toward,
                                double flat) {
    vec3 heading = heading_of(hull, toward, flat);
    cmg_facet *spare = facets->kept;
    for (cmg_facet *facet = facets->kept; facet < facets->kept + CMG_KEPT_FACETS; facet++) {
        if (is_facet(facet, hull, heading, flat)) {
            facet->used = ++facets->clock;
            return facet;
        }
        spare = facet->used < spare->used ? facet : spare;
    }
    spare->hull = hull;
    spare->flat = flat;
    spare->heading = heading;
    outline_facet(spare);
    /* Few corners were quick to find, and should not push out many. */
    spare->used = spare->outline.count > 4 ? ++facets->clock : spare->used + 1;
    return spare;
}
