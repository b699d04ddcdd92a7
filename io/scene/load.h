/* The one scene loader: any text gives a scene and the sources of its poses. It uses no HDF5 or
 * MPI, and any thread may call it at any time. */
#ifndef CMG_IO_SCENE_LOAD_H
#define CMG_IO_SCENE_LOAD_H

#include "io/scene/assembly/survey.h"
#include "io/scene/mjcf/mjcf.h"
#include "io/scene/step.h"

/* Refuses a scene with anything missing, unless the request says to skip that. The result is const,
 * so threads may share it, and it does not depend on what was loaded before. */
cmg_loaded_scene *cmg_load_scene(const cmg_scene_request *request, cmg_error *error);
void cmg_loaded_scene_free(cmg_loaded_scene *loaded);

/* Adds to `survey` what the scene reads and lacks, without compiling a model or opening a mesh.
 * What is missing is no error here. It asks for the episode's values as loading does. */
bool cmg_survey_scene(const cmg_scene_request *request, cmg_scene_survey *survey, cmg_error *error);

/* The text of a scene file, or of the built-in scene that `path` names. The caller frees it. */
char *cmg_read_scene_text(const char *path, cmg_error *error);

#endif
