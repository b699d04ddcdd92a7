/* The gap rule for all convex shapes, by brute force. It takes only the types from libcmg. */
#ifndef CMG_TESTS_REFERENCE_CONVEX_H
#define CMG_TESTS_REFERENCE_CONVEX_H

#include "core/cmg.h"

enum { CONVEX_REFERENCE_VERTICES = 16 };

/* A shape at a pose; its offset is not read. A convex shape's vertices are those stored here. */
typedef struct {
    cmg_shape shape;
    double vertices[CONVEX_REFERENCE_VERTICES][3];
    cmg_pose pose;
    bool split;
} convex_specimen;

typedef struct {
    double distance;  /* signed, of the whole shapes */
    double normal[3]; /* from B to A */
    bool tied;        /* another direction is about as shallow, so only the least gap is fixed */
    double gaps[36];  /* [A's features, B's features] */
} convex_answer;

convex_answer convex_reference(const convex_specimen *a, const convex_specimen *b);

/* The room between two shapes along a unit direction from B to A. A plane counts as its origin. */
double convex_room(const convex_specimen *a, const convex_specimen *b, const double direction[3]);

/* A height field's prisms, as convex shapes. Returns their number: two for each cell. */
int convex_prisms(const convex_specimen *field, convex_specimen *prisms);

/* Turns a vector by a unit quaternion. */
void convex_rotate(const double quaternion[4], const double vector[3], double turned[3]);

#endif
