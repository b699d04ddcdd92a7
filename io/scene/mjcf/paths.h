/* Finding the files that a model names by the paths of the machine that recorded it. */
#ifndef CMG_IO_MJCF_PATHS_H
#define CMG_IO_MJCF_PATHS_H

#include "io/scene/mjcf/mjcf.h"

typedef struct {
    char *stored; /* where the model says that it is, with forward slashes and no ".." */
    char *path;   /* where it is, or NULL */
    size_t tail;  /* bytes of `stored` that matched under a mesh directory; else SIZE_MAX */
} cmg_found_file;

/* Looks at `folder`/`name` from the model's directory, at `name` from `nearby`, and then under the
 * mesh directories by the longest tail. Free the result on failure too. */
bool cmg_find_file(const cmg_mjcf *mjcf, const char *folder, const char *name, const char *nearby,
                   cmg_found_file *found, cmg_error *error);
void cmg_found_file_free(cmg_found_file *found);

/* What follows the last slash of either kind. */
const char *cmg_file_name(const char *path);

#endif
