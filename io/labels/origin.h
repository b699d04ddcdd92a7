/* From a label file back to the scenes and inputs that it was made from. */
#ifndef CMG_IO_LABELS_ORIGIN_H
#define CMG_IO_LABELS_ORIGIN_H

#include "io/labels/label_file.h"

/* An episode's input, opened as it was for labelling. Its row 0 is the episode's first. */
typedef struct {
    cmg_dataset *dataset;
    bool changed; /* the file's size or time is not what it was */
    cmg_input input;
    char *path, *scene_path, *scene_text, *robot;
    cmg_strings mesh_dirs, pairs;
} cmg_origin;

/* Fails if the input is gone or cannot be read. The origin must stay where it is until closed. */
bool cmg_origin_open(const cmg_label_file *file, int64_t episode, cmg_origin *origin,
                     cmg_error *error);
void cmg_origin_close(cmg_origin *origin);

/* The scene that an episode used, from the stored text alone. A model whose meshes are gone lacks
 * those shapes and maybe whole bodies, so match bodies by name. */
cmg_scene *cmg_origin_scene(const cmg_label_file *file, int64_t episode, cmg_error *error);

#endif
