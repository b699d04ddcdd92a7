/* A model's XML, with its included files put in their places. */
#ifndef CMG_IO_MJCF_INCLUDES_H
#define CMG_IO_MJCF_INCLUDES_H

#include "io/scene/assembly/assembly.h"
#include "io/scene/xml/xml.h"

/* The root, or NULL. It leaves out the elements that cannot bear on bodies or joints, such as
 * textures and sensors, and enters the included files in the survey. */
cmg_element *cmg_mjcf_read(cmg_assembly *assembly, const cmg_model_entry *entry,
                           cmg_document *document, cmg_error *error);

#endif
