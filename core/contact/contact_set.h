/* Where on a box or a rectangle its contact set lies. */
#ifndef CMG_CORE_CONTACT_CONTACT_SET_H
#define CMG_CORE_CONTACT_CONTACT_SET_H

#include "core/convex/cores.h"

typedef struct {
    const cmg_placed_shape *shape;
    vec3 toward;   /* the contact's normal in the shape's frame, pointing to the other body */
    double reach;  /* how near the other body a point of the set is */
    double length; /* how near an end the whole set must be, to be at that end */
    /* For each axis and its negative and positive end: some of the set is not at that end. */
    bool strays[3][2];
} cmg_contact_set;

/* Adds the points that are within reach of one shape of the other body. */
void cmg_contact_set_add(cmg_contact_set *set, const cmg_placed_shape *other);

/* The part that carries the set, as core/contact/parts.h numbers them. */
int cmg_contact_set_part(const cmg_contact_set *set);

#endif
