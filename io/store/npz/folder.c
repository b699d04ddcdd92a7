#include "io/store/npz/folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "io/files.h"
#include "io/scene/assembly/source.h"
#include "io/store/natural.h"
#include "io/store/stamp.h"
#include "io/text_file.h"

static bool add_if_there(const char *directory, const char *name, cmg_strings *files,
                         cmg_error *error) {
    char *path = cmg_path_join(directory, name, error);
    bool ok = path && (!cmg_path_exists(path) || cmg_strings_copy(files, path, error));
    free(path);
    return ok;
}

static int holds_states(const struct dirent *entry) {
    return fnmatch("state_*.npz", entry->d_name, 0) == 0;
}

static bool add_states(const char *directory, cmg_strings *files, cmg_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, holds_states, cmg_compare_entries);
    bool ok = count >= 0 || cmg_fail_path(directory, error);
    for (int i = 0; i < count; i++) {
        ok = ok && add_if_there(directory, entries[i]->d_name, files, error);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

bool cmg_list_episode_folder(const char *directory, cmg_strings *files, cmg_error *error) {
    bool ok = add_if_there(directory, "model.xml", files, error) &&
              (files->count == 1 || add_if_there(directory, "model.xml.gz", files, error));
    if (!ok || files->count == 0)
        return ok;
    ok = add_if_there(directory, "states.npz", files, error) &&
         (files->count == 2 || add_states(directory, files, error));
    if (files->count == 1)
        cmg_strings_free(files);
    return ok;
}

static char *inflate_text(const cmg_bytes *packed, const char *path, cmg_error *error) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    /* Only the pages that it fills are ever taken. */
    char *bytes = malloc(CMG_MAX_SCENE_BYTES), *text = NULL;
    size_t size = 0;
    enum libdeflate_result result = LIBDEFLATE_BAD_DATA;
    if (decompressor && bytes)
        result = libdeflate_gzip_decompress(decompressor, packed->data, packed->size, bytes,
                                            CMG_MAX_SCENE_BYTES, &size);
    if (!decompressor || !bytes)
        cmg_fail_memory(error);
    else if (result == LIBDEFLATE_SUCCESS)
        text = cmg_decode_text(bytes, size, path, error);
    else if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        cmg_fail(error, "%s inflates past the limit for a model, which is %s", path,
                 cmg_size_text(CMG_MAX_SCENE_BYTES).text);
    else
        cmg_fail(error, "%s is cut off, damaged or not gzip; copy it again", path);
    libdeflate_free_decompressor(decompressor);
    free(bytes);
    return text;
}

char *cmg_read_folder_model(const char *path, cmg_error *error) {
    if (fnmatch("*.gz", path, 0) != 0)
        return cmg_read_text_file(path, CMG_MAX_SCENE_BYTES, error);
    cmg_bytes packed = {0};
    char *text = cmg_read_file(path, CMG_MAX_SCENE_BYTES, &packed, error)
                     ? inflate_text(&packed, path, error)
                     : NULL;
    cmg_bytes_free(&packed);
    return text;
}
