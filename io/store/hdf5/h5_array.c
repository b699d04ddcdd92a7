#include "io/store/hdf5/h5_array.h"

#include <string.h>

#include "io/store/hdf5/filters.h"

bool cmg_h5_fail_array(const cmg_array *array, cmg_error *error) {
    if (error->status == CMG_BAD_INPUT)
        cmg_fail(error, "%s: dataset %s %s", cmg_h5_file_of(array->handle).text,
                 cmg_h5_path_of(array->handle).text, error->message);
    return false;
}

cmg_h5_sizes cmg_h5_sizes_of(const int64_t *sizes) {
    cmg_h5_sizes copy;
    for (int axis = 0; axis < CMG_MAX_ARRAY_RANK; axis++)
        copy.along[axis] = (hsize_t)sizes[axis];
    return copy;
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
    hid_t type = H5Dget_type(array->handle);
    size_t size = H5Tget_size(type);
    /* One question settles the usual types. */
    if (H5Tequal(type, size == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE) > 0) {
        array->is_float = true;
        array->number = (cmg_number){(uint8_t)size, false};
        H5Tclose(type);
        return true;
    }
    H5T_class_t kind = H5Tget_class(type);
    array->is_float = kind == H5T_FLOAT && has_ieee_fields(type, size);
    array->number = (cmg_number){sizeof(double), false};
    if (array->is_float)
        array->number =
            (cmg_number){(uint8_t)size, H5Tget_order(type) != H5Tget_order(H5T_NATIVE_DOUBLE)};
    cmg_h5_close(type);
    return kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM ||
           cmg_fail(error, "holds %s; store a plain array of numbers",
                    kind == H5T_STRING ? "text" : "records or sequences");
}

static bool describe_shape(cmg_array *array, cmg_error *error) {
    hsize_t shape[CMG_MAX_ARRAY_RANK] = {0};
    hid_t space = H5Dget_space(array->handle);
    array->rank = H5Sget_simple_extent_ndims(space);
    bool ok = array->rank >= 0 && array->rank <= CMG_MAX_ARRAY_RANK &&
              H5Sget_simple_extent_dims(space, shape, NULL) >= 0;
    if (array->rank == 0)
        shape[0] = H5Sget_simple_extent_type(space) == H5S_SCALAR;
    H5Sclose(space);
    if (!ok)
        return cmg_fail(error, "has no shape of up to %d axes; reshape it", CMG_MAX_ARRAY_RANK);
    for (int axis = 0; axis < CMG_MAX_ARRAY_RANK; axis++)
        array->shape[axis] = (int64_t)shape[axis];
    return cmg_measure_array(array, error);
}

static bool fail_open(hid_t location, const char *path, cmg_error *error) {
    cmg_h5_cause cause = cmg_h5_last_cause();
    cmg_object_kind kind = cmg_h5_find(location, path).kind;
    if (kind == CMG_OBJECT_BROKEN)
        return cmg_h5_fail_link(location, path, error);
    cmg_path_text group = cmg_h5_path_of(location);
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
    return cmg_fail_at(error, "%s", cmg_h5_file_of(location).text);
}

bool cmg_h5_array_peek(hid_t location, const char *path, cmg_array *array, cmg_error *error) {
    cmg_register_lzf();
    array->handle = H5Dopen2(location, path, H5P_DEFAULT);
    if (array->handle < 0)
        return fail_open(location, path, error);
    if (describe_type(array, error) && describe_shape(array, error))
        return true;
    cmg_h5_fail_array(array, error);
    cmg_h5_array_close(array);
    return false;
}

void cmg_h5_array_close(cmg_array *array) {
    cmg_h5_close(array->handle);
    array->handle = H5I_INVALID_HID;
}

int64_t cmg_h5_offset_of(const cmg_array *array) {
    /* The size rules out storage that is not there, whose offset is wrong behind a user block. */
    haddr_t offset = H5Dget_offset(array->handle);
    return offset == HADDR_UNDEF || H5Dget_storage_size(array->handle) == 0 ? -1 : (int64_t)offset;
}

bool cmg_h5_array_read(const cmg_array *array, int64_t row, int64_t rows, void *values,
                       cmg_error *error) {
    hsize_t start[CMG_MAX_ARRAY_RANK] = {(hsize_t)row};
    cmg_h5_sizes shape = cmg_h5_sizes_of(array->shape);
    shape.along[0] = (hsize_t)rows;
    /* With a memory space of another shape, HDF5 maps chunks value by value. */
    hid_t memory = H5Screate_simple(array->rank, shape.along, NULL);
    hid_t space = H5Dget_space(array->handle);
    hid_t type = array->is_float ? H5Dget_type(array->handle) : H5Tcopy(H5T_NATIVE_DOUBLE);
    bool ok = (array->rank == 0 ||
               H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, shape.along, NULL) >= 0) &&
              H5Dread(array->handle, type, memory, space, H5P_DEFAULT, values) >= 0;
    if (!ok)
        cmg_fail(error, "cannot be read (%s); if it is damaged, copy or record the file again",
                 cmg_h5_last_cause().text);
    cmg_h5_close(type);
    cmg_h5_close(space);
    cmg_h5_close(memory);
    return ok;
}
