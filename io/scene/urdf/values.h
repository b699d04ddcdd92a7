/* Typed values out of a URDF's elements. */
#ifndef CMG_IO_SCENE_URDF_VALUES_H
#define CMG_IO_SCENE_URDF_VALUES_H

#include "io/scene/xml/xml.h"

/* Required, and not empty. It lives as long as the document. */
bool cmg_urdf_text(const cmg_element *element, const char *name, const char **text,
                   cmg_error *error);
/* Optional: if the element is NULL or lacks the attribute, the values stay. */
bool cmg_urdf_numbers(const cmg_element *element, const char *name, int count, double *values,
                      cmg_error *error);
/* The pose in the <origin> within `parent`, or the identity. `parent` may be NULL. */
bool cmg_urdf_origin(const cmg_element *parent, cmg_pose *pose, cmg_error *error);

/* Refuses a document that still holds xacro's elements. */
bool cmg_urdf_check_expanded(const cmg_document *document, cmg_error *error);

#endif
