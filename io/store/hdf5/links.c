#include "io/store/hdf5/links.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/hash.h"

static bool look_up(hid_t location, const char *path, cmg_object *object) {
#if H5_VERSION_GE(1, 12, 0)
    H5O_info2_t info;
    if (H5Oget_info_by_name3(location, path, &info, H5O_INFO_BASIC, H5P_DEFAULT) < 0)
        return false;
    object->address = cmg_checksum(&info.token, sizeof info.token);
#else
    H5O_info_t info;
    if (H5Oget_info_by_name2(location, path, &info, H5O_INFO_BASIC, H5P_DEFAULT) < 0)
        return false;
    object->address = info.addr;
#endif
    object->file = info.fileno;
    object->kind = CMG_OBJECT_OTHER;
    if (info.type == H5O_TYPE_GROUP)
        object->kind = CMG_OBJECT_GROUP;
    if (info.type == H5O_TYPE_DATASET)
        object->kind = CMG_OBJECT_DATASET;
    return true;
}

/* Makes `start` one part longer: a, a/b, a/b/c. False once it is the whole path. */
static bool extend(cmg_path_text *start, const char *path) {
    size_t length = strlen(start->text);
    if (!path[length] || strlen(path) >= sizeof start->text)
        return false;
    length += strspn(path + length, "/");
    length += strcspn(path + length, "/");
    memcpy(start->text, path, length);
    start->text[length] = '\0';
    return true;
}

static bool find_broken_part(hid_t location, const char *path, cmg_path_text *part) {
    cmg_object object;
    part->text[0] = '\0';
    while (extend(part, path))
        if (!look_up(location, part->text, &object))
            return H5Lexists(location, part->text, H5P_DEFAULT) > 0;
    return false;
}

cmg_object cmg_h5_find_link(hid_t location, const char *path) {
    cmg_object object = {CMG_OBJECT_ABSENT, 0, 0};
    cmg_path_text part;
    if (!look_up(location, path, &object) && find_broken_part(location, path, &part))
        object.kind = CMG_OBJECT_BROKEN;
    return object;
}

cmg_object cmg_h5_find(hid_t location, const char *path) {
    if (!strpbrk(path, "/.") && H5Lexists(location, path, H5P_DEFAULT) == 0)
        return (cmg_object){CMG_OBJECT_ABSENT, 0, 0};
    return cmg_h5_find_link(location, path);
}

bool cmg_h5_is_linked(hid_t location, const char *path) {
    cmg_path_text part;
    part.text[0] = '\0';
    H5L_info_t link;
    while (extend(&part, path))
        if (H5Lget_info(location, part.text, &link, H5P_DEFAULT) >= 0 && link.type != H5L_TYPE_HARD)
            return true;
    return false;
}

/* False if the path has no soft link left. */
static bool follow_soft_link(hid_t file, cmg_path_text *path) {
    cmg_path_text part = {""}, target = {""}, next;
    H5L_info_t link;
    while (extend(&part, path->text)) {
        if (H5Lget_info(file, part.text, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_SOFT ||
            H5Lget_val(file, part.text, target.text, sizeof target.text - 1, H5P_DEFAULT) < 0)
            continue;
        const char *slash = strrchr(part.text, '/');
        int kept = *target.text == '/' || !slash ? 0 : (int)(slash + 1 - part.text);
        int length = snprintf(next.text, sizeof next.text, "%.*s%s%s", kept, part.text, target.text,
                              path->text + strlen(part.text));
        if (length >= (int)sizeof next.text)
            return false;
        *path = next;
        return true;
    }
    return false;
}

cmg_path_text cmg_h5_resolve_soft_links(hid_t file, const char *path) {
    enum { MAX_LINKS = 16 }; /* as in HDF5 */
    cmg_path_text resolved;
    snprintf(resolved.text, sizeof resolved.text, "%s", path);
    for (int i = 0; i < MAX_LINKS && follow_soft_link(file, &resolved); i++)
        continue;
    return resolved;
}

cmg_path_text cmg_h5_file_of(hid_t object) {
    cmg_path_text name;
    if (H5Fget_name(object, name.text, sizeof name.text) <= 0)
        name.text[0] = '\0';
    return name;
}

cmg_path_text cmg_h5_path_of(hid_t object) {
    cmg_path_text name;
    if (H5Iget_name(object, name.text, sizeof name.text) <= 0)
        name.text[0] = '\0';
    return name;
}

static bool add_prefixes(cmg_strings *directories, const char *list, const char *own,
                         cmg_error *error) {
    static const char origin[] = "${ORIGIN}";
    while (list && *list) {
        bool from_own = strncmp(list, origin, strlen(origin)) == 0;
        list += from_own ? strlen(origin) : 0;
        size_t length = strcspn(list, ":");
        if (!cmg_strings_add(directories, error, "%s%.*s", from_own ? own : "", (int)length, list))
            return false;
        list += length + (list[length] == ':');
    }
    return true;
}

/* In the order of HDF5's own search. `own` is the directory of `file`. */
static bool list_directories(const char *file, const char *own, const char *variable,
                             cmg_strings *directories, cmg_error *error) {
    char *real = realpath(file, NULL);
    char *real_directory = cmg_path_directory(real ? real : file, error);
    bool ok = real_directory && add_prefixes(directories, getenv(variable), own, error) &&
              cmg_strings_copy(directories, own, error) &&
              cmg_strings_add(directories, error, ".") &&
              cmg_strings_copy(directories, real_directory, error);
    free(real_directory);
    free(real);
    return ok;
}

char *cmg_h5_linked_file(hid_t object, const char *name, const char *variable, cmg_error *error) {
    if (*name == '/' && cmg_path_exists(name))
        return cmg_format(error, "%s", name);
    const char *tail = *name == '/' ? strrchr(name, '/') + 1 : name;
    cmg_path_text file = cmg_h5_file_of(object);
    cmg_strings directories = {0};
    char *own = cmg_path_directory(file.text, error);
    bool ok = own && list_directories(file.text, own, variable, &directories, error);
    char *found = NULL;
    for (size_t i = 0; ok && !found && i < directories.count; i++) {
        char *path = cmg_path_join(directories.items[i], tail, error);
        ok = path != NULL;
        if (ok && cmg_path_exists(path))
            found = path;
        else
            free(path);
    }
    if (ok && !found)
        found = cmg_path_join(own, name, error);
    cmg_strings_free(&directories);
    free(own);
    return found;
}

static void explain_external(hid_t location, const char *value, size_t size, cmg_error *error) {
    const char *name = "", *target = "";
    H5Lunpack_elink_val(value, size, NULL, &name, &target);
    char *path = cmg_h5_linked_file(location, name, "HDF5_EXT_PREFIX", error);
    hid_t file = path ? cmg_h5_open(path, error) : H5I_INVALID_HID;
    if (file >= 0)
        cmg_fail(error, "%s has no readable %s; mend or remove the link", path, target);
    cmg_h5_close(file);
    free(path);
}

static void explain_link(hid_t location, const char *path, cmg_error *error) {
    cmg_object object;
    look_up(location, path, &object);
    cmg_h5_cause cause = cmg_h5_last_cause();
    H5L_info_t link;
    char value[2 * PATH_MAX] = "";
    if (H5Lget_info(location, path, &link, H5P_DEFAULT) < 0 || link.type == H5L_TYPE_HARD ||
        H5Lget_val(location, path, value, sizeof value - 1, H5P_DEFAULT) < 0)
        cmg_fail(error,
                 "it is damaged or from a newer HDF5 (%s); copy the file again, or build against "
                 "the HDF5 that wrote it",
                 cause.text);
    else if (strstr(cause.text, "too many links"))
        cmg_fail(error, "it is a link in a cycle of links; mend or remove it");
    else if (link.type == H5L_TYPE_EXTERNAL)
        explain_external(location, value, link.u.val_size, error);
    else
        cmg_fail(error, "it is a link to %s, which leads nowhere; mend or remove it", value);
}

bool cmg_h5_fail_link(hid_t location, const char *path, cmg_error *error) {
    cmg_path_text part, group = cmg_h5_path_of(location);
    const char *broken = find_broken_part(location, path, &part) ? part.text : path;
    explain_link(location, broken, error);
    return cmg_fail_at(error, "%s: %s/%s cannot be reached", cmg_h5_file_of(location).text,
                       strcmp(group.text, "/") == 0 ? "" : group.text, broken);
}
