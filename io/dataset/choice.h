/* Where the scene comes from. Callers hold the HDF5 lock. */
#ifndef CMG_IO_CHOICE_H
#define CMG_IO_CHOICE_H

#include "io/dataset/array.h"
#include "io/dataset/dataset.h"
#include "io/dataset/walk.h"

typedef enum {
    CMG_SCENE_GIVEN,    /* by --scene */
    CMG_SCENE_EMBEDDED, /* at a shard's root */
    CMG_SCENE_MODELS,   /* each episode's model_file */
    CMG_SCENE_ASSUMED   /* step, as the poses look like it */
} cmg_scene_kind;

/* Each text is set, though `text` is empty for CMG_SCENE_MODELS. */
typedef struct {
    cmg_scene_kind kind;
    char *text;
    char *origin;    /* such as "the attribute scene of a.h5" */
    char *directory; /* that a model's relative paths start from */
    bool absent;     /* the choice failed only because the inputs hold no scene */
} cmg_scene_choice;

/* Looks through the shards until one settles it. The caller frees `choice`, on failure too. */
bool cmg_choose_scene(const cmg_input *input, const cmg_strings *paths, cmg_scene_choice *choice,
                      cmg_error *error);
void cmg_scene_choice_free(cmg_scene_choice *choice);

/* The scene at a file's root, with a NULL `text` if it has none. */
bool cmg_embedded_scene(hid_t file, const char *path, cmg_scene_choice *choice, cmg_error *error);

/* Whether the array is qpos [N, 5], or [N, 5, 7] with the step scene's floor, riser and platform.
 */
bool cmg_looks_like_step(const cmg_array *array, cmg_quaternion_order order, bool *like,
                         cmg_error *error);

/* Whether --episodes keeps the group with this full path. */
bool cmg_is_selected(const cmg_input *input, const char *path);
/* Walks the groups that may be the input's episodes. */
bool cmg_walk_input(const cmg_input *input, hid_t file, cmg_visitor *visit, void *context,
                    cmg_error *error);

#endif
