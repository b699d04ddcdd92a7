#include "io/scene/mjcf/paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/files.h"

const char *cmg_file_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

static bool is_absolute(const char *path) {
    return *path == '/' || *path == '\\' ||
           (isalpha((unsigned char)*path) && path[1] == ':' && (path[2] == '/' || path[2] == '\\'));
}

static char *join_stored(const char *folder, const char *name, cmg_error *error) {
    char *path = cmg_path_join(is_absolute(name) ? "" : folder, name, error);
    for (char *at = path; at && (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

/* Drops "." and folds "..", without the disk: the folders may exist only on the recorder's. */
static void simplify(char *path) {
    char *start = path + (*path == '/'), *end = start;
    int foldable = 0;
    for (const char *part = start; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + strspn(part + length, "/");
        bool up = length == 2 && strncmp(part, "..", 2) == 0;
        if (up && foldable > 0) {
            foldable--;
            while (end > start && *--end != '/')
                continue;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            foldable += !up;
            if (end > start)
                *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part = next;
    }
    *end = '\0';
}

static bool look_at(const char *directory, const char *name, cmg_found_file *found,
                    cmg_error *error) {
    if (found->path)
        return true;
    char *path = cmg_path_join(directory, name, error);
    if (!path)
        return false;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        found->path = path;
    else
        free(path);
    return true;
}

static bool look_by_tail(const cmg_mjcf *mjcf, cmg_found_file *found, cmg_error *error) {
    for (const char *tail = found->stored; *tail && !found->path; tail += strcspn(tail, "/")) {
        tail += *tail == '/';
        found->tail = strlen(tail);
        for (int i = 0; i < mjcf->mesh_dir_count; i++)
            if (!look_at(mjcf->mesh_dirs[i], tail, found, error))
                return false;
    }
    return true;
}

bool cmg_find_file(const cmg_mjcf *mjcf, const char *folder, const char *name, const char *nearby,
                   cmg_found_file *found, cmg_error *error) {
    *found = (cmg_found_file){.stored = join_stored(folder, name, error), .tail = SIZE_MAX};
    if (!found->stored || !look_at(mjcf->directory, found->stored, found, error))
        return false;
    simplify(found->stored);
    if (!look_at(mjcf->directory, found->stored, found, error))
        return false;
    if (strcmp(nearby, mjcf->directory) != 0) {
        char *own = join_stored("", name, error);
        bool ok = own && look_at(nearby, own, found, error);
        free(own);
        if (!ok)
            return false;
    }
    return look_by_tail(mjcf, found, error);
}

void cmg_found_file_free(cmg_found_file *found) {
    free(found->stored);
    free(found->path);
    *found = (cmg_found_file){0};
}
