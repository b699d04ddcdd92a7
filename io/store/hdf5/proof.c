#include "io/store/hdf5/proof.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/store/hdf5/filters.h"
#include "io/store/hdf5/virtual.h"

static bool prove_chunks(const cmg_array *array, hid_t creation, cmg_error *error) {
    hsize_t chunk[CMG_MAX_ARRAY_RANK], written = 0, needed = 1;
    hid_t space = H5Dget_space(array->handle);
    bool ok = H5Pget_chunk(creation, array->rank, chunk) == array->rank &&
              H5Dget_num_chunks(array->handle, space, &written) >= 0;
    if (!ok)
        cmg_fail(error, "has a damaged index of chunks (%s); copy or record the file again",
                 cmg_h5_last_cause().text);
    cmg_h5_close(space);
    for (int axis = 0; ok && axis < array->rank; axis++)
        needed *= ((hsize_t)array->shape[axis] + chunk[axis] - 1) / chunk[axis];
    if (ok && written < needed)
        return cmg_fail(error,
                        "has %s of its %s chunks never written, which would read as zeros; finish "
                        "the recording, or resize the dataset to the rows that it has",
                        cmg_count_text((int64_t)(needed - written)).text,
                        cmg_count_text((int64_t)needed).text);
    return ok && cmg_check_filters(creation, error);
}

static bool prove_raw_file(const cmg_array *array, const char *name, int64_t end,
                           cmg_strings *files, cmg_error *error) {
    char prefix[PATH_MAX] = "";
    const char *variable = getenv("HDF5_EXTFILE_PREFIX");
    char *own = cmg_path_directory(cmg_h5_file_of(array->handle).text, error);
    if (own && variable && strncmp(variable, "${ORIGIN}", strlen("${ORIGIN}")) == 0)
        snprintf(prefix, sizeof prefix, "%s%s", own, variable + strlen("${ORIGIN}"));
    else if (variable)
        snprintf(prefix, sizeof prefix, "%s", variable);
    char *path = own ? cmg_path_join(prefix, name, error) : NULL;
    struct stat status;
    bool ok = path != NULL;
    if (ok && (stat(path, &status) != 0 || status.st_size < end))
        ok = cmg_fail(error,
                      "keeps its values in %s, which is missing or too short; restore it, or name "
                      "its directory in HDF5_EXTFILE_PREFIX",
                      path);
    ok = ok && (!files || cmg_strings_copy(files, path, error));
    free(path);
    free(own);
    return ok;
}

static bool prove_raw_files(const cmg_array *array, hid_t creation, cmg_strings *files,
                            cmg_error *error) {
    hsize_t left = H5Dget_storage_size(array->handle);
    for (int i = 0; left > 0 && i < H5Pget_external_count(creation); i++) {
        char name[PATH_MAX] = "";
        off_t offset = 0;
        hsize_t size = 0;
        H5Pget_external(creation, (unsigned)i, sizeof name - 1, name, &offset, &size);
        size = size < left ? size : left;
        left -= size;
        if (!prove_raw_file(array, name, offset + (int64_t)size, files, error))
            return false;
    }
    return true;
}

static bool prove_storage(const cmg_array *array, int depth, cmg_strings *files, cmg_error *error) {
    hid_t creation = H5Dget_create_plist(array->handle);
    H5D_layout_t layout = H5Pget_layout(creation);
    bool ok = layout == H5D_COMPACT;
    /* A virtual dataset that grows with its sources is empty when they are missing. */
    if (layout == H5D_VIRTUAL)
        ok = cmg_prove_virtual(array, creation, cmg_prove_array, depth, files, error);
    else if (array->rows == 0 || array->width == 0)
        ok = true;
    else if (layout == H5D_CHUNKED)
        ok = prove_chunks(array, creation, error);
    else if (H5Pget_external_count(creation) > 0)
        ok = prove_raw_files(array, creation, files, error);
    else if (!ok)
        cmg_fail(error, "was created but never written, so it would read as zeros; record it "
                        "again, or leave it out");
    cmg_h5_close(creation);
    return ok || cmg_h5_fail_array(array, error);
}

bool cmg_prove_array(const cmg_array *array, const char *file, int depth, cmg_strings *files,
                     cmg_error *error) {
    cmg_path_text holder = cmg_h5_file_of(array->handle);
    if (files && strcmp(holder.text, file) != 0 && !cmg_strings_copy(files, holder.text, error))
        return false;
    return cmg_h5_offset_of(array) >= 0 || prove_storage(array, depth, files, error);
}
