#include "io/dataset/array.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/dataset/filters.h"
#include "io/dataset/virtual.h"
#include "io/files.h"

bool cmg_fail_array(const cmg_array *array, cmg_error *error) {
    if (error->status == CMG_BAD_INPUT)
        cmg_fail(error, "%s: dataset %s %s", cmg_object_file(array->id).text,
                 cmg_object_path(array->id).text, error->message);
    return false;
}

cmg_shape_text cmg_shape_of(const cmg_array *array) {
    cmg_shape_text shape = {"["};
    size_t length = 1;
    for (int axis = 0; axis < array->rank; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%llu",
                                   axis ? ", " : "", (unsigned long long)array->shape[axis]);
    shape.text[length] = ']';
    return shape;
}

static bool has_ieee_fields(hid_t type, size_t size) {
    size_t exponent_bits = size == 8 ? 11 : size == 4 ? 8 : 5;
    size_t fraction_bits = 8 * size - 1 - exponent_bits;
    size_t sign, exponent, exponent_size, fraction, fraction_size;
    return (size == 2 || size == 4 || size == 8) &&
           H5Tget_fields(type, &sign, &exponent, &exponent_size, &fraction, &fraction_size) >= 0 &&
           sign == 8 * size - 1 && exponent == fraction_bits && exponent_size == exponent_bits &&
           fraction == 0 && fraction_size == fraction_bits &&
           H5Tget_ebias(type) == ((size_t)1 << (exponent_bits - 1)) - 1;
}

static bool describe_type(cmg_array *array, cmg_error *error) {
    hid_t type = H5Dget_type(array->id);
    H5T_class_t kind = H5Tget_class(type);
    size_t size = H5Tget_size(type);
    array->is_ieee = kind == H5T_FLOAT && has_ieee_fields(type, size);
    array->number = (cmg_number){sizeof(double), false};
    if (array->is_ieee)
        array->number =
            (cmg_number){(uint8_t)size, H5Tget_order(type) != H5Tget_order(H5T_NATIVE_DOUBLE)};
    cmg_h5_close(type);
    return kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM ||
           cmg_fail(error, "holds %s; store a plain array of numbers",
                    kind == H5T_STRING ? "text" : "records or sequences");
}

static bool describe_shape(cmg_array *array, cmg_error *error) {
    hid_t space = H5Dget_space(array->id);
    array->rank = H5Sget_simple_extent_ndims(space);
    bool ok = array->rank >= 0 && array->rank <= CMG_MAX_ARRAY_RANK &&
              H5Sget_simple_extent_dims(space, array->shape, NULL) >= 0;
    if (array->rank == 0)
        array->shape[0] = H5Sget_simple_extent_type(space) == H5S_SCALAR;
    cmg_h5_close(space);
    if (!ok)
        return cmg_fail(error, "has no shape of up to %d axes; reshape it", CMG_MAX_ARRAY_RANK);
    int64_t bytes;
    array->rows = (int64_t)array->shape[0];
    array->width = 1;
    for (int axis = 1; axis < array->rank; axis++)
        ok = ok && !__builtin_mul_overflow(array->width, array->shape[axis], &array->width);
    ok = ok && !__builtin_mul_overflow(array->width, array->shape[0], &bytes) &&
         !__builtin_mul_overflow(bytes, sizeof(double), &bytes);
    return ok || cmg_fail(error, "claims the shape %s, which no file can hold; record it again",
                          cmg_shape_of(array).text);
}

static bool fail_open(hid_t location, const char *path, cmg_error *error) {
    cmg_h5_cause cause = cmg_h5_last_cause();
    cmg_object_kind kind = cmg_find_object(location, path).kind;
    if (kind == CMG_OBJECT_BROKEN)
        return cmg_fail_link(location, path, error);
    cmg_path_text group = cmg_object_path(location);
    const char *start = *path == '/' || strcmp(group.text, "/") == 0 ? "" : group.text;
    const char *slash = *path == '/' ? "" : "/";
    if (kind != CMG_OBJECT_DATASET)
        cmg_fail(error, "there is no dataset %s%s%s; check its name", start, slash, path);
    else if (strstr(cause.text, "version"))
        cmg_fail(error,
                 "dataset %s%s%s is from a newer HDF5 than this build's %d.%d (%s); save it again "
                 "with libver=\"earliest\", or build against a newer HDF5",
                 start, slash, path, H5_VERS_MAJOR, H5_VERS_MINOR, cause.text);
    else
        cmg_fail(error, "dataset %s%s%s cannot be opened (%s); copy or record the file again",
                 start, slash, path, cause.text);
    return cmg_fail_at(error, "%s", cmg_object_file(location).text);
}

bool cmg_array_peek(hid_t location, const char *path, cmg_array *array, cmg_error *error) {
    cmg_register_lzf();
    *array = (cmg_array){.id = H5Dopen2(location, path, H5P_DEFAULT), .offset = -1};
    if (array->id < 0)
        return fail_open(location, path, error);
    if (describe_type(array, error) && describe_shape(array, error))
        return true;
    cmg_fail_array(array, error);
    cmg_array_close(array);
    return false;
}

static bool prove_chunks(const cmg_array *array, hid_t creation, cmg_error *error) {
    hsize_t chunk[CMG_MAX_ARRAY_RANK], written = 0, needed = 1;
    hid_t space = H5Dget_space(array->id);
    bool ok = H5Pget_chunk(creation, array->rank, chunk) == array->rank &&
              H5Dget_num_chunks(array->id, space, &written) >= 0;
    if (!ok)
        cmg_fail(error, "has a damaged index of chunks (%s); copy or record the file again",
                 cmg_h5_last_cause().text);
    cmg_h5_close(space);
    for (int axis = 0; ok && axis < array->rank; axis++)
        needed *= (array->shape[axis] + chunk[axis] - 1) / chunk[axis];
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
    char *own = cmg_path_directory(cmg_object_file(array->id).text, error);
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
    ok = ok && (!files || cmg_strings_add(files, error, "%s", path));
    free(path);
    free(own);
    return ok;
}

static bool prove_raw_files(const cmg_array *array, hid_t creation, cmg_strings *files,
                            cmg_error *error) {
    hsize_t left = H5Dget_storage_size(array->id);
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
    hid_t creation = H5Dget_create_plist(array->id);
    H5D_layout_t layout = H5Pget_layout(creation);
    bool ok = layout == H5D_COMPACT;
    /* A virtual dataset that grows with its sources is empty when they are missing. */
    if (layout == H5D_VIRTUAL)
        ok = cmg_prove_virtual(array, creation, depth, files, error);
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
    return ok || cmg_fail_array(array, error);
}

bool cmg_array_prove(cmg_array *array, const char *file, int depth, cmg_strings *files,
                     cmg_error *error) {
    cmg_path_text holder = cmg_object_file(array->id);
    array->is_elsewhere = strcmp(holder.text, file) != 0;
    if (array->is_elsewhere && files && !cmg_strings_add(files, error, "%s", holder.text))
        return false;
    /* The size rules out storage that is not there, whose offset is wrong behind a user block. */
    haddr_t offset = H5Dget_offset(array->id);
    if (offset == HADDR_UNDEF || H5Dget_storage_size(array->id) == 0)
        return prove_storage(array, depth, files, error);
    if (array->is_ieee && !array->is_elsewhere)
        array->offset = (int64_t)offset;
    return true;
}

bool cmg_array_open(hid_t location, const char *path, const char *file, cmg_array *array,
                    cmg_strings *files, cmg_error *error) {
    if (!cmg_array_peek(location, path, array, error))
        return false;
    bool ok = cmg_array_prove(array, file, 0, files, error);
    if (!ok)
        cmg_array_close(array);
    return ok;
}

void cmg_array_close(cmg_array *array) {
    cmg_h5_close(array->id);
    array->id = H5I_INVALID_HID;
}

bool cmg_array_read(const cmg_array *array, int64_t row, int64_t rows, hid_t type, void *values,
                    cmg_error *error) {
    hsize_t start[CMG_MAX_ARRAY_RANK] = {(hsize_t)row}, shape[CMG_MAX_ARRAY_RANK];
    memcpy(shape, array->shape, sizeof shape);
    shape[0] = (hsize_t)rows;
    /* With a memory space of another shape, HDF5 maps chunks value by value. */
    hid_t memory = H5Screate_simple(array->rank, shape, NULL);
    hid_t space = H5Dget_space(array->id);
    bool ok = (array->rank == 0 ||
               H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, shape, NULL) >= 0) &&
              H5Dread(array->id, type, memory, space, H5P_DEFAULT, values) >= 0;
    if (!ok)
        cmg_fail(error, "cannot be read (%s); if it is damaged, copy or record the file again",
                 cmg_h5_last_cause().text);
    cmg_h5_close(space);
    cmg_h5_close(memory);
    return ok || cmg_fail_array(array, error);
}
