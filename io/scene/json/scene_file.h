/* Scene files in JSON. */
#ifndef CMG_IO_SCENE_FILE_H
#define CMG_IO_SCENE_FILE_H

#include "core/scene.h"
#include "core/text.h"
#include "io/scene/assembly/source.h"

/* If any body has a source, every body has a source or a fixed pose. */
typedef struct {
    cmg_scene *scene;
    cmg_source *sources; /* one for each body */
    bool has_sources;
} cmg_scene_file;

/* `text` is UTF-8, and `place` starts each message. */
bool cmg_scene_file_parse(const char *text, const char *place, cmg_scene_file *file,
                          cmg_error *error);
void cmg_scene_file_free(cmg_scene_file *file);

/* Whether two scenes say the same, however their texts are laid out. */
bool cmg_scene_files_equal(const cmg_scene_file *a, const cmg_scene_file *b);

/* The built-in scene `step`, as JSON. */
const char *cmg_step_scene_text(void);

#endif
