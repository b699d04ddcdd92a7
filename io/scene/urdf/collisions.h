/* A link's <collision> elements as the shapes of a body. Its <visual> ones are never read. */
#ifndef CMG_IO_SCENE_URDF_COLLISIONS_H
#define CMG_IO_SCENE_URDF_COLLISIONS_H

#include "io/scene/assembly/assembly.h"
#include "io/scene/xml/xml.h"

/* Adds `body` to the scene, unless the link has no shape that can be labelled or only the survey is
 * wanted. */
bool cmg_urdf_add_body(cmg_assembly *assembly, const cmg_element *link, cmg_body body,
                       cmg_error *error);

#endif
