/* The things that rows refer to, known by name and numbered as they are met.
 *
 * Episodes may have different bodies, so each block of rows brings a numbering of its own, and is
 * translated into the file's once all the names are known. */
#ifndef CMG_IO_LABELS_NAMES_H
#define CMG_IO_LABELS_NAMES_H

#include "core/text.h"

/* A word's key is its text with the NUL. The others' keys are int32_t ids of earlier kinds. */
typedef enum {
    CMG_KIND_NONE,
    CMG_KIND_WORD,
    CMG_KIND_BODY,      /* its word */
    CMG_KIND_SHAPE,     /* its body and its word */
    CMG_KIND_PAIR,      /* bodies A and B */
    CMG_KIND_TEMPLATE,  /* its pair, and the words of A's and B's features */
    CMG_KIND_CONTACT,   /* its pair and its code */
    CMG_KIND_FORMATION, /* its templates, rising */
    CMG_KIND_COUNT
} cmg_kind;

typedef struct {
    size_t at, size; /* its key's bytes */
    int64_t rows;    /* of a formation */
    int32_t role[2]; /* of a body: the words of its hand and object, or -1 */
} cmg_name;

typedef struct {
    cmg_name *items;
    size_t count, capacity;
    cmg_bytes keys;
    uint64_t *slots; /* the top half of a key's hash, and its id + 1 */
    size_t slot_count;
} cmg_name_set;

/* Zeroed, it is empty. */
typedef struct {
    cmg_name_set of[CMG_KIND_COUNT];
} cmg_names;

/* Keeps the memory. */
void cmg_names_clear(cmg_names *names);
void cmg_names_free(cmg_names *names);

static inline const int32_t *cmg_name_key(const cmg_names *names, cmg_kind kind, int32_t id) {
    return (const int32_t *)(names->of[kind].keys.data + names->of[kind].items[id].at);
}

static inline size_t cmg_name_length(const cmg_names *names, cmg_kind kind, int32_t id) {
    return names->of[kind].items[id].size / sizeof(int32_t);
}

/* Empty for -1. */
const char *cmg_name_word(const cmg_names *names, int32_t word);

/* These give the id of what they add, or of its equal; -1 with the error filled. A negative id in
 * a key is taken for such a failure, so calls can be nested. */
int32_t cmg_names_add(cmg_names *names, cmg_kind kind, const int32_t *key, size_t length,
                      cmg_error *error);
int32_t cmg_names_add_word(cmg_names *names, const char *text, cmg_error *error);
/* A role may be NULL or empty. Of two that differ, the body keeps the one that sorts first. */
int32_t cmg_names_add_body(cmg_names *names, const char *name, const char *hand, const char *object,
                           cmg_error *error);
/* Sorts the templates first. */
int32_t cmg_names_add_formation(cmg_names *names, int32_t *templates, size_t count,
                                cmg_error *error);

/* Appends them as bytes, for another process of this build. */
bool cmg_names_pack(const cmg_names *names, cmg_bytes *bytes, cmg_error *error);
/* Replaces them with those that were packed, under the same ids. */
bool cmg_names_unpack(cmg_names *names, const char *bytes, cmg_error *error);

/* Adds all of another's, and its formations' rows. */
bool cmg_names_merge(cmg_names *names, const cmg_names *other, cmg_error *error);

/* Turns one numbering into another, a name at a time. Zeroed, it can be started. */
typedef struct {
    const cmg_names *from, *to;
    cmg_names *growing; /* `to`, if names that it lacks are added to it */
    int32_t *map[CMG_KIND_COUNT], *members;
    size_t capacity[CMG_KIND_COUNT], member_capacity;
} cmg_translator;

/* Names that `to` lacks are added to it. */
bool cmg_translate_into(cmg_translator *translator, const cmg_names *from, cmg_names *to,
                        cmg_error *error);
/* They are an error, and threads may share `to`. */
bool cmg_translate_within(cmg_translator *translator, const cmg_names *from, const cmg_names *to,
                          cmg_error *error);
void cmg_translator_free(cmg_translator *translator);

/* -1 with the error filled. */
int32_t cmg_translate(cmg_translator *translator, cmg_kind kind, int32_t id, cmg_error *error);
/* In place; -1 stays. */
bool cmg_translate_all(cmg_translator *translator, cmg_kind kind, int32_t *ids, size_t count,
                       cmg_error *error);

#endif
