#include "io/dataset/shards.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/natural.h"
#include "io/dataset/path_list.h"
#include "io/dataset/seen.h"
#include "io/files.h"
#include "io/text_file.h"

typedef struct {
    cmg_strings *paths;
    cmg_seen real_paths;
} listing;

static bool fail_path(const char *path, cmg_error *error) {
    return cmg_fail(error, "%s: %s; check the path and its permissions", path, strerror(errno));
}

char *cmg_real_path(const char *path, cmg_error *error) {
    char *real = realpath(path, NULL);
    if (!real)
        fail_path(path, error);
    return real;
}

bool cmg_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_file(listing *list, const char *path, cmg_error *error) {
    char *real = cmg_real_path(path, error);
    if (!real)
        return false;
    cmg_digest key = cmg_text_digest(real);
    free(real);
    int64_t earlier = cmg_seen_find(&list->real_paths, key);
    if (earlier >= 0) {
        const char *first = list->paths->items[earlier];
        bool renamed = strcmp(first, path) != 0;
        return cmg_fail(error, "%s is given twice%s%s, which would double its rows; give it once",
                        path, renamed ? ", first as " : "", renamed ? first : "");
    }
    return cmg_seen_add(&list->real_paths, key, (int64_t)list->paths->count, error) &&
           cmg_strings_add(list->paths, error, "%s", path);
}

/* Hidden files are left out, as by a shell: macOS puts a ._a.h5 beside each a.h5 that it copies. */
static int has_shard_name(const struct dirent *entry) {
    return fnmatch("*.h5", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0 ||
           fnmatch("*.hdf5", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return cmg_natural_compare((*a)->d_name, (*b)->d_name);
}

static bool add_directory(listing *list, const char *directory, cmg_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, has_shard_name, compare_entries);
    if (count < 0)
        return fail_path(directory, error);
    size_t before = list->paths->count;
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char *path = ok ? cmg_path_join(directory, entries[i]->d_name, error) : NULL;
        ok = path && (cmg_is_directory(path) || add_file(list, path, error));
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    if (ok && list->paths->count == before)
        return cmg_fail(error,
                        "%s holds no *.h5 or *.hdf5 file of its own; name the files, or the "
                        "directories that hold them",
                        directory);
    return ok;
}

static bool add_path(listing *list, const char *path, cmg_error *error) {
    return cmg_is_directory(path) ? add_directory(list, path, error) : add_file(list, path, error);
}

/* A list from Windows has backslashes. A file that really has one in its name comes first. */
static char *find_listed(const char *directory, char *line, cmg_error *error) {
    char *path = cmg_path_join(directory, line, error);
    if (!path || cmg_path_exists(path) || !strchr(line, '\\'))
        return path;
    free(path);
    for (char *slash = strchr(line, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    return cmg_path_join(directory, line, error);
}

static bool add_line(listing *list, const char *directory, char *line, cmg_error *error) {
    char *path = find_listed(directory, line, error);
    bool ok = path != NULL;
    if (ok && !cmg_path_exists(path))
        ok = cmg_fail(error,
                      "%s: %s; give one path on each line, absolute or from the list's directory, "
                      "and start other lines with #",
                      path, strerror(errno));
    ok = ok && add_path(list, path, error);
    free(path);
    return ok;
}

/* A list that comes through a pipe has no directory of its own. */
static char *list_directory(const char *path, cmg_error *error) {
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return cmg_path_directory(is_file && strcmp(path, "/dev/stdin") != 0 ? path : "", error);
}

static bool add_list(listing *list, const char *path, cmg_error *error) {
    size_t before = list->paths->count;
    cmg_strings lines = {0};
    char *text = cmg_read_text_file(path, CMG_MAX_LIST_BYTES, error);
    char *directory = text ? list_directory(path, error) : NULL;
    bool ok = directory && cmg_parse_path_list(text, path, &lines, error);
    for (size_t i = 0; ok && i < lines.count; i++)
        if (*lines.items[i] && !add_line(list, directory, lines.items[i], error))
            ok = cmg_fail_at(error, "%s, line %zu", path, i + 1);
    cmg_strings_free(&lines);
    free(directory);
    free(text);
    if (ok && list->paths->count == before)
        return cmg_fail(error, "%s lists no file; give one path on each line", path);
    return ok;
}

bool cmg_list_shards(const char *const *inputs, int input_count, cmg_strings *paths,
                     cmg_strings *lists, cmg_error *error) {
    listing list = {.paths = paths};
    bool ok = input_count > 0 || cmg_fail(error, "no input; give a file, a directory or an @list");
    for (int i = 0; ok && i < input_count; i++) {
        if (inputs[i][0] == '@')
            ok = add_list(&list, inputs[i] + 1, error) &&
                 cmg_strings_add(lists, error, "%s", inputs[i] + 1);
        else
            ok = add_path(&list, inputs[i], error);
    }
    cmg_seen_free(&list.real_paths);
    return ok;
}

void cmg_limit_metadata_cache(hid_t file) {
    H5AC_cache_config_t config = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    if (H5Fget_mdc_config(file, &config) < 0)
        return;
    config.set_initial_size = true;
    config.initial_size = config.min_size = 256 << 10;
    config.incr_mode = H5C_incr__off;
    config.decr_mode = H5C_decr__off;
    H5Fset_mdc_config(file, &config);
}

bool cmg_shard_open(const char *path, hid_t *file, cmg_error *error) {
    *file = cmg_h5_open(path, error);
    if (*file < 0)
        return fnmatch("*.cmg.h5", path, 0) == 0;
    if (cmg_h5_is_label_file(*file)) {
        cmg_h5_close(*file);
        *file = H5I_INVALID_HID;
    } else {
        cmg_limit_metadata_cache(*file);
    }
    return true;
}

cmg_stamp cmg_stamp_of(const struct stat *status) {
    return (cmg_stamp){status->st_size,
                       (int64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec};
}

bool cmg_file_stamp(const char *path, cmg_stamp *stamp, cmg_error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_path(path, error);
    *stamp = cmg_stamp_of(&status);
    return true;
}

cmg_stamp cmg_first_stamp(hid_t file, cmg_stamp present) {
    if (!cmg_h5_exists(file, "cmg"))
        return present;
    hid_t group = H5Oopen(file, "cmg", H5P_DEFAULT);
    cmg_stamp first;
    int64_t rewritten;
    bool kept = cmg_h5_number_attribute(group, "rewritten_time", H5T_NATIVE_INT64, &rewritten) &&
                rewritten == present.time &&
                cmg_h5_number_attribute(group, "source_size", H5T_NATIVE_INT64, &first.size) &&
                cmg_h5_number_attribute(group, "source_time", H5T_NATIVE_INT64, &first.time);
    cmg_h5_close(group);
    return kept ? first : present;
}
