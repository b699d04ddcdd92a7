/* The groups of a file that were used last. They stay open, and the small ones that were listed
 * answer for their members without HDF5. Callers hold the HDF5 lock. */
#ifndef CMG_IO_H5_GROUPS_H
#define CMG_IO_H5_GROUPS_H

#include "io/store/hdf5/links.h"

enum { CMG_H5_KEPT_GROUPS = 8 };

typedef struct {
    char *path; /* NULL if this place is free */
    size_t length;
    hid_t id;
    uint64_t used_at;
    enum { CMG_H5_UNLISTED, CMG_H5_LISTED, CMG_H5_UNLISTABLE } listing;
    cmg_members members;
} cmg_h5_group;

/* It starts zeroed, but for the file. */
typedef struct {
    hid_t file;
    uint64_t clock;
    cmg_h5_group kept[CMG_H5_KEPT_GROUPS];
} cmg_h5_groups;

/* Leaves the file open. */
void cmg_h5_groups_close(cmg_h5_groups *groups);

/* The id holds until the next call. One of a group that cannot be opened makes HDF5 fail. */
hid_t cmg_h5_enter(cmg_h5_groups *groups, const char *path);

bool cmg_h5_list(cmg_h5_groups *groups, cmg_place group, size_t most, cmg_members *members,
                 cmg_error *error);

/* What the listings say of a name, which may have several parts. */
typedef struct {
    bool is_known; /* and then no link is on the way */
    cmg_object object;
    hid_t group;      /* the innermost that was reached, */
    const char *rest; /* and the name from there */
} cmg_h5_recalled;

cmg_h5_recalled cmg_h5_recall(cmg_h5_groups *groups, const char *path, const char *name);

#endif
