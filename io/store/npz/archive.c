#include "io/store/npz/archive.h"

#include <stdio.h>
#include <stdlib.h>

zip_t *cmg_npz_open(const char *path, cmg_error *error) {
    int code = 0;
    zip_t *archive = zip_open(path, ZIP_RDONLY, &code);
    if (archive)
        return archive;
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    if (code == ZIP_ER_MEMORY)
        cmg_fail_memory(error);
    else
        cmg_fail(error,
                 "%s is cut off or damaged, as its index of arrays cannot be read (%s); copy "
                 "or save it again",
                 path, zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return NULL;
}

static bool fail_damaged(const char *cause, cmg_error *error) {
    return cmg_fail(error, "is damaged (%s); copy or save the file again", cause);
}

static zip_file_t *open_member(zip_t *archive, int64_t index, cmg_error *error) {
    zip_file_t *file = zip_fopen_index(archive, (zip_uint64_t)index, 0);
    if (!file)
        cmg_fail(error, "cannot be read (%s); save the file with numpy.savez or savez_compressed",
                 zip_strerror(archive));
    return file;
}

static bool read_bytes(zip_file_t *file, void *bytes, int64_t size, cmg_error *error) {
    zip_int64_t got = zip_fread(file, bytes, (zip_uint64_t)size);
    return got == size || fail_damaged(got < 0 ? zip_file_strerror(file) : "it ends early", error);
}

static bool skip_bytes(zip_file_t *file, int64_t size, cmg_error *error) {
    char bytes[1 << 16];
    for (; size > 0; size -= (int64_t)sizeof bytes)
        if (!read_bytes(file, bytes, size < (int64_t)sizeof bytes ? size : (int64_t)sizeof bytes,
                        error))
            return false;
    return true;
}

static bool read_header(zip_file_t *file, cmg_npy *npy, cmg_error *error) {
    char header[CMG_MAX_NPY_HEADER_BYTES + 1];
    if (!read_bytes(file, header, CMG_NPY_START_BYTES, error))
        return false;
    int64_t size = cmg_npy_header_size((const unsigned char *)header, error);
    if (size < 0 ||
        !read_bytes(file, header + CMG_NPY_START_BYTES, size - CMG_NPY_START_BYTES, error))
        return false;
    header[size] = '\0';
    return cmg_parse_npy_header(header, size, npy, error);
}

/* So that no more is ever allocated than the file can hold. */
static bool check_size(const cmg_npy *npy, const zip_stat_t *status, cmg_error *error) {
    uint64_t needed = (uint64_t)npy->header_size + (uint64_t)(npy->count * npy->item_size);
    bool is_possible = status->comp_method != ZIP_CM_STORE || status->size == status->comp_size;
    return npy->kind == 'O' || npy->kind == 'r' || (needed == status->size && is_possible) ||
           fail_damaged("its shape does not fit its size", error);
}

bool cmg_npz_describe(zip_t *archive, const char *path, cmg_npz_member *member, cmg_error *error) {
    char *name = cmg_format(error, "%s.npy", path + 1);
    if (!name)
        return false;
    zip_stat_t status;
    bool found = zip_stat(archive, name, 0, &status) == 0;
    free(name);
    if (!found)
        return cmg_fail(error, "is not there; check its name");
    member->index = (int64_t)status.index;
    member->is_compressed = status.comp_method != ZIP_CM_STORE;
    zip_file_t *file = open_member(archive, member->index, error);
    bool ok =
        file && read_header(file, &member->npy, error) && check_size(&member->npy, &status, error);
    if (file)
        zip_fclose(file);
    return ok;
}

/* libzip compares the checksum when a read from the start finds the end. */
static bool check_end(zip_file_t *file, cmg_error *error) {
    char more;
    zip_int64_t got = zip_fread(file, &more, 1);
    return got == 0 || fail_damaged(got < 0 ? zip_file_strerror(file) : "it is too long", error);
}

bool cmg_npz_read(zip_t *archive, const cmg_npz_member *member, int64_t offset, int64_t size,
                  char *values, cmg_error *error) {
    const cmg_npy *npy = &member->npy;
    zip_file_t *file = open_member(archive, member->index, error);
    if (!file)
        return false;
    bool is_whole = size == npy->count * npy->item_size;
    bool ok = member->is_compressed || is_whole
                  ? skip_bytes(file, npy->header_size + offset, error)
                  : zip_fseek(file, npy->header_size + offset, SEEK_SET) == 0 ||
                        fail_damaged(zip_file_strerror(file), error);
    ok = ok && read_bytes(file, values, size, error) && (!is_whole || check_end(file, error));
    zip_fclose(file);
    return ok;
}

bool cmg_npz_check(zip_t *archive, const cmg_npz_member *member, cmg_error *error) {
    const cmg_npy *npy = &member->npy;
    zip_file_t *file = open_member(archive, member->index, error);
    bool ok = file && skip_bytes(file, npy->header_size + npy->count * npy->item_size, error) &&
              check_end(file, error);
    if (file)
        zip_fclose(file);
    return ok;
}
