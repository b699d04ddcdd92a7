/* Where a name in an HDF5 file leads. Callers hold the HDF5 lock. */
#ifndef CMG_IO_LINKS_H
#define CMG_IO_LINKS_H

#include <limits.h>

#include "io/hash.h"
#include "io/store/hdf5/h5.h"

typedef enum {
    CMG_OBJECT_ABSENT,
    CMG_OBJECT_BROKEN, /* a link that leads nowhere, or to something that cannot be read */
    CMG_OBJECT_GROUP,
    CMG_OBJECT_DATASET,
    CMG_OBJECT_OTHER
} cmg_object_kind;

typedef struct {
    cmg_object_kind kind;
    unsigned long file; /* HDF5's number for it, which holds while the file stays open */
    uint64_t address;
} cmg_object;

/* `path` may have several parts, or be "." for the location itself. */
cmg_object cmg_find_object(hid_t location, const char *path);

/* Whether some part of the path is a soft or an external link. */
bool cmg_path_is_linked(hid_t location, const char *path);

/* False, saying why the path is CMG_OBJECT_BROKEN. */
bool cmg_fail_link(hid_t location, const char *path, cmg_error *error);

typedef struct {
    char text[PATH_MAX];
} cmg_path_text;

/* The file that really holds an object, and the object's path. */
cmg_path_text cmg_object_file(hid_t object);
cmg_path_text cmg_object_path(hid_t object);

/* The full path in `file` that the soft links along the full path `path` lead to. */
cmg_path_text cmg_resolve_soft_links(hid_t file, const char *path);

/* The file that HDF5 takes `name` for in a link or a virtual dataset of `object`'s file, or the
 * likeliest if none exists. `variable` is the environment variable with more directories to try. */
char *cmg_linked_file(hid_t object, const char *name, const char *variable, cmg_error *error);

#endif
