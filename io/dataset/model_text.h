/* An episode's model_file: MJCF text, or the name of a file. Callers hold the HDF5 lock. */
#ifndef CMG_IO_MODEL_TEXT_H
#define CMG_IO_MODEL_TEXT_H

#include "io/dataset/adapter.h"
#include "io/dataset/dataset.h"
#include "io/dataset/walk.h"

typedef struct {
    char *text;
    char *place;     /* the file, the episode and the model */
    char *directory; /* that its relative paths start from */
    char *path;      /* of the model's own file, or NULL */
} cmg_model_text;

bool cmg_has_model(const cmg_group *group);

/* `group` is the episode `name` of the shard `file`. The caller frees `model`, on failure too. */
bool cmg_read_model_text(hid_t group, const char *file, const char *name, cmg_model_text *model,
                         cmg_error *error);
void cmg_model_text_free(cmg_model_text *model);

cmg_mjcf cmg_mjcf_of(const cmg_model_text *model, const cmg_input *input);

#endif
