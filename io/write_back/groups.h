/* The groups called cmg within a shard. Those that hold labels carry a label file's `format`. */
#ifndef CMG_IO_WRITE_BACK_GROUPS_H
#define CMG_IO_WRITE_BACK_GROUPS_H

#include "io/store/hdf5/h5.h"

/* Refuses a group that lies in another file, or that has something of the user's called cmg. */
bool cmg_check_label_parent(hid_t file, const char *parent, const char *path, cmg_error *error);

/* The labels' group within `parent`, for the caller to close; negative if there is none. */
hid_t cmg_open_label_group(hid_t file, const char *parent);
/* The same, made if it is missing. */
hid_t cmg_require_label_group(hid_t file, const char *parent);

/* Removes every group of labels, wherever it is. HDF5's own failures leave `error` unset. */
bool cmg_drop_label_groups(hid_t file, cmg_error *error);

#endif
