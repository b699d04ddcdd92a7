#include "io/dataset/shards.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/path_list.h"
#include "io/digest_map.h"
#include "io/files.h"
#include "io/store/natural.h"
#include "io/store/npz/folder.h"
#include "io/store/open.h"
#include "io/text_file.h"

typedef struct {
    const cmg_input *input;
    cmg_strings *paths, *left_out;
    cmg_digest_map real_paths;
} listing;

/* `*earlier` gets how many shards were listed when the path first came, or -1 if it is new. */
static bool remember(listing *list, const char *path, int64_t *earlier, cmg_error *error) {
    char *real = cmg_real_path(path, error);
    if (!real)
        return false;
    cmg_digest key = cmg_text_digest(real);
    free(real);
    *earlier = cmg_digest_map_find(&list->real_paths, key);
    return cmg_digest_map_add(&list->real_paths, key, (int64_t)list->paths->count, error);
}

static bool add_shard(listing *list, const char *path, cmg_error *error) {
    int64_t earlier;
    if (!remember(list, path, &earlier, error))
        return false;
    if (earlier < 0)
        return cmg_strings_copy(list->paths, path, error);
    const char *first = list->paths->items[earlier];
    bool renamed = strcmp(first, path) != 0;
    return cmg_fail(error, "%s is given twice%s%s, which would double its rows; give it once", path,
                    renamed ? ", first as " : "", renamed ? first : "");
}

static bool has_shard_name(const char *name) {
    return fnmatch("*.h5", name, FNM_CASEFOLD) == 0 || fnmatch("*.hdf5", name, FNM_CASEFOLD) == 0 ||
           fnmatch("*.npz", name, FNM_CASEFOLD) == 0;
}

/* Hidden files are left out, as by a shell: macOS puts a ._a.h5 beside each a.h5 that it copies. */
static int is_wanted(const struct dirent *entry) {
    return entry->d_name[0] != '.' && (entry->d_type != DT_REG || has_shard_name(entry->d_name));
}

/* A directory's shard files and subdirectories, in natural order. */
static bool list_directory(const char *directory, cmg_strings *paths, cmg_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_wanted, cmg_compare_entries);
    bool ok = count >= 0 || cmg_fail_path(directory, error);
    for (int i = 0; i < count; i++) {
        char *path = ok ? cmg_path_join(directory, entries[i]->d_name, error) : NULL;
        ok = path && ((!has_shard_name(path) && !cmg_is_directory(path)) ||
                      cmg_strings_copy(paths, path, error));
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

static bool is_episode_folder(const char *directory) {
    cmg_strings files = {0};
    cmg_error unreadable;
    bool is_one = cmg_list_episode_folder(directory, &files, &unreadable) && files.count > 0;
    cmg_strings_free(&files);
    return is_one;
}

static bool is_label_name(const char *path) {
    return fnmatch("*.cmg.h5", path, 0) == 0;
}

/* A link back to a directory that was entered before is not followed. With `first_only`, the list
 * only has to show whether there is any shard. */
static bool add_tree(listing *list, const char *directory, bool first_only, cmg_error *error) {
    if (is_episode_folder(directory))
        return add_shard(list, directory, error);
    int64_t earlier;
    cmg_strings paths = {0};
    bool ok = remember(list, directory, &earlier, error) &&
              (earlier >= 0 || list_directory(directory, &paths, error));
    for (size_t i = 0; ok && i < paths.count && !(first_only && list->paths->count > 0); i++) {
        if (cmg_is_directory(paths.items[i]))
            ok = add_tree(list, paths.items[i], first_only, error);
        else if (!first_only || !is_label_name(paths.items[i]))
            ok = add_shard(list, paths.items[i], error);
    }
    cmg_strings_free(&paths);
    return ok;
}

static bool holds_shards(const char *directory) {
    cmg_strings found = {0};
    cmg_error unreadable;
    listing trial = {.paths = &found};
    add_tree(&trial, directory, true, &unreadable);
    bool holds = found.count > 0;
    cmg_digest_map_free(&trial.real_paths);
    cmg_strings_free(&found);
    return holds;
}

/* Label files do not count, so that a run's output does not change what the next run reads. */
static bool has_own_shard(const cmg_strings *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        cmg_store *store = NULL;
        cmg_error faulty;
        bool is_shard = !cmg_is_directory(paths->items[i]) &&
                        (!cmg_shard_open(paths->items[i], &store, &faulty) || store);
        cmg_store_close(store);
        if (is_shard)
            return true;
    }
    return false;
}

static bool add_directory(listing *list, const char *directory, cmg_error *error) {
    cmg_strings paths = {0};
    bool ok = list_directory(directory, &paths, error);
    bool descends = list->input->recursive || !has_own_shard(&paths);
    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *path = paths.items[i];
        if (!cmg_is_directory(path))
            ok = add_shard(list, path, error);
        else if (descends)
            ok = add_tree(list, path, false, error);
        else if (holds_shards(path))
            ok = cmg_strings_copy(list->left_out, path, error);
    }
    cmg_strings_free(&paths);
    return ok;
}

static bool add_path(listing *list, const char *path, cmg_error *error) {
    if (!cmg_is_directory(path) || is_episode_folder(path))
        return add_shard(list, path, error);
    size_t before = list->paths->count;
    int64_t earlier;
    if (!remember(list, path, &earlier, error))
        return false;
    if (earlier >= 0)
        return cmg_fail(error, "%s is given twice, which would double its rows; give it once",
                        path);
    return add_directory(list, path, error) &&
           (list->paths->count > before ||
            cmg_fail(
                error,
                "%s holds no *.h5, *.hdf5 or *.npz file at any depth; check the path. zarr and "
                "Parquet are not read, so save their poses or joint positions as arrays in "
                "HDF5 or npz",
                path));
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
static char *directory_of_list(const char *path, cmg_error *error) {
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return cmg_path_directory(is_file && strcmp(path, "/dev/stdin") != 0 ? path : "", error);
}

static bool add_list(listing *list, const char *path, cmg_error *error) {
    size_t before = list->paths->count;
    cmg_strings lines = {0};
    char *text = cmg_read_text_file(path, CMG_MAX_LIST_BYTES, error);
    char *directory = text ? directory_of_list(path, error) : NULL;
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

/* The shards within an episode's folder that are no part of that episode. */
static bool list_others(const char *shard, cmg_strings *others, cmg_error *error) {
    cmg_strings own = {0}, all = {0};
    bool ok = !cmg_is_directory(shard) ||
              (cmg_list_episode_folder(shard, &own, error) && list_directory(shard, &all, error));
    /* Both lists are in natural order, but for the model at the head of the first. */
    for (size_t i = 0, next = 1; ok && i < all.count; i++) {
        const char *path = all.items[i];
        if (next < own.count && strcmp(path, own.items[next]) == 0)
            next++;
        else if (cmg_is_directory(path) ? holds_shards(path) : !is_label_name(path))
            ok = cmg_strings_copy(others, path, error);
    }
    cmg_strings_free(&own);
    cmg_strings_free(&all);
    return ok;
}

/* Those that were named as inputs too are not left out. */
static bool write_notice(const listing *list, const cmg_strings *paths, const char *start,
                         const char *end, cmg_strings *notices, cmg_error *error) {
    enum { NAMED = 5 };
    cmg_bytes text = {0};
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        char *real = cmg_real_path(paths->items[i], error);
        ok = real &&
             (cmg_digest_map_find(&list->real_paths, cmg_text_digest(real)) >= 0 ||
              count++ >= NAMED ||
              cmg_bytes_print(&text, error, "%s%s", text.size ? ", " : start, paths->items[i]));
        free(real);
    }
    ok = ok && (count <= NAMED || cmg_bytes_print(&text, error, " and %zu more", count - NAMED)) &&
         (count == 0 || cmg_strings_add(notices, error, "%s%s", text.data, end));
    cmg_bytes_free(&text);
    return ok;
}

bool cmg_list_shards(const cmg_input *input, cmg_listing *found, cmg_error *error) {
    cmg_strings left_out = {0};
    listing list = {input, &found->paths, &left_out, {0}};
    bool ok =
        input->input_count > 0 || cmg_fail(error, "no input; give a file, a directory or an @list");
    for (int i = 0; ok && i < input->input_count; i++) {
        const char *path = input->inputs[i];
        if (*path == '@')
            ok = add_list(&list, path + 1, error) &&
                 cmg_strings_copy(&found->lists, path + 1, error);
        else
            ok = add_path(&list, path, error);
    }
    cmg_strings others = {0};
    for (size_t i = 0; ok && i < found->paths.count; i++)
        ok = list_others(found->paths.items[i], &others, error);
    ok = ok &&
         write_notice(&list, &left_out, "the shards in ", " are left out; --recursive takes them",
                      &found->notices, error) &&
         write_notice(&list, &others,
                      "a folder with a model and its states is one episode, which leaves out ",
                      "; name as inputs any that hold episodes", &found->notices, error);
    cmg_strings_free(&others);
    cmg_digest_map_free(&list.real_paths);
    cmg_strings_free(&left_out);
    return ok;
}

void cmg_listing_free(cmg_listing *found) {
    cmg_strings_free(&found->paths);
    cmg_strings_free(&found->lists);
    cmg_strings_free(&found->notices);
}

bool cmg_shard_open(const char *path, cmg_store **store, cmg_error *error) {
    *store = cmg_store_open(path, error);
    if (!*store)
        return is_label_name(path);
    if ((*store)->is_label_file) {
        cmg_store_close(*store);
        *store = NULL;
    }
    return true;
}

bool cmg_fail_label_files(const cmg_strings *paths, cmg_error *error) {
    return cmg_fail(error, "%s is a label file%s; give the dataset that it was made from",
                    paths->items[0], paths->count > 1 ? ", like the other inputs" : "");
}
