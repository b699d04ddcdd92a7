/* The objects within a scene file. */
#ifndef CMG_IO_BODY_PARTS_H
#define CMG_IO_BODY_PARTS_H

#include "io/scene/assembly/assembly.h"
#include "io/scene/json/json_values.h"

/* Adds the shape to the scene's last body. */
bool cmg_read_shape(const json_t *object, cmg_assembly *assembly, cmg_error *error);
/* The caller frees the source's paths, on failure too. */
bool cmg_read_source(const json_t *object, cmg_source *source, cmg_error *error);
/* A required path within the episode, for the caller to free. */
bool cmg_read_path(const json_t *object, const char *key, char **path, cmg_error *error);
/* The optional key "column". */
bool cmg_read_column(const json_t *object, int *column, cmg_error *error);
/* Adds an entry of "robots". */
bool cmg_read_robot(const json_t *object, cmg_assembly *assembly, cmg_error *error);

#endif
