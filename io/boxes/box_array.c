#include "io/boxes/box_array.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "io/dataset/virtual.h"

enum { MAX_CACHE_BYTES = 256 << 20, CACHE_SLOTS = 65521 };

/* A chunk may span many frames. With a cache for all that one frame touches, and as many again for
 * threads that are not in step, each is decompressed once and not once for every read. */
static bool reopen_with_cache(cmg_box_array *array, hid_t file, cmg_error *error) {
    cmg_array *stored = &array->stored;
    hsize_t chunk[CMG_MAX_ARRAY_RANK];
    if (H5Pget_chunk(array->creation, stored->rank, chunk) != stored->rank)
        return true;
    double bytes = 2.0 * stored->number.size * (double)chunk[0];
    for (int axis = 1; axis < stored->rank; axis++)
        bytes *= ceil((double)stored->shape[axis] / (double)chunk[axis]) * (double)chunk[axis];
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, CACHE_SLOTS, (size_t)fmin(bytes, MAX_CACHE_BYTES), 0);
    cmg_array_close(stored);
    stored->id = H5Dopen2(file, array->name, access);
    bool ok =
        stored->id >= 0 || cmg_fail_system(error, "%s: %s cannot be opened (%s); try again",
                                           array->path, array->name, cmg_h5_last_cause().text);
    cmg_h5_close(access);
    return ok;
}

bool cmg_box_array_open(cmg_box_array *array, hid_t file, const char *path, const char *name,
                        cmg_strings *files, cmg_error *error) {
    *array = (cmg_box_array){.creation = H5I_INVALID_HID, .name = name, .path = path};
    if (!cmg_array_open(file, name, path, &array->stored, files, error))
        return false;
    array->creation = H5Dget_create_plist(array->stored.id);
    return H5Pget_layout(array->creation) != H5D_CHUNKED || reopen_with_cache(array, file, error);
}

void cmg_box_array_close(cmg_box_array *array) {
    cmg_h5_close(array->creation);
    cmg_array_close(&array->stored);
}

static bool read_as(const cmg_box_array *array, int64_t first, int64_t count, hid_t type,
                    void *values, cmg_error *error) {
    if (count == 0 || array->stored.width == 0)
        return true;
    if (H5Pget_layout(array->creation) == H5D_VIRTUAL)
        return cmg_read_virtual(&array->stored, array->creation, first, count, type, values, error);
    return cmg_array_read(&array->stored, first, count, type, values, error);
}

/* The caller frees the result. */
static double *read_doubles(const cmg_box_array *array, int64_t first, int64_t count,
                            cmg_error *error) {
    double *values = cmg_allocate((size_t)(count * array->stored.width), sizeof *values, error);
    if (values && read_as(array, first, count, H5T_NATIVE_DOUBLE, values, error))
        return values;
    free(values);
    return NULL;
}

bool cmg_box_array_floats(const cmg_box_array *array, int64_t first, int64_t count, float *values,
                          cmg_error *error) {
    if (array->stored.number.size <= sizeof(float))
        return read_as(array, first, count, H5T_NATIVE_FLOAT, values, error);
    /* HDF5's own narrowing rounds ties differently for the other byte order. */
    double *wide = read_doubles(array, first, count, error);
    if (!wide)
        return false;
    for (int64_t at = 0; at < count * array->stored.width; at++)
        values[at] = (float)wide[at];
    free(wide);
    return true;
}

/* Through doubles, since HDF5 would clip what does not fit, and so merge worlds without a word. */
bool cmg_box_array_integers(const cmg_box_array *array, uint32_t most, int32_t *values,
                            cmg_error *error) {
    double *wide = read_doubles(array, 0, array->stored.rows, error);
    bool ok = wide != NULL;
    for (int64_t at = 0; ok && at < array->stored.rows; at++) {
        if (wide[at] >= INT32_MIN && wide[at] <= most && wide[at] == floor(wide[at]))
            values[at] = (int32_t)(int64_t)wide[at];
        else
            ok = cmg_fail(error, "%s: %s[%" PRId64 "] is %.15g; give whole numbers from %d to %u",
                          array->path, array->name, at, wide[at], INT32_MIN, most);
    }
    free(wide);
    return ok;
}
