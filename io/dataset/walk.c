#include "io/dataset/walk.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/natural.h"

typedef struct {
    hid_t file;
    cmg_visitor *visit;
    void *context;
    cmg_walk_step first_step; /* what each visit starts with */
    bool stopped;
} walk;

typedef struct {
    cmg_group *group;
    size_t capacity;
    cmg_error *error;
} member_list;

static bool is_written_back(hid_t group, const char *name) {
    return strcmp(name, "cmg") == 0 &&
           (cmg_h5_exists(group, "cmg/band") || cmg_h5_exists(group, "cmg/template"));
}

/* Positive, which ends the listing, when memory runs out. */
static herr_t add_member(hid_t id, const char *name, const H5L_info_t *link, void *context) {
    member_list *list = context;
    cmg_group *group = list->group;
    if (is_written_back(id, name))
        return 0;
    if (!cmg_reserve(&group->members, &list->capacity, group->member_count + 1, sizeof(cmg_member),
                     list->error))
        return 1;
    char *copy = cmg_format(list->error, "%s", name);
    if (!copy)
        return 1;
    group->members[group->member_count++] =
        (cmg_member){copy, cmg_find_object(id, name), link->type != H5L_TYPE_HARD};
    return 0;
}

static int compare_members(const void *a, const void *b) {
    return cmg_natural_compare(((const cmg_member *)a)->name, ((const cmg_member *)b)->name);
}

static bool list_members(const walk *state, cmg_group *group, cmg_error *error) {
    member_list list = {.group = group, .error = error};
    herr_t status = -1;
    if (group->id >= 0)
        status = H5Literate(group->id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_member, &list);
    if (status < 0) {
        cmg_h5_cause cause = cmg_h5_last_cause();
        return cmg_fail(error, "%s: group %s cannot be read (%s); copy or record the file again",
                        cmg_object_file(state->file).text, group->path, cause.text);
    }
    if (group->member_count > 1)
        qsort(group->members, group->member_count, sizeof(cmg_member), compare_members);
    return status == 0;
}

static bool check_way(const walk *state, const cmg_group *group, cmg_error *error) {
    for (const cmg_group *above = group->parent; above; above = above->parent)
        if (above->object.file == group->object.file &&
            above->object.address == group->object.address)
            return cmg_fail(error, "%s: the link %s leads back to %s, in a cycle; remove the link",
                            cmg_object_file(state->file).text, group->path, above->path);
    return group->depth <= CMG_MAX_GROUP_DEPTH ||
           cmg_fail(error, "%s: groups nest more than %d deep, which is the limit; flatten %s",
                    cmg_object_file(state->file).text, CMG_MAX_GROUP_DEPTH, group->path);
}

static bool walk_group(walk *state, cmg_group *group, cmg_error *error);

static bool walk_member(walk *state, const cmg_group *parent, const cmg_member *member,
                        cmg_error *error) {
    char *path = cmg_member_path(parent->path, member->name, error);
    if (!path)
        return false;
    cmg_group group = {.id = H5Gopen2(parent->id, member->name, H5P_DEFAULT),
                       .path = path,
                       .parent = parent,
                       .object = member->object,
                       .depth = parent->depth + 1,
                       .linked = parent->linked || member->linked};
    /* Another file gets a new number each time that it is opened. */
    if (member->linked && group.id >= 0)
        group.object = cmg_find_object(group.id, ".");
    bool ok = walk_group(state, &group, error);
    cmg_h5_close(group.id);
    free(path);
    return ok;
}

static bool walk_group(walk *state, cmg_group *group, cmg_error *error) {
    cmg_walk_step step = state->first_step;
    bool ok = check_way(state, group, error) && list_members(state, group, error) &&
              state->visit(state->context, group, &step, error);
    state->stopped = step == CMG_WALK_STOP;
    for (size_t i = 0; i < group->member_count; i++) {
        cmg_member *member = &group->members[i];
        if (ok && step == CMG_WALK_ON && !state->stopped && member->object.kind == CMG_OBJECT_GROUP)
            ok = walk_member(state, group, member, error);
    }
    for (size_t i = 0; i < group->member_count; i++)
        free(group->members[i].name);
    free(group->members);
    return ok;
}

static bool walk_from(walk *state, const char *path, cmg_error *error) {
    cmg_group top = {.path = path, .object = cmg_find_object(state->file, path)};
    if (top.object.kind != CMG_OBJECT_GROUP && strcmp(path, "/") != 0)
        return true;
    top.id = H5Gopen2(state->file, path, H5P_DEFAULT);
    bool ok = walk_group(state, &top, error);
    cmg_h5_close(top.id);
    return ok;
}

bool cmg_walk(hid_t file, cmg_visitor *visit, void *context, cmg_error *error) {
    walk state = {.file = file, .visit = visit, .context = context, .first_step = CMG_WALK_ON};
    return walk_from(&state, "/", error);
}

bool cmg_visit_group(hid_t file, const char *path, cmg_visitor *visit, void *context,
                     cmg_error *error) {
    walk state = {.file = file, .visit = visit, .context = context, .first_step = CMG_WALK_STOP};
    return walk_from(&state, path, error);
}

cmg_object cmg_group_find(const cmg_group *group, const char *path) {
    size_t length = strcspn(path, "/");
    for (size_t i = 0; i < group->member_count; i++) {
        const cmg_member *member = &group->members[i];
        if (strncmp(member->name, path, length) == 0 && !member->name[length])
            return path[length] ? cmg_find_object(group->id, path) : member->object;
    }
    return (cmg_object){CMG_OBJECT_ABSENT, 0, 0};
}

char *cmg_member_path(const char *path, const char *name, cmg_error *error) {
    return cmg_format(error, "%s/%s", strcmp(path, "/") == 0 ? "" : path, name);
}
