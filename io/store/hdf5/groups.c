#include "io/store/hdf5/groups.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KEPT_MEMBERS = 64 };

static void forget(cmg_h5_group *group) {
    cmg_h5_close(group->id);
    cmg_members_free(&group->members);
    free(group->path);
    *group = (cmg_h5_group){0};
}

void cmg_h5_groups_close(cmg_h5_groups *groups) {
    for (int i = 0; i < CMG_H5_KEPT_GROUPS; i++)
        forget(&groups->kept[i]);
}

static cmg_h5_group *find_kept(cmg_h5_groups *groups, const char *path, size_t length) {
    for (int i = 0; i < CMG_H5_KEPT_GROUPS; i++) {
        cmg_h5_group *group = &groups->kept[i];
        if (group->path && group->length == length && memcmp(group->path, path, length) == 0) {
            group->used_at = ++groups->clock;
            return group;
        }
    }
    return NULL;
}

/* NULL if it cannot be opened. */
static cmg_h5_group *open_group(cmg_h5_groups *groups, const char *path) {
    cmg_h5_group *group = find_kept(groups, path, strlen(path));
    if (group)
        return group;
    const char *last = cmg_last_part(path);
    cmg_h5_group *parent =
        *last && last > path ? find_kept(groups, path, (size_t)(last - 1 - path)) : NULL;
    hid_t id = H5Gopen2(parent ? parent->id : groups->file, parent ? last : path, H5P_DEFAULT);
    char *own = id >= 0 ? strdup(path) : NULL;
    if (!own) {
        cmg_h5_close(id);
        return NULL;
    }
    group = groups->kept;
    for (int i = 1; i < CMG_H5_KEPT_GROUPS; i++)
        group = groups->kept[i].used_at < group->used_at ? &groups->kept[i] : group;
    forget(group);
    *group =
        (cmg_h5_group){.path = own, .length = strlen(own), .id = id, .used_at = ++groups->clock};
    return group;
}

hid_t cmg_h5_enter(cmg_h5_groups *groups, const char *path) {
    if (!path[1])
        return groups->file;
    const cmg_h5_group *group = open_group(groups, path);
    return group ? group->id : H5I_INVALID_HID;
}

typedef struct {
    cmg_members *members;
    size_t most;
    bool failed;
    cmg_error *error;
} listing;

static herr_t add_member(hid_t id, const char *name, const H5L_info_t *link, void *context) {
    listing *list = context;
    cmg_member member = {(char *)name, {CMG_OBJECT_UNSEEN, 0, 0}, link->type != H5L_TYPE_HARD};
    if (!list->members->is_hasty || list->members->count < MOST_KEPT_MEMBERS)
        member.object = cmg_h5_find_link(id, name);
    list->failed = !cmg_members_add(list->members, &member, strlen(name), list->error);
    return list->failed || list->members->count >= list->most;
}

static bool iterate(hid_t id, listing *list) {
    return H5Literate(id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_member, list) >= 0;
}

static bool copy_members(const cmg_members *from, size_t most, cmg_members *to, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < from->count && i < most; i++)
        ok = cmg_members_add(to, &from->items[i], strlen(from->items[i].name), error);
    return ok;
}

bool cmg_h5_list(cmg_h5_groups *groups, cmg_place place, size_t most, cmg_members *members,
                 cmg_error *error) {
    cmg_h5_group *group = open_group(groups, place.path);
    if (group && group->listing == CMG_H5_LISTED)
        return copy_members(&group->members, most, members, error);
    listing list = {members, most, false, error};
    if (!group || !iterate(group->id, &list))
        return cmg_fail(error, "%s: group %s cannot be read (%s); copy or record the file again",
                        place.store->path, place.path, cmg_h5_last_cause().text);
    if (list.failed || members->count >= most || members->count > MOST_KEPT_MEMBERS)
        return !list.failed;
    cmg_members_free(&group->members);
    bool ok = copy_members(members, most, &group->members, error);
    group->listing = ok ? CMG_H5_LISTED : CMG_H5_UNLISTABLE;
    return ok;
}

/* Whoever listed a group will most likely list those within it too, and reports their faults. */
static cmg_h5_group *list_within(cmg_h5_groups *groups, const cmg_h5_group *parent,
                                 const char *name) {
    cmg_path_text path;
    size_t start = parent->path[1] ? parent->length : 0, size = strlen(name) + 1;
    if (start + 1 + size > sizeof path.text)
        return NULL;
    memcpy(path.text, parent->path, start);
    path.text[start] = '/';
    memcpy(path.text + start + 1, name, size);
    cmg_h5_group *group = open_group(groups, path.text);
    if (group && group->listing == CMG_H5_UNLISTED) {
        cmg_error ignored;
        listing list = {&group->members, MOST_KEPT_MEMBERS + 1, false, &ignored};
        bool is_whole =
            iterate(group->id, &list) && !list.failed && group->members.count <= MOST_KEPT_MEMBERS;
        group->listing = is_whole ? CMG_H5_LISTED : CMG_H5_UNLISTABLE;
    }
    return group;
}

static const cmg_member *find_member(const cmg_members *members, const char *name, size_t length) {
    for (size_t i = 0; i < members->count; i++)
        if (strncmp(members->items[i].name, name, length) == 0 && !members->items[i].name[length])
            return &members->items[i];
    return NULL;
}

cmg_h5_recalled cmg_h5_recall(cmg_h5_groups *groups, const char *path, const char *name) {
    const cmg_h5_group *group = find_kept(groups, path, strlen(path));
    cmg_h5_recalled found = {.group = group ? group->id : cmg_h5_enter(groups, path), .rest = name};
    while (group && group->listing == CMG_H5_LISTED) {
        size_t length = strcspn(found.rest, "/");
        if (length == 0 || (length == 1 && *found.rest == '.'))
            break;
        const cmg_member *member = find_member(&group->members, found.rest, length);
        if (!member || (!member->linked && !found.rest[length])) {
            found.is_known = true;
            found.object = member ? member->object : (cmg_object){CMG_OBJECT_ABSENT, 0, 0};
            break;
        }
        if (member->linked || member->object.kind != CMG_OBJECT_GROUP)
            break;
        /* After a slash, HDF5 would start again at the root. */
        const char *next = found.rest + length + 1;
        group = *next && *next != '/' ? list_within(groups, group, member->name) : NULL;
        if (group)
            found = (cmg_h5_recalled){.group = group->id, .rest = next};
    }
    return found;
}
