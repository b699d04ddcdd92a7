#include "io/store/npz/npz_store.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/hash.h"
#include "io/scene/assembly/source.h"
#include "io/store/npz/folder.h"
#include "io/store/npz/npz_array.h"

static const char MODEL[] = "/model_file";

static bool is_folder(const cmg_store *store) {
    return store->descriptor < 0;
}

static bool add_paths(cmg_npz_files *files, zip_t *archive, cmg_error *error) {
    zip_int64_t count = zip_get_num_entries(archive, 0);
    for (zip_int64_t i = 0; i < count; i++) {
        const char *name = zip_get_name(archive, (zip_uint64_t)i, 0);
        /* A name with an empty part, or a part ".", is no path. */
        if (name && fnmatch("[!/]*.npy", name, 0) == 0 && !strstr(name, "//") &&
            !strstr(name, "/.npy") && !strstr(name, "./") &&
            !cmg_strings_add(&files->paths, error, "/%.*s", (int)strlen(name) - 4, name))
            return false;
    }
    return true;
}

static bool fail_no_arrays(const cmg_store *store, cmg_error *error) {
    return cmg_fail(
        error,
        "%s is a zip archive with no NumPy array in it; unpack it, and if it is zarr or "
        "PyTorch's, save the poses or joint positions as arrays in HDF5 or npz",
        store->path);
}

static bool load(cmg_store *store, cmg_error *error) {
    cmg_npz_files *files = cmg_npz_files_new(&store->files, is_folder(store), error);
    zip_t *archive = files ? cmg_npz_archive(files, 0, error) : NULL;
    store->state = files;
    if (!archive || !add_paths(files, archive, error))
        return false;
    if (is_folder(store) && !cmg_strings_copy(&files->paths, MODEL, error))
        return false;
    if (files->paths.count == 0)
        return zip_get_num_entries(archive, 0) == 0 || fail_no_arrays(store, error);
    qsort((void *)files->paths.items, files->paths.count, sizeof(char *), cmg_compare_names);
    return true;
}

static void unload(cmg_store *store) {
    cmg_npz_files_free(store->state);
}

/* The index of the first path that does not sort before `start`. */
static size_t first_from(const cmg_strings *paths, const char *start) {
    size_t low = 0, high = paths->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(paths->items[middle], start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static cmg_path_text path_of(cmg_place group, const char *name, const char *ending) {
    cmg_path_text path;
    bool is_own = strcmp(name, ".") == 0;
    snprintf(path.text, sizeof path.text, "%s%s%s%s", group.path[1] ? group.path : "",
             is_own ? "" : "/", is_own ? "" : name, ending);
    return path;
}

static cmg_object find(cmg_place group, const char *name) {
    const cmg_strings *paths = &((const cmg_npz_files *)group.store->state)->paths;
    cmg_path_text path = path_of(group, name, ""), within = path_of(group, name, "/");
    cmg_object object = {CMG_OBJECT_ABSENT, 0, cmg_checksum(path.text, strlen(path.text))};
    size_t at = first_from(paths, within.text);
    if (at < paths->count && strncmp(paths->items[at], within.text, strlen(within.text)) == 0)
        object.kind = CMG_OBJECT_GROUP;
    at = first_from(paths, path.text);
    if (at < paths->count && strcmp(paths->items[at], path.text) == 0)
        object.kind = CMG_OBJECT_DATASET;
    return object;
}

static bool list(cmg_place group, size_t most, cmg_members *members, cmg_error *error) {
    const cmg_strings *paths = &((const cmg_npz_files *)group.store->state)->paths;
    cmg_path_text within = path_of(group, ".", "/");
    size_t start = strlen(within.text), first = first_from(paths, within.text);
    for (size_t at = first; at < paths->count && members->count < most; at++) {
        char *path = paths->items[at];
        if (strncmp(path, within.text, start) != 0)
            break;
        size_t length = strcspn(path + start, "/");
        if (at > first && strncmp(paths->items[at - 1], path, start + length + 1) == 0)
            continue;
        cmg_member member = {path + start,
                             {path[start + length] ? CMG_OBJECT_GROUP : CMG_OBJECT_DATASET, 0,
                              cmg_checksum(path, start + length)},
                             false};
        if (!cmg_members_add(members, &member, length, error))
            return false;
    }
    return true;
}

/* An array of single bytes is one text, if `joins`. */
static bool add_texts(cmg_place group, const char *name, const char *what, bool joins,
                      cmg_strings *texts, cmg_error *error) {
    zip_t *archive = cmg_npz_archive(group.store->state, 0, error);
    cmg_npz_member member;
    if (!archive || !cmg_npz_describe(archive, path_of(group, name, "").text, &member, error))
        return archive && cmg_fail(error, "%s %s", what, error->message);
    cmg_npy npy = member.npy;
    int64_t size = npy.count * npy.item_size;
    if (joins && npy.item_size == 1 && strchr("SVui", npy.kind))
        npy = (cmg_npy){.kind = 'S', .item_size = size, .count = 1};
    if (npy.kind == 'r' || (npy.count > 0 && !strchr("SUV", npy.kind)) || (joins && npy.count != 1))
        return cmg_fail(
            error, "%s is not %s; store it as %s", what, joins ? "one text" : "a list of names",
            npy.kind == 'O' ? "str, since pickled objects are never read" : "str or bytes");
    if (size > (int64_t)CMG_MAX_SCENE_BYTES * (npy.kind == 'U' ? 4 : 1) || npy.count > size + 1)
        return cmg_fail(error, "%s is past the limit for a text, which is %s", what,
                        cmg_size_text(CMG_MAX_SCENE_BYTES).text);
    char *values = cmg_allocate((size_t)size + 1, 1, error);
    bool ok = values && (cmg_npz_read(archive, &member, 0, size, values, error) ||
                         cmg_fail(error, "%s %s", what, error->message));
    for (int64_t i = 0; ok && i < npy.count; i++) {
        char *text = cmg_npy_text(&npy, values, i, what, error);
        ok = text && cmg_strings_copy(texts, text, error);
        free(text);
    }
    free(values);
    return ok;
}

static bool read_text(cmg_place group, const char *name, const char *what, char **text,
                      cmg_error *error) {
    if (find(group, name).kind != CMG_OBJECT_DATASET)
        return true;
    cmg_strings texts = {0};
    if (is_folder(group.store) && strcmp(path_of(group, name, "").text, MODEL) == 0)
        *text = cmg_read_folder_model(group.store->files.items[0], error);
    else if (add_texts(group, name, what, true, &texts, error))
        *text = cmg_format(error, "%s", texts.items[0]);
    cmg_strings_free(&texts);
    return *text != NULL;
}

static bool read_texts(cmg_place group, const char *name, cmg_strings *texts, cmg_error *error) {
    char *what = cmg_format(error, "%s: %s", group.store->path, name);
    bool ok = what && add_texts(group, name, what, false, texts, error);
    free(what);
    return ok;
}

const cmg_store_kind CMG_NPZ_STORE = {.arrays = &CMG_NPZ_ARRAYS,
                                      .load = load,
                                      .unload = unload,
                                      .find = find,
                                      .list = list,
                                      .text = read_text,
                                      .texts = read_texts};
