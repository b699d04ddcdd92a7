/* Writing a dataset of poses or of MuJoCo states, an episode at a time. */
#ifndef CMG_IO_DEMO_FILE_H
#define CMG_IO_DEMO_FILE_H

#include "core/error.h"

typedef struct cmg_demo_file cmg_demo_file;

typedef struct {
    int64_t rows;
    size_t row_bytes;
    const char *env_args; /* for robosuite's layout; with NULL, the step scene is embedded */
} cmg_demo_outline;

/* Creates `path` and reserves room for the rows. Messages call the file `name`, which must outlive
 * it. */
cmg_demo_file *cmg_demo_file_create(const char *path, const char *name,
                                    const cmg_demo_outline *outline, cmg_error *error);

typedef struct {
    size_t rows, bodies;
    const float *poses; /* [rows, bodies, 7] */
    const double *time;
} cmg_demo_poses;

typedef struct {
    size_t rows, state_width, action_width;
    const double *states, *actions;
    const char *model, *fault;
} cmg_demo_states;

/* Each adds the group /data/demo_<number>. */
bool cmg_demo_file_add_poses(cmg_demo_file *file, int64_t number, const cmg_demo_poses *episode,
                             cmg_error *error);
bool cmg_demo_file_add_states(cmg_demo_file *file, int64_t number, const cmg_demo_states *episode,
                              cmg_error *error);

/* True if `ok` is and everything was written. */
bool cmg_demo_file_close(cmg_demo_file *file, bool ok, cmg_error *error);

/* Whether the file opens and says that it was written so. */
bool cmg_is_demo_file(const char *path);

#endif
