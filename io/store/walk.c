#include "io/store/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *only;
    cmg_visitor *visit;
    void *context;
    bool is_hasty, stopped;
} walk;

static bool is_written_back(const cmg_group *group, const cmg_member *member) {
    static const char *const marks[] = {"cmg/tables", "cmg/band", "cmg/template", "cmg/status"};
    for (size_t i = 0; strcmp(member->name, "cmg") == 0 && i < sizeof marks / sizeof *marks; i++)
        if (cmg_store_find(group->place, marks[i]).kind != CMG_OBJECT_ABSENT)
            return true;
    return false;
}

static bool list_members(cmg_group *group, cmg_error *error) {
    cmg_members *members = &group->members;
    if (!cmg_store_list(group->place, SIZE_MAX, members, error))
        return false;
    for (size_t i = 0; i < members->count; i++)
        if (is_written_back(group, &members->items[i]))
            members->items[i].object.kind = CMG_OBJECT_OTHER;
    return true;
}

/* Gives the group, as its only member, the next on the way. */
static bool list_next(const walk *state, cmg_group *group, cmg_error *error) {
    const char *rest = state->only + (group->depth ? strlen(group->place.path) : 0) + 1;
    cmg_member next = {.name = (char *)rest};
    if (!cmg_members_add(&group->members, &next, strcspn(rest, "/"), error))
        return false;
    cmg_member *added = group->members.items;
    added->object = cmg_store_find(group->place, added->name);
    added->linked = cmg_store_is_linked(group->place, added->name);
    return true;
}

static bool check_way(const cmg_group *group, cmg_error *error) {
    const char *file = group->place.store->path, *path = group->place.path;
    for (const cmg_group *above = group->parent; above; above = above->parent)
        if (above->object.file == group->object.file &&
            above->object.address == group->object.address)
            return cmg_fail(error, "%s: the link %s leads back to %s, in a cycle; remove the link",
                            file, path, above->place.path);
    return group->depth <= CMG_MAX_GROUP_DEPTH ||
           cmg_fail(error, "%s: groups nest more than %d deep, which is the limit; flatten %s",
                    file, CMG_MAX_GROUP_DEPTH, path);
}

static bool walk_group(walk *state, cmg_group *group, cmg_error *error);

static bool walk_member(walk *state, const cmg_group *parent, const cmg_member *member,
                        cmg_error *error) {
    char *path = cmg_member_path(parent->place.path, member->name, error);
    cmg_group group = {.place = {parent->place.store, path},
                       .parent = parent,
                       .object = member->object,
                       .depth = parent->depth + 1,
                       .linked = parent->linked || member->linked};
    bool ok = path && walk_group(state, &group, error);
    free(path);
    return ok;
}

static bool walk_group(walk *state, cmg_group *group, cmg_error *error) {
    cmg_walk_step step = CMG_WALK_ON;
    group->on_the_way = state->only && strcmp(state->only, group->place.path) != 0;
    group->members.is_hasty = state->is_hasty;
    bool ok = check_way(group, error) && (group->on_the_way || list_members(group, error)) &&
              state->visit(state->context, group, &step, error) &&
              (!state->only || !group->on_the_way || list_next(state, group, error));
    state->stopped = step == CMG_WALK_STOP || (state->only && !group->on_the_way);
    for (size_t i = 0; ok && step == CMG_WALK_ON && !state->stopped && i < group->members.count;
         i++) {
        cmg_member *member = &group->members.items[i];
        if (member->object.kind == CMG_OBJECT_UNSEEN)
            member->object = cmg_store_find(group->place, member->name);
        if (member->object.kind == CMG_OBJECT_GROUP)
            ok = walk_member(state, group, member, error);
    }
    cmg_members_free(&group->members);
    return ok;
}

static bool walk_store(walk state, cmg_store *store, cmg_error *error) {
    cmg_group root = {.place = {store, "/"}};
    root.object = cmg_store_find(root.place, ".");
    return walk_group(&state, &root, error);
}

bool cmg_walk(cmg_store *store, const char *only, cmg_visitor *visit, void *context,
              cmg_error *error) {
    return walk_store((walk){only, visit, context, .is_hasty = false}, store, error);
}

bool cmg_walk_hastily(cmg_store *store, const char *only, cmg_visitor *visit, void *context,
                      cmg_error *error) {
    return walk_store((walk){only, visit, context, .is_hasty = true}, store, error);
}

cmg_object cmg_group_find(const cmg_group *group, const char *name) {
    if (group->on_the_way)
        return cmg_store_find(group->place, name);
    size_t length = strcspn(name, "/");
    for (size_t i = 0; i < group->members.count; i++) {
        const cmg_member *member = &group->members.items[i];
        if (strncmp(member->name, name, length) == 0 && !member->name[length])
            return name[length] || member->object.kind == CMG_OBJECT_UNSEEN
                       ? cmg_store_find(group->place, name)
                       : member->object;
    }
    return (cmg_object){CMG_OBJECT_ABSENT, 0, 0};
}
