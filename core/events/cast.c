#include "core/events/cast.h"

#include <stdlib.h>
#include <string.h>

#include "core/pair_glob.h"
#include "core/text.h"

typedef enum { HAND, OBJECT, OTHER } kind;

/* What one body belongs to. The name need not end at `length`. */
typedef struct {
    kind is;
    const char *name;
    size_t length;
    int32_t body;
} part;

static bool is_set(const char *name) {
    return name && *name;
}

static bool matches(const char *glob, const char *name) {
    return is_set(name) && cmg_glob_matches(glob, name);
}

static part part_of(kind is, const char *name, int32_t body) {
    return (part){is, name, strlen(name), body};
}

static part found_part(const cmg_cast_setup *setup, int32_t body) {
    if (is_set(setup->hand[body]))
        return part_of(setup->overrides.hand_count ? OTHER : HAND, setup->hand[body], body);
    if (is_set(setup->object[body]))
        return part_of(setup->overrides.object_count ? OTHER : OBJECT, setup->object[body], body);
    return part_of(OTHER, setup->body[body], body);
}

static bool fail_unmatched(const cmg_cast_setup *setup, const char *role, const char *glob,
                           cmg_error *error) {
    if (setup->body_count == 0)
        return cmg_fail(error, "the %s %s matches no body, as no body touches another", role, glob);
    return cmg_fail(error, "the %s %s matches no body; the nearest name is %s", role, glob,
                    setup->body[cmg_nearest_name(glob, setup->body, (size_t)setup->body_count)]);
}

/* A body brings its whole object with it, and one of no object becomes its own. Only its exact
 * name takes a body out of a hand. */
static bool choose_objects(const cmg_cast_setup *setup, const char *glob, part *parts,
                           cmg_error *error) {
    bool any = false;
    for (int32_t body = 0; body < setup->body_count; body++) {
        const char *object = setup->object[body];
        if (!matches(glob, setup->body[body]) && !matches(glob, object))
            continue;
        any = true;
        if (parts[body].is == OBJECT ||
            (is_set(setup->hand[body]) && strcmp(glob, setup->body[body]) != 0))
            continue;
        if (!is_set(object))
            parts[body] = part_of(OBJECT, setup->body[body], body);
        for (int32_t i = 0; is_set(object) && i < setup->body_count; i++)
            if (is_set(setup->object[i]) && strcmp(setup->object[i], object) == 0)
                parts[i] = part_of(OBJECT, object, i);
    }
    return any || fail_unmatched(setup, "object", glob, error);
}

/* A glob alone is its own name. */
static bool choose_hand(const cmg_cast_setup *setup, const char *text, part *parts,
                        cmg_error *error) {
    const char *equals = strchr(text, '='), *glob = equals ? equals + 1 : text;
    size_t length = equals ? (size_t)(equals - text) : strlen(text);
    if (length == 0 || !*glob)
        return cmg_fail(error, "the hand %s needs a name and a glob, such as left=finger*", text);
    bool any = false;
    for (int32_t body = 0; body < setup->body_count; body++) {
        if (matches(glob, setup->body[body]) || matches(glob, setup->hand[body])) {
            parts[body] = (part){HAND, text, length, body};
            any = true;
        }
    }
    return any || fail_unmatched(setup, "hand", glob, error);
}

static int compare_parts(const void *first, const void *second) {
    const part *a = first, *b = second;
    if (a->is != b->is)
        return a->is < b->is ? -1 : 1;
    int order = memcmp(a->name, b->name, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static bool number_members(cmg_cast *cast, part *parts, cmg_error *error) {
    qsort(parts, (size_t)cast->body_count, sizeof *parts, compare_parts);
    for (int32_t i = 0; i < cast->body_count; i++) {
        if (i == 0 || compare_parts(&parts[i - 1], &parts[i]) != 0) {
            char *name = cmg_format(error, "%.*s", (int)parts[i].length, parts[i].name);
            if (!name)
                return false;
            cast->name[cast->member_count++] = name;
            cast->hand_count += parts[i].is == HAND;
            cast->object_count += parts[i].is == OBJECT;
        }
        cast->body_member[parts[i].body] = cast->member_count - 1;
    }
    return true;
}

cmg_cast *cmg_cast_new(const cmg_cast_setup *setup, cmg_error *error) {
    size_t bodies = (size_t)setup->body_count;
    cmg_cast *cast = cmg_allocate(1, sizeof *cast, error);
    if (!cast)
        return NULL;
    cast->body_count = setup->body_count;
    cast->name = (char **)cmg_allocate(bodies, sizeof *cast->name, error);
    cast->body_member = cmg_allocate(bodies, sizeof *cast->body_member, error);
    part *parts = cmg_allocate(bodies, sizeof *parts, error);
    bool ok = cast->name && cast->body_member && parts;
    for (int32_t body = 0; ok && body < setup->body_count; body++)
        parts[body] = found_part(setup, body);
    for (int32_t i = 0; ok && i < setup->overrides.object_count; i++)
        ok = choose_objects(setup, setup->overrides.objects[i], parts, error);
    for (int32_t i = 0; ok && i < setup->overrides.hand_count; i++)
        ok = choose_hand(setup, setup->overrides.hands[i], parts, error);
    ok = ok && number_members(cast, parts, error);
    free(parts);
    if (ok)
        return cast;
    cmg_cast_free(cast);
    return NULL;
}

void cmg_cast_free(cmg_cast *cast) {
    if (!cast)
        return;
    for (int32_t member = 0; cast->name && member < cast->member_count; member++)
        free(cast->name[member]);
    free((void *)cast->name);
    free(cast->body_member);
    free(cast);
}

bool cmg_member_matches(const cmg_cast *cast, const char *const *body, int32_t member,
                        const char *glob) {
    for (int32_t i = 0; i < cast->body_count; i++)
        if (cast->body_member[i] == member && matches(glob, body[i]))
            return true;
    return matches(glob, cast->name[member]);
}
