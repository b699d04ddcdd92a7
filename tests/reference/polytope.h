/* The gap rule for spheres, boxes, rectangles and planes, by brute force in double. It works on
 * lists of vertices and triangles in the world's frame, and shares no code with core/. */
#ifndef CMG_TESTS_REFERENCE_POLYTOPE_H
#define CMG_TESTS_REFERENCE_POLYTOPE_H

#include <stdbool.h>

typedef enum { POLYTOPE_SPHERE, POLYTOPE_BOX, POLYTOPE_RECTANGLE, POLYTOPE_PLANE } polytope_kind;

typedef struct {
    polytope_kind kind;
    double size[3];            /* half extents, or the radius first */
    bool split;                /* a box with a feature for each face: xp xn yp yn zp zn */
    double pose[7], offset[7]; /* of the body, and of the shape in it; quaternions of any norm */
} polytope;

typedef struct {
    double gap[36]; /* [A's features, B's features] */
    int count;
    double least, depth;
    double runner_up; /* the least depth in another direction; infinite if they do not overlap */
} polytope_gaps;

polytope_gaps polytope_reference(const polytope *a, const polytope *b);

/* The tight world-axis bounds of any shape but a plane. */
void polytope_bounds(const polytope *shape, double lower[3], double upper[3]);

/* The signed height of a point above a plane. */
double polytope_height(const polytope *plane, const double where[3]);

/* Where a point of the frame with this pose lies in the world. */
void polytope_transform(const double pose[7], const double local[3], double world[3]);

#endif
