#include "io/store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/store/natural.h"

bool cmg_store_load(cmg_store *store, cmg_error *error) {
    return store->state || store->kind->load(store, error);
}

/* Closing what was only read loses nothing, so it cannot fail the run. */
void cmg_store_close(cmg_store *store) {
    if (!store)
        return;
    if (store->state)
        store->kind->unload(store);
    if (store->descriptor >= 0)
        (void)close(store->descriptor);
    cmg_strings_free(&store->files);
    free(store->path);
    free(store);
}

cmg_object cmg_store_find(cmg_place group, const char *name) {
    return group.store->kind->find(group, name);
}

bool cmg_store_is_linked(cmg_place group, const char *name) {
    return group.store->kind->is_linked && group.store->kind->is_linked(group, name);
}

bool cmg_fail_link(cmg_place group, const char *name, cmg_error *error) {
    group.store->kind->explain_link(group, name, error);
    return false;
}

static int compare_members(const void *a, const void *b) {
    return cmg_natural_compare(((const cmg_member *)a)->name, ((const cmg_member *)b)->name);
}

bool cmg_store_list(cmg_place group, size_t most, cmg_members *members, cmg_error *error) {
    if (!group.store->kind->list(group, most, members, error))
        return false;
    if (members->count > 1)
        qsort(members->items, members->count, sizeof(cmg_member), compare_members);
    return true;
}

bool cmg_members_add(cmg_members *members, const cmg_member *member, size_t name_length,
                     cmg_error *error) {
    if (!cmg_reserve(&members->items, &members->capacity, members->count + 1, sizeof *member,
                     error))
        return false;
    char *name = strndup(member->name, name_length);
    if (!name)
        return cmg_fail_memory(error);
    members->items[members->count++] = (cmg_member){name, member->object, member->linked};
    return true;
}

void cmg_members_free(cmg_members *members) {
    for (size_t i = 0; i < members->count; i++)
        free(members->items[i].name);
    free(members->items);
    *members = (cmg_members){0};
}

bool cmg_store_has_attribute(cmg_place group, const char *name) {
    return group.store->kind->has_attribute && group.store->kind->has_attribute(group, name);
}

bool cmg_store_has(cmg_place group, const char *name) {
    return cmg_store_has_attribute(group, name) ||
           cmg_store_find(group, name).kind == CMG_OBJECT_DATASET;
}

bool cmg_store_numbers(cmg_place group, const char *name, double *values, int count) {
    return cmg_store_has_attribute(group, name) &&
           group.store->kind->numbers(group, name, values, count);
}

bool cmg_store_text(cmg_place group, const char *name, const char *what, char **text,
                    cmg_error *error) {
    *text = NULL;
    return group.store->kind->text(group, name, what, text, error);
}

bool cmg_store_texts(cmg_place group, const char *name, cmg_strings *texts, cmg_error *error) {
    return group.store->kind->texts(group, name, texts, error);
}

cmg_holder cmg_store_holder(cmg_place group, const char *name) {
    cmg_holder holder;
    snprintf(holder.file.text, sizeof holder.file.text, "%s", group.store->path);
    snprintf(holder.path.text, sizeof holder.path.text, "%s/%s", group.path[1] ? group.path : "",
             name);
    if (group.store->kind->find_holder)
        group.store->kind->find_holder(group, name, &holder);
    return holder;
}

char *cmg_member_path(const char *path, const char *name, cmg_error *error) {
    const char *start = path[1] ? path : "";
    char *whole = cmg_allocate(strlen(start) + strlen(name) + sizeof "/", 1, error);
    if (whole)
        stpcpy(stpcpy(stpcpy(whole, start), "/"), name);
    return whole;
}

const char *cmg_last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
