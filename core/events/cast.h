/* Who takes part in events: the hands, the objects, and the bodies that are neither. */
#ifndef CMG_CORE_EVENTS_CAST_H
#define CMG_CORE_EVENTS_CAST_H

#include "core/cmg.h"

/* What a user says in place of the roles that were found. */
typedef struct {
    /* "NAME=GLOB" each, over the bodies' names. If there are any, they are the only hands. */
    const char *const *hands;
    int32_t hand_count;
    /* Globs over the names of objects and bodies. If there are any, they choose the objects. */
    const char *const *objects;
    int32_t object_count;
} cmg_role_overrides;

typedef struct {
    int32_t body_count;
    /* [body_count]: each body's name, and those of its hand and object, NULL or empty for none */
    const char *const *body, *const *hand, *const *object;
    cmg_role_overrides overrides;
} cmg_cast_setup;

/* Members are numbered hands first, then objects, then the rest, each kind by its names' bytes. */
typedef struct {
    int32_t hand_count, object_count, member_count, body_count;
    char **name;          /* [member_count] */
    int32_t *body_member; /* [body_count] */
} cmg_cast;

/* Fails if an override matches nothing. */
cmg_cast *cmg_cast_new(const cmg_cast_setup *setup, cmg_error *error);
void cmg_cast_free(cmg_cast *cast);

/* Whether a glob matches a member's name, or that of one of its bodies. `body` is the setup's. */
bool cmg_member_matches(const cmg_cast *cast, const char *const *body, int32_t member,
                        const char *glob);

static inline bool cmg_is_hand(const cmg_cast *cast, int32_t member) {
    return member < cast->hand_count;
}

static inline bool cmg_is_object(const cmg_cast *cast, int32_t member) {
    return member >= cast->hand_count && member < cast->hand_count + cast->object_count;
}

#endif
