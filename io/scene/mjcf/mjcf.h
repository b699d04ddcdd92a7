/* MJCF models, through MuJoCo's library. In a build without it, loading says what is missing. */
#ifndef CMG_IO_MJCF_H
#define CMG_IO_MJCF_H

#include "core/scene.h"
#include "core/text.h"

/* MuJoCo's version, or NULL in a build without it. */
const char *cmg_mujoco_version(void);

/* Whether a scene's text is XML rather than JSON. */
bool cmg_is_mjcf(const char *text);

typedef struct {
    const char *text;      /* UTF-8 */
    const char *place;     /* starts each message */
    const char *directory; /* that the model's relative paths start from */
    const char *const *mesh_dirs;
    int mesh_dir_count;
} cmg_mjcf;

/* Without compiling the model, adds to `files` the meshes and included files that it reads, and to
 * `skipped` a line for each collision shape that is left out, with the cause. Neither list gets an
 * item that it already has. */
bool cmg_mjcf_survey(const cmg_mjcf *mjcf, cmg_strings *files, cmg_strings *skipped,
                     cmg_error *error);

/* Const once loaded, so threads may share it. Any thread may load one at any time. */
typedef struct cmg_model cmg_model;

cmg_model *cmg_model_load(const cmg_mjcf *mjcf, cmg_error *error);
void cmg_model_free(cmg_model *model);

/* Bodies that are welded to the world are fixed, and the pairs are listed. */
const cmg_scene *cmg_model_scene(const cmg_model *model);

/* Where qpos starts in a row of `width` values: 1 in `states`, whose first value is the time, and 0
 * in `qpos`. If the width does not fit the model: -1, with an error for the caller to place. */
int cmg_model_qpos_column(const cmg_model *model, bool is_states, int64_t width, cmg_error *error);

/* One thread's mjData. It must not outlive its model. */
typedef struct cmg_kinematics cmg_kinematics;

cmg_kinematics *cmg_kinematics_new(const cmg_model *model, cmg_error *error);
void cmg_kinematics_free(cmg_kinematics *kinematics);

/* Fills poses [rows, bodies that are not fixed, 7] from rows of qpos that are `row_length` apart.
 * A value that is not finite, or a joint's quaternion whose norm is outside 0.9 to 1.1, makes the
 * row invalid: at least one body, if possible the one that the joint moves, gets NaN. */
void cmg_kinematics_run(cmg_kinematics *kinematics, const double *qpos, size_t row_length,
                        size_t rows, double *poses);

#endif
