#include "io/store/hdf5/tiling.h"

#include <stdlib.h>
#include <string.h>

#include "io/store/hdf5/filters.h"
#include "io/store/hdf5/virtual.h"

enum {
    USUAL_WINDOW_BYTES = 1 << 20,
    VIRTUAL_WINDOW_BYTES = 16 << 20, /* large, as it cannot follow its sources' chunks */
    MAX_WINDOW_BYTES = 128 << 20,    /* past it, a row of chunks is inflated in several passes */
    SMALL_CHUNK_BYTES = 256,         /* below it, one call to HDF5 for many chunks is quicker */
    SOURCES_A_WINDOW = 32            /* each is an open file */
};

static int64_t rows_within(int64_t bytes, const cmg_array *array) {
    int64_t rows = bytes / (array->width * array->number.size);
    return rows > 1 ? rows : 1;
}

/* The rows that make a chunk worth reading whole, or 1. */
static int64_t plan_chunks(cmg_array *array, hid_t creation) {
    cmg_tiling *tiling = &array->tiling;
    hsize_t chunk[CMG_MAX_ARRAY_RANK];
    if (H5Pget_layout(creation) != H5D_CHUNKED ||
        H5Pget_chunk(creation, array->rank, chunk) != array->rank)
        return 1;
    for (int axis = 0; axis < array->rank; axis++)
        tiling->piece[axis] = (int64_t)chunk[axis];
    size_t size = cmg_chunk_size(array);
    if (H5Pget_nfilters(creation) == 0 && size > USUAL_WINDOW_BYTES)
        return 1;
    tiling->by_chunks =
        array->is_float && size >= SMALL_CHUNK_BYTES && cmg_own_filters(creation, tiling);
    return tiling->piece[0];
}

void cmg_plan_tiling(cmg_array *array) {
    cmg_tiling *tiling = &array->tiling;
    if (array->rows == 0 || array->width == 0)
        return;
    hid_t creation = H5Dget_create_plist(array->handle);
    array->is_virtual = H5Pget_layout(creation) == H5D_VIRTUAL;
    int64_t rows = plan_chunks(array, creation), limit = MAX_WINDOW_BYTES;
    if (tiling->by_chunks && (int64_t)cmg_chunk_size(array) > limit)
        limit = (int64_t)cmg_chunk_size(array);
    if (!tiling->by_chunks) {
        memcpy(tiling->piece, array->shape, sizeof tiling->piece);
        rows *= (rows_within(USUAL_WINDOW_BYTES, array) + rows - 1) / rows;
    }
    if (array->is_virtual) {
        rows = SOURCES_A_WINDOW * cmg_shortest_source(array, creation);
        limit = VIRTUAL_WINDOW_BYTES;
    }
    tiling->piece[0] = rows;
    tiling->window_rows = rows < rows_within(limit, array) ? rows : rows_within(limit, array);
    cmg_h5_close(creation);
}

bool cmg_read_window(hid_t file, const cmg_array *array, int64_t row, int64_t rows, void *values,
                     cmg_error *error) {
    if (!array->is_virtual)
        return cmg_h5_array_read(array, row, rows, values, error);
    cmg_array again = {0};
    if (!cmg_h5_array_peek(file, array->path, &again, error))
        return cmg_fail(error, "can no longer be opened; run it again");
    hid_t creation = H5Dget_create_plist(again.handle);
    bool ok = again.width == array->width && again.number.size == array->number.size
                  ? cmg_read_virtual(&again, creation, row, rows, values, error)
                  : cmg_fail(error, "changed during the run; run it again");
    cmg_h5_close(creation);
    cmg_h5_array_close(&again);
    return ok;
}

bool cmg_read_chunk(const cmg_array *array, const int64_t *start, char **values, cmg_error *error) {
    cmg_h5_sizes corner = cmg_h5_sizes_of(start);
    hsize_t size = 0;
    uint32_t skipped = 0;
    cmg_h5_lock();
    bool found = H5Dget_chunk_storage_size(array->handle, corner.along, &size) >= 0 && size > 0;
    *values = found ? malloc(size) : NULL;
    bool ok =
        *values && H5Dread_chunk(array->handle, H5P_DEFAULT, corner.along, &skipped, *values) >= 0;
    if (found && !*values)
        cmg_fail_memory(error);
    else if (!ok)
        cmg_fail(error, "has a chunk that cannot be read (%s); copy or record the file again",
                 cmg_h5_last_cause().text);
    cmg_h5_unlock();
    return ok && cmg_undo_filters(array, skipped, values, size, error);
}
