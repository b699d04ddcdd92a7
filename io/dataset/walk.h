/* A walk over a file's groups: each before its members, and members in natural order. */
#ifndef CMG_IO_WALK_H
#define CMG_IO_WALK_H

#include "io/dataset/links.h"

enum { CMG_MAX_GROUP_DEPTH = 64 };

typedef struct {
    char *name;
    cmg_object object;
    bool linked; /* by a soft or an external link */
} cmg_member;

typedef struct cmg_group {
    hid_t id;
    const char *path; /* "/" or "/data/demo_2" */
    const struct cmg_group *parent;
    cmg_object object;
    int depth;   /* 0 for the root */
    bool linked; /* a soft or an external link is on the way to it */
    cmg_member *members;
    size_t member_count;
} cmg_group;

typedef enum { CMG_WALK_ON, CMG_WALK_PAST, CMG_WALK_STOP } cmg_walk_step;

/* `*step` starts as CMG_WALK_ON; CMG_WALK_PAST leaves out what lies within the group. Broken links
 * are members like any other, for the visitor to judge. */
typedef bool cmg_visitor(void *context, const cmg_group *group, cmg_walk_step *step,
                         cmg_error *error);

/* Follows links, refuses a cycle of them, and passes over the groups that --in-place wrote. The
 * caller holds the HDF5 lock. */
bool cmg_walk(hid_t file, cmg_visitor *visit, void *context, cmg_error *error);

/* Visits only the group with this full path, if there is one, as though it were the root. */
bool cmg_visit_group(hid_t file, const char *path, cmg_visitor *visit, void *context,
                     cmg_error *error);

/* As cmg_find_object, but quick for a path that is not there. */
cmg_object cmg_group_find(const cmg_group *group, const char *path);

/* The full path of `name` in the group at `path`, for the caller to free. */
char *cmg_member_path(const char *path, const char *name, cmg_error *error);

#endif
