/* Where the scene comes from, and that no rows were stored with another. */
#ifndef CMG_IO_SCENE_CHOICE_H
#define CMG_IO_SCENE_CHOICE_H

#include "io/dataset/dataset.h"
#include "io/recorders/recorder.h"

typedef enum {
    CMG_SCENE_GIVEN,      /* by --scene */
    CMG_SCENE_STORED,     /* at a shard's root */
    CMG_SCENE_RECOGNISED, /* one for all, by the poses that the rows have */
    CMG_SCENE_OWN         /* each episode's recorder gives one */
} cmg_scene_kind;

typedef struct {
    cmg_scene_kind kind;
    cmg_scene_text scene; /* with an empty text for CMG_SCENE_OWN */
    bool absent;          /* the choice failed only because the inputs hold no scene */
} cmg_scene_choice;

/* Looks through the shards until one settles it. The caller frees `choice->scene`, on failure too.
 */
bool cmg_choose_scene(const cmg_input *input, const cmg_strings *paths, cmg_scene_choice *choice,
                      cmg_error *error);

/* Refuses a group that has a scene stored with it, if that is not the chosen one. `*has_scene` says
 * whether it has any. */
bool cmg_check_stored_scene(const cmg_scene_choice *choice, cmg_place group, bool *has_scene,
                            cmg_error *error);

#endif
