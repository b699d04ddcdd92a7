/* Convex figures in the plane across a touch's normal. */
#ifndef CMG_CORE_TOUCH_OUTLINE_H
#define CMG_CORE_TOUCH_OUTLINE_H

#include <stdbool.h>

/* An outline that is made of many points keeps up to CMG_OUTLINE_CORNERS of them. It has room to be
 * cut by another. */
enum { CMG_OUTLINE_CORNERS = 128, CMG_OUTLINE_ROOM = 2 * CMG_OUTLINE_CORNERS + 8 };

typedef struct {
    double x, y;
} cmg_point;

/* A point, a segment, or a polygon whose corners run anticlockwise. */
typedef struct {
    int count;
    cmg_point corners[CMG_OUTLINE_ROOM];
} cmg_outline;

/* Turns any points into the outline around them. Corners within `slack` of a side are left out. */
void cmg_wrap_outline(cmg_outline *outline, double slack);

/* The part of `subject` within `slack` of `other`, which is no point. It may be empty. Each has at
 * most CMG_OUTLINE_CORNERS, and the time goes with their sum. */
void cmg_cut_outline(const cmg_outline *subject, const cmg_outline *other, double slack,
                     cmg_outline *result);

/* The centroid. An outline thinner than `slack` has no area, and counts as a segment. */
cmg_point cmg_outline_middle(const cmg_outline *outline, double slack, double *area,
                             double *length);

/* The point of the outline's border that is nearest to a point. */
cmg_point cmg_nearest_on_outline(const cmg_outline *outline, cmg_point point);

#endif
