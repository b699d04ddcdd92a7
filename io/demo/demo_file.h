/* Writing a dataset of poses, an episode at a time. */
#ifndef CMG_IO_DEMO_FILE_H
#define CMG_IO_DEMO_FILE_H

#include "core/error.h"

typedef struct cmg_demo_file cmg_demo_file;

/* Creates `path` with the step scene embedded, and reserves room for the rows. Messages call the
 * file `name`, which must outlive it. */
cmg_demo_file *cmg_demo_file_create(const char *path, const char *name, int bodies, int64_t rows,
                                    cmg_error *error);

/* Adds the group /data/demo_<number>, with poses [rows, bodies, 7] and time [rows]. */
bool cmg_demo_file_add(cmg_demo_file *file, int64_t number, size_t rows, const float *poses,
                       const double *time, cmg_error *error);

/* True if `ok` is and everything was written. */
bool cmg_demo_file_close(cmg_demo_file *file, bool ok, cmg_error *error);

/* Whether the file opens and says that it was written so. */
bool cmg_is_demo_file(const char *path);

#endif
