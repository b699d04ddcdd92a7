/* Where a name in an HDF5 file leads. Callers hold the HDF5 lock. */
#ifndef CMG_IO_LINKS_H
#define CMG_IO_LINKS_H

#include "io/store/hdf5/h5.h"
#include "io/store/store.h"

/* `path` may have several parts, or be "." for the location itself. */
cmg_object cmg_h5_find(hid_t location, const char *path);
/* The same, but quicker if the link is there, and much slower if not. */
cmg_object cmg_h5_find_link(hid_t location, const char *path);

/* Whether some part of the path is a soft or an external link. */
bool cmg_h5_is_linked(hid_t location, const char *path);

/* False, saying why the path is CMG_OBJECT_BROKEN. */
bool cmg_h5_fail_link(hid_t location, const char *path, cmg_error *error);

/* The file that really holds an object, and the object's path. */
cmg_path_text cmg_h5_file_of(hid_t object);
cmg_path_text cmg_h5_path_of(hid_t object);

/* The full path in `file` that the soft links along the full path `path` lead to. */
cmg_path_text cmg_h5_resolve_soft_links(hid_t file, const char *path);

/* The file that HDF5 takes `name` for in a link or a virtual dataset of `object`'s file, or the
 * likeliest if none exists. `variable` is the environment variable with more directories to try. */
char *cmg_h5_linked_file(hid_t object, const char *name, const char *variable, cmg_error *error);

#endif
