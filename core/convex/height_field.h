/* A height field is solid from its base up to its surface. Each cell of its grid is two triangular
 * prisms, parted by the diagonal from the cell's least x and y to its greatest. */
#ifndef CMG_CORE_CONVEX_HEIGHT_FIELD_H
#define CMG_CORE_CONVEX_HEIGHT_FIELD_H

#include "core/convex/convex.h"

cmg_hull *cmg_field_hull(const cmg_shape *shape, cmg_error *error);

/* Takes a prism, in the field's frame, and returns the limit for the rest of the search. */
typedef double cmg_prism_visitor(void *context, const cmg_hull *prism);

/* Visits every prism whose signed distance from A may be `limit` or less, the nearer ones first.
 * The cores' B is the field's box. */
void cmg_visit_prisms(const cmg_cores *cores, double limit, cmg_prism_visitor *visit,
                      void *context);

/* The same cores, with a prism in the place of the field's box. */
cmg_cores cmg_with_prism(const cmg_cores *cores, const cmg_hull *prism);

/* How far a point lies above the surface. Like the cores, it is measured from the box's centre. */
double cmg_above_field(const cmg_hull *hull, vec3 point);

#endif
