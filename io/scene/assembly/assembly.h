/* A scene while its readers (JSON, MJCF, URDF) add to it. */
#ifndef CMG_IO_SCENE_ASSEMBLY_H
#define CMG_IO_SCENE_ASSEMBLY_H

#include "io/scene/assembly/survey.h"

typedef struct {
    const cmg_scene_request *request; /* every option name is set */
    cmg_loaded_scene *loaded;
    cmg_scene_survey *survey;
    /* Only the survey is wanted: a model's reader finds its files and notes what is missing, but
     * compiles nothing, opens no mesh and adds no body. Pairs that name its bodies cannot be added.
     */
    bool survey_only;
} cmg_assembly;

/* A model, alone or as an entry of `robots`. All but the first three may be left zero. */
typedef struct {
    const char *text, *place, *directory; /* as in a request */
    const char *path;                     /* of its file, if it has one */
    const char *prefix;                   /* goes before its bodies' names */
    const char *dataset;                  /* of its joints; NULL for `states` or `qpos` */
    int column;
    const char *const *joint_names; /* the columns' order */
    int joint_name_count;
    const cmg_placement *base; /* NULL for the origin; its `body` is not read */
    const cmg_placement *placements;
    int placement_count;
} cmg_model_entry;

/* Takes over what the binding points to, on failure too. */
bool cmg_add_binding(cmg_assembly *assembly, cmg_binding *binding, cmg_error *error);
void cmg_binding_free(cmg_binding *binding);

/* The caller frees the copy, on failure too. */
bool cmg_source_copy(const cmg_source *source, cmg_source *copy, cmg_error *error);
void cmg_source_free(cmg_source *source);

#endif
