/* The groups called cmg within a shard. Those that hold labels carry a label file's `format`.
 * HDF5's own failures leave no message. */
#ifndef CMG_IO_WRITE_BACK_GROUPS_H
#define CMG_IO_WRITE_BACK_GROUPS_H

#include "io/write_back/rewrite.h"

/* Refuses a group that lies in another file, or that has something of the user's called cmg. */
bool cmg_check_label_parent(const cmg_rewrite *rewrite, hid_t file, const char *parent,
                            cmg_error *error);

/* The labels' group within `parent`, for the caller to close; negative if there is none. */
hid_t cmg_open_label_group(hid_t file, const char *parent);
/* The same, made if it is missing. */
hid_t cmg_require_label_group(hid_t file, const char *parent);
bool cmg_drop_label_group(hid_t file, const char *parent);

/* Whether a labels' group is an episode's, and not only the tables of others. */
bool cmg_holds_rows(hid_t group);

/* Version 1 kept all episodes' tables in /cmg alone. This links them to it, so that it may go. */
bool cmg_link_old_tables(hid_t file);

#endif
