/* A loaded scene as the dataset's two forms: JSON with sources, and a model with joints. */
#ifndef CMG_IO_DATASET_ADAPTER_H
#define CMG_IO_DATASET_ADAPTER_H

#include "io/scene/load.h"

typedef struct {
    cmg_scene *scene;
    cmg_source *sources; /* one for each body */
    bool has_sources;
    cmg_loaded_scene *loaded;
    struct json_t *value;
} cmg_scene_file;

bool cmg_scene_file_parse(const char *text, const char *place, cmg_scene_file *file,
                          cmg_error *error);
void cmg_scene_file_free(cmg_scene_file *file);
bool cmg_scene_files_equal(const cmg_scene_file *a, const cmg_scene_file *b);

typedef struct {
    const char *text, *place, *directory;
    const char *const *mesh_dirs;
    int mesh_dir_count;
} cmg_mjcf;

bool cmg_mjcf_survey(const cmg_mjcf *mjcf, cmg_strings *files, cmg_strings *skipped,
                     cmg_error *error);

typedef cmg_loaded_scene cmg_model;

cmg_model *cmg_model_load(const cmg_mjcf *mjcf, cmg_error *error);
void cmg_model_free(cmg_model *model);
const cmg_scene *cmg_model_scene(const cmg_model *model);
int cmg_model_qpos_column(const cmg_model *model, bool is_states, int64_t width, cmg_error *error);

typedef struct cmg_kinematics cmg_kinematics;

cmg_kinematics *cmg_kinematics_new(const cmg_model *model, cmg_error *error);
void cmg_kinematics_free(cmg_kinematics *kinematics);
void cmg_kinematics_run(cmg_kinematics *kinematics, const double *qpos, size_t row_length,
                        size_t rows, double *poses);

#endif
