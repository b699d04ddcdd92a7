/* A walk over a store's groups: each before its members, and members in natural order. */
#ifndef CMG_IO_WALK_H
#define CMG_IO_WALK_H

#include "io/store/store.h"

enum { CMG_MAX_GROUP_DEPTH = 64 };

typedef struct cmg_group {
    cmg_place place;
    const struct cmg_group *parent;
    cmg_object object;
    int depth;       /* 0 for the root */
    bool linked;     /* a soft or an external link is on the way to it */
    bool on_the_way; /* to the only group that is wanted; its members are not listed */
    cmg_members members;
} cmg_group;

typedef enum { CMG_WALK_ON, CMG_WALK_PAST, CMG_WALK_STOP } cmg_walk_step;

/* `*step` starts as CMG_WALK_ON; CMG_WALK_PAST leaves out what lies within the group. Broken links
 * are members like any other, for the visitor to judge. */
typedef bool cmg_visitor(void *context, const cmg_group *group, cmg_walk_step *step,
                         cmg_error *error);

/* Follows links, refuses a cycle of them, and passes over the groups that hold labels written back.
 * With `only`, a full path, it visits just the groups on the way there, and that one. */
bool cmg_walk(cmg_store *store, const char *only, cmg_visitor *visit, void *context,
              cmg_error *error);
/* The same for a visitor that may stop early. The members that it is shown may be unseen. */
bool cmg_walk_hastily(cmg_store *store, const char *only, cmg_visitor *visit, void *context,
                      cmg_error *error);

/* As cmg_store_find, but quick for a name that is not there. */
cmg_object cmg_group_find(const cmg_group *group, const char *name);

#endif
