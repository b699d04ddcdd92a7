/* Which attributes an element may have. */
#ifndef CMG_IO_MJCF_ATTRIBUTES_H
#define CMG_IO_MJCF_ATTRIBUTES_H

#include "io/scene/xml/xml.h"

/* The ways to give a turn other than `quat`. */
#define CMG_TURNS "axisangle xyaxes zaxis euler"

/* Refuses an attribute that is neither read nor known to leave the geometry alone. MuJoCo itself
 * passes over some, and it is shown only those that are read. */
bool cmg_check_attributes(const cmg_element *element, cmg_error *error);

/* A model's quaternion may have any length. False if it has next to none. */
bool cmg_make_unit(double quaternion[4]);

#endif
