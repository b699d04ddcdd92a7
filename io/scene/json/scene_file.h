/* Scene files in JSON. */
#ifndef CMG_IO_SCENE_FILE_H
#define CMG_IO_SCENE_FILE_H

#include "io/scene/assembly/assembly.h"

/* Adds the robots, bodies and pairs of the request's text, with a binding for each source. */
bool cmg_json_scene_add(cmg_assembly *assembly, cmg_error *error);

#endif
