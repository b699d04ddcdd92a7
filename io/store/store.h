/* Named arrays and texts in groups, whatever kind of file holds them. Paths are HDF5's: "/" is the
 * root, and a name may have several parts. One thread at a time uses a store, though several may
 * read its open arrays. */
#ifndef CMG_IO_STORE_H
#define CMG_IO_STORE_H

#include "core/text.h"
#include "io/store/stamp.h"

typedef struct cmg_store_kind cmg_store_kind;
typedef struct cmg_array_kind cmg_array_kind; /* array.h */

typedef struct {
    char *path;
    cmg_stamp stamp;
    cmg_stamp first_stamp; /* the one it had before labels were written into it */
    bool is_label_file, is_writable;
    cmg_strings files; /* that make it up */

    const cmg_store_kind *kind;
    void *state;    /* NULL until it is loaded */
    int descriptor; /* of its file, or -1 for a folder */
} cmg_store;

/* Reads the index of a store that was only attached. Loading it again does nothing. */
bool cmg_store_load(cmg_store *store, cmg_error *error);
/* Ignores NULL. */
void cmg_store_close(cmg_store *store);

/* A group, by its full path. */
typedef struct {
    cmg_store *store;
    const char *path;
} cmg_place;

typedef enum {
    CMG_OBJECT_ABSENT,
    CMG_OBJECT_BROKEN, /* a link that leads nowhere, or to something that cannot be read */
    CMG_OBJECT_GROUP,
    CMG_OBJECT_DATASET,
    CMG_OBJECT_OTHER,
    CMG_OBJECT_UNSEEN /* only in a hasty listing */
} cmg_object_kind;

/* Two names lead to one object if both numbers agree. */
typedef struct {
    cmg_object_kind kind;
    uint64_t file, address;
} cmg_object;

/* The name "." is the group itself. */
cmg_object cmg_store_find(cmg_place group, const char *name);
/* Whether some part of the name is a soft or an external link. */
bool cmg_store_is_linked(cmg_place group, const char *name);
/* False, saying why the name is CMG_OBJECT_BROKEN. */
bool cmg_fail_link(cmg_place group, const char *name, cmg_error *error);

typedef struct {
    char *name;
    cmg_object object;
    bool linked; /* by a soft or an external link */
} cmg_member;

typedef struct {
    cmg_member *items;
    size_t count, capacity;
    bool is_hasty; /* set it to let the listing of a large group leave members unseen */
} cmg_members;

/* Up to `most` of them, in natural order. Free the list, which starts empty, on failure too. */
bool cmg_store_list(cmg_place group, size_t most, cmg_members *members, cmg_error *error);
bool cmg_members_add(cmg_members *members, const cmg_member *member, size_t name_length,
                     cmg_error *error);
void cmg_members_free(cmg_members *members);

bool cmg_store_has_attribute(cmg_place group, const char *name);
/* Whether there is an attribute or a dataset of that name. */
bool cmg_store_has(cmg_place group, const char *name);
/* False unless the attribute is exactly `count` numbers. */
bool cmg_store_numbers(cmg_place group, const char *name, double *values, int count);

/* The attribute `name`, or else the dataset, as UTF-8 text however it is stored. `*text` is NULL if
 * there is neither; the caller frees it. `what` starts each message. */
bool cmg_store_text(cmg_place group, const char *name, const char *what, char **text,
                    cmg_error *error);
/* Appends the items of a dataset of strings. */
bool cmg_store_texts(cmg_place group, const char *name, cmg_strings *texts, cmg_error *error);

/* The file that really holds a group or a dataset, and its path there, with links resolved. */
typedef struct {
    cmg_path_text file, path;
} cmg_holder;

cmg_holder cmg_store_holder(cmg_place group, const char *name);

/* What a kind of store does. One without links or attributes leaves the last five NULL. */
struct cmg_store_kind {
    const cmg_array_kind *arrays;
    bool (*load)(cmg_store *store, cmg_error *error);
    void (*unload)(cmg_store *store);
    cmg_object (*find)(cmg_place group, const char *name);
    bool (*list)(cmg_place group, size_t most, cmg_members *members, cmg_error *error);
    bool (*text)(cmg_place group, const char *name, const char *what, char **text,
                 cmg_error *error);
    bool (*texts)(cmg_place group, const char *name, cmg_strings *texts, cmg_error *error);

    bool (*is_linked)(cmg_place group, const char *name);
    void (*explain_link)(cmg_place group, const char *name, cmg_error *error);
    void (*find_holder)(cmg_place group, const char *name, cmg_holder *holder);
    bool (*has_attribute)(cmg_place group, const char *name);
    bool (*numbers)(cmg_place group, const char *name, double *values, int count);
};

/* The full path of `name` in the group at `path`, for the caller to free. */
char *cmg_member_path(const char *path, const char *name, cmg_error *error);
/* What follows the last slash. */
const char *cmg_last_part(const char *path);

#endif
