#include "io/labels/label_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/files.h"
#include "io/labels/draft.h"
#include "io/labels/read.h"

struct cmg_label_handles {
    hid_t file;
    int fd;
    char *directory; /* absolute, with links resolved */
    cmg_layout layout;
    /* Only those that a tool such as h5repack has chunked are read through HDF5. */
    hid_t tensors[CMG_TENSOR_COUNT];
};

static bool find_directory(cmg_label_file *file, cmg_error *error) {
    char *real = realpath(file->path, NULL);
    file->handles->directory = real ? cmg_path_directory(real, error) : NULL;
    free(real);
    return file->handles->directory || cmg_fail_memory(error);
}

static bool load(cmg_label_file *file, cmg_error *error) {
    cmg_label_handles *handles = file->handles;
    handles->file = cmg_h5_open(file->path, error);
    if (handles->file < 0)
        return false;
    if (!cmg_h5_is_label_file(handles->file))
        return cmg_fail(error,
                        "%s is not a label file; give the NAME.cmg.h5 that labelling it writes",
                        file->path);
    handles->layout = cmg_find_layout(handles->file);
    if (cmg_is_draft_name(file->path) || (handles->layout.has_tables && !handles->layout.finished))
        return cmg_fail(error, "%s is unfinished; run its command again to finish it", file->path);
    if (!cmg_read_header(handles->file, &file->header, error) ||
        !cmg_read_tables(handles->file, &file->header, &file->tables, error))
        return cmg_fail_at(error, "%s", file->path);
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (file->header.has[tensor] && handles->layout.bulk[tensor].size == 0)
            handles->tensors[tensor] =
                H5Dopen2(handles->file, cmg_tensor_name(tensor), H5P_DEFAULT);
    handles->fd = cmg_open_for_reading(file->path, error);
    return handles->fd >= 0 && find_directory(file, error);
}

cmg_label_file *cmg_label_file_open(const char *path, cmg_error *error) {
    cmg_label_file *file = cmg_allocate(1, sizeof *file, error);
    if (!file)
        return NULL;
    file->path = cmg_format(error, "%s", path);
    file->handles = cmg_allocate(1, sizeof *file->handles, error);
    if (file->handles)
        file->handles->fd = -1;
    cmg_h5_lock();
    bool ok = file->path && file->handles && load(file, error);
    cmg_h5_unlock();
    if (ok)
        return file;
    cmg_label_file_close(file);
    return NULL;
}

void cmg_label_file_close(cmg_label_file *file) {
    if (!file)
        return;
    if (file->handles) {
        cmg_h5_lock();
        for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
            cmg_h5_close(file->handles->tensors[tensor]);
        cmg_h5_close(file->handles->file);
        cmg_h5_unlock();
        if (file->handles->fd >= 0)
            close(file->handles->fd);
        free(file->handles->directory);
    }
    cmg_label_header_free(&file->header);
    cmg_label_tables_free(&file->tables);
    free(file->handles);
    free(file->path);
    free(file);
}

/* `dataset` is the array if it is open already. */
static bool read_rows(const cmg_label_file *file, const cmg_label_array *array, hid_t dataset,
                      int64_t first, size_t count, void *values, cmg_error *error) {
    cmg_h5_lock();
    hid_t opened = dataset > 0 ? 0 : H5Dopen2(file->handles->file, array->path, H5P_DEFAULT);
    bool ok =
        cmg_transfer_rows(opened ? opened : dataset, array->element, first, count, values, false) ||
        cmg_fail(error, "%s: %s cannot be read (%s); label again with --force", file->path,
                 array->path, cmg_h5_last_cause().text);
    cmg_h5_close(opened);
    cmg_h5_unlock();
    return ok;
}

bool cmg_label_file_read(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                         void *values, cmg_error *error) {
    int64_t rows =
        tensor == CMG_CANDIDATE_PAIR ? file->tables.candidate_count : file->header.row_count;
    if (!file->header.has[tensor] || first < 0 || first > rows || count > (uint64_t)(rows - first))
        return cmg_fail(error,
                        "%s: %s lacks rows that the rest of the file calls for; label again with "
                        "--force",
                        file->path, cmg_tensor_name(tensor));
    const cmg_label_handles *handles = file->handles;
    cmg_extent extent = handles->layout.bulk[tensor];
    if (extent.size == 0)
        return read_rows(file, &CMG_TENSORS[tensor], handles->tensors[tensor], first, count, values,
                         error);
    size_t row_bytes = cmg_tensor_row_bytes(&file->header, tensor);
    return cmg_read_at(handles->fd, values, count * row_bytes,
                       extent.offset + first * (int64_t)row_bytes, file->path, error);
}

bool cmg_label_file_formations(const cmg_label_file *file, int64_t first, size_t count,
                               uint8_t *band, int64_t *rows, cmg_error *error) {
    return (!band || read_rows(file, &CMG_FORMATION_BAND, 0, first, count, band, error)) &&
           (!rows || read_rows(file, &CMG_FORMATION_COUNT, 0, first, count, rows, error));
}

bool cmg_label_file_blocks(const cmg_label_file *file, int64_t first, size_t count,
                           cmg_block_record *records, cmg_error *error) {
    return read_rows(file, &CMG_BLOCK_RECORDS, 0, first, count, records, error);
}

char *cmg_label_file_scene_text(const cmg_label_file *file, int32_t scene, cmg_error *error) {
    char *stored = NULL;
    if (!read_rows(file, &CMG_SCENE_TEXT, 0, scene, 1, &stored, error))
        return NULL;
    char *text = cmg_format(error, "%s", stored ? stored : "");
    H5free_memory(stored);
    return text;
}

char *cmg_label_file_locate(const cmg_label_file *file, const char *stored, cmg_error *error) {
    if (*stored == '/')
        return cmg_format(error, "%s", stored);
    /* The directory has no links in it, so each step up just drops its last part. */
    const char *directory = file->handles->directory;
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    for (; strncmp(stored, "../", 3) == 0; stored += 3)
        while (length > 0 && directory[--length] != '/')
            continue;
    return cmg_format(error, "%.*s/%s", (int)length, directory, stored);
}
