/* A model's height fields, read as MuJoCo 3 reads them. */
#ifndef CMG_IO_MJCF_HEIGHT_FIELD_H
#define CMG_IO_MJCF_HEIGHT_FIELD_H

#include "io/scene/mjcf/outline.h"

/* Adds `shape` to the scene's last body, with the field's heights and sizes. */
bool cmg_add_height_field(cmg_scene *scene, const cmg_shape *shape, const cmg_asset *field,
                          cmg_error *error);

#endif
