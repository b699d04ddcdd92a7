/* The objects within a body of a scene file. */
#ifndef CMG_IO_BODY_PARTS_H
#define CMG_IO_BODY_PARTS_H

#include "io/scene/json/json_values.h"
#include "io/scene/json/scene_file.h"

/* Adds the shape to the scene's last body. */
bool cmg_read_shape(const json_t *object, cmg_scene *scene, cmg_error *error);
/* The caller frees the source's paths, on failure too. */
bool cmg_read_source(const json_t *object, cmg_source *source, cmg_error *error);

#endif
