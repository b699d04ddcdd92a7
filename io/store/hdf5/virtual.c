#include "io/store/hdf5/virtual.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_VIRTUAL_DEPTH = 8 };

typedef struct {
    hsize_t start[H5S_MAX_RANK], stride[H5S_MAX_RANK], count[H5S_MAX_RANK], block[H5S_MAX_RANK];
} hyperslab;

static size_t source_count(hid_t creation) {
    size_t count = 0;
    H5Pget_virtual_count(creation, &count);
    return count;
}

static bool get_hyperslab(hid_t space, hyperslab *slab) {
    return H5Sget_select_type(space) == H5S_SEL_HYPERSLABS && H5Sis_regular_hyperslab(space) > 0 &&
           H5Sget_regular_hyperslab(space, slab->start, slab->stride, slab->count, slab->block) >=
               0;
}

/* Ends a selection without a limit at the array's present size. False if it had a limit. */
static bool clip(hid_t space, const cmg_array *array) {
    hyperslab slab;
    bool clipped = false;
    if (!get_hyperslab(space, &slab))
        return false;
    for (int axis = 0; axis < array->rank; axis++) {
        hsize_t size = (hsize_t)array->shape[axis];
        hsize_t room = size > slab.start[axis] ? size - slab.start[axis] : 0;
        clipped = clipped || slab.count[axis] == H5S_UNLIMITED || slab.block[axis] == H5S_UNLIMITED;
        if (slab.count[axis] == H5S_UNLIMITED)
            slab.count[axis] = (room + slab.stride[axis] - 1) / slab.stride[axis];
        if (slab.block[axis] == H5S_UNLIMITED)
            slab.block[axis] = room;
    }
    if (clipped)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, slab.start, slab.stride, slab.count, slab.block);
    return clipped;
}

static bool filled_rows(const cmg_array *array, hid_t creation, size_t source, int64_t *first,
                        int64_t *last) {
    hsize_t low[H5S_MAX_RANK] = {0}, high[H5S_MAX_RANK] = {0};
    hid_t part = H5Pget_virtual_vspace(creation, source);
    clip(part, array);
    bool any = H5Sget_select_npoints(part) > 0 && H5Sget_select_bounds(part, low, high) >= 0;
    cmg_h5_close(part);
    *first = (int64_t)low[0];
    *last = (int64_t)high[0];
    return any;
}

/* In a source's names, %% stands for %, and %b makes a pattern. */
static bool unescape(char *name, cmg_error *error) {
    char *to = name;
    for (const char *from = name; *from; from++) {
        if (from[0] == '%' && from[1] == 'b')
            return cmg_fail(error,
                            "a pattern names it, so a missing file would go unseen; give the "
                            "sources themselves as inputs");
        from += from[0] == '%' && from[1] == '%';
        *to++ = *from;
    }
    *to = '\0';
    return true;
}

static hid_t open_source_file(const cmg_array *array, hid_t creation, size_t source,
                              cmg_error *error) {
    char name[PATH_MAX] = "";
    H5Pget_virtual_filename(creation, source, name, sizeof name);
    if (!unescape(name, error))
        return H5I_INVALID_HID;
    char *path = strcmp(name, ".") == 0
                     ? cmg_format(error, "%s", cmg_h5_file_of(array->handle).text)
                     : cmg_h5_linked_file(array->handle, name, "HDF5_VDS_PREFIX", error);
    hid_t file = path ? cmg_h5_open(path, error) : H5I_INVALID_HID;
    free(path);
    return file;
}

static bool fail_source(cmg_error *error) {
    return cmg_fail_at(error, "is virtual, and a source of it cannot be read");
}

static bool holds_enough(const cmg_array *source, hid_t taken, hssize_t needed) {
    if (H5Sget_select_type(taken) == H5S_SEL_ALL)
        return source->rows * source->width == needed;
    if (H5Sget_simple_extent_ndims(taken) != source->rank)
        return false;
    if (clip(taken, source))
        return H5Sget_select_npoints(taken) >= needed;
    hsize_t low[H5S_MAX_RANK], high[H5S_MAX_RANK];
    bool fits = H5Sget_select_bounds(taken, low, high) >= 0;
    for (int axis = 0; fits && axis < source->rank; axis++)
        fits = high[axis] < (hsize_t)source->shape[axis];
    return fits;
}

/* The caller closes the array, which keeps its file open. */
static bool open_source(const cmg_array *array, hid_t creation, size_t index, cmg_array *source,
                        cmg_error *error) {
    char name[PATH_MAX] = "";
    H5Pget_virtual_dsetname(creation, index, name, sizeof name);
    hid_t file = open_source_file(array, creation, index, error);
    *source = (cmg_array){.handle = H5I_INVALID_HID};
    bool ok = file >= 0 && unescape(name, error) && cmg_h5_array_peek(file, name, source, error);
    cmg_h5_close(file);
    return ok;
}

static bool prove_source(const cmg_array *array, hid_t creation, size_t index, hssize_t needed,
                         cmg_prover *prove, int depth, cmg_strings *files, cmg_error *error) {
    hid_t taken = H5Pget_virtual_srcspace(creation, index);
    cmg_array source;
    bool ok = open_source(array, creation, index, &source, error) &&
              prove(&source, cmg_h5_file_of(array->handle).text, depth + 1, files, error);
    if (ok && !holds_enough(&source, taken, needed)) {
        cmg_fail(error,
                 "has the shape %s, which does not fit its part; make the virtual dataset again",
                 cmg_shape_of(&source).text);
        ok = cmg_h5_fail_array(&source, error);
    }
    cmg_h5_array_close(&source);
    cmg_h5_close(taken);
    return ok || fail_source(error);
}

static void remove_blocks(hid_t holes, hid_t part, int rank) {
    hssize_t count = H5Sget_select_hyper_nblocks(part);
    for (hssize_t block = 0; block < count; block++) {
        hsize_t corners[2 * CMG_MAX_ARRAY_RANK], shape[CMG_MAX_ARRAY_RANK];
        if (H5Sget_select_hyper_blocklist(part, (hsize_t)block, 1, corners) < 0)
            return;
        for (int axis = 0; axis < rank; axis++)
            shape[axis] = corners[rank + axis] - corners[axis] + 1;
        H5Sselect_hyperslab(holes, H5S_SELECT_NOTB, corners, NULL, shape, NULL);
    }
}

static void remove_part(hid_t holes, hid_t part, int rank) {
    hyperslab slab;
    if (H5Sget_select_type(part) == H5S_SEL_ALL)
        H5Sselect_none(holes);
    else if (get_hyperslab(part, &slab))
        H5Sselect_hyperslab(holes, H5S_SELECT_NOTB, slab.start, slab.stride, slab.count,
                            slab.block);
    else
        remove_blocks(holes, part, rank);
}

bool cmg_prove_virtual(const cmg_array *array, hid_t creation, cmg_prover *prove, int depth,
                       cmg_strings *files, cmg_error *error) {
    if (depth >= MAX_VIRTUAL_DEPTH)
        return cmg_fail(error,
                        "is in a cycle of virtual datasets, or under %d of them; store its "
                        "values in a plain dataset",
                        MAX_VIRTUAL_DEPTH);
    hid_t holes = H5Screate_simple(array->rank, cmg_h5_sizes_of(array->shape).along, NULL);
    bool ok = true;
    for (size_t source = 0; ok && source < source_count(creation); source++) {
        hid_t part = H5Pget_virtual_vspace(creation, source);
        bool grows = clip(part, array);
        hssize_t needed = H5Sget_select_npoints(part);
        if (needed != 0 || grows)
            ok = prove_source(array, creation, source, needed, prove, depth, files, error);
        if (needed != 0)
            remove_part(holes, part, array->rank);
        cmg_h5_close(part);
    }
    if (ok && H5Sget_select_npoints(holes) != 0) {
        hsize_t low[H5S_MAX_RANK] = {0}, high[H5S_MAX_RANK];
        H5Sget_select_bounds(holes, low, high);
        ok = cmg_fail(error,
                      "is virtual, and no source fills all of row %llu, which would read as "
                      "zeros; make the virtual dataset again",
                      (unsigned long long)low[0]);
    }
    cmg_h5_close(holes);
    return ok;
}

int64_t cmg_shortest_source(const cmg_array *array, hid_t creation) {
    int64_t shortest = array->rows, first, last;
    for (size_t source = 0; source < source_count(creation); source++)
        if (filled_rows(array, creation, source, &first, &last) && last - first < shortest)
            shortest = last - first + 1;
    return shortest;
}

bool cmg_read_virtual(const cmg_array *array, hid_t creation, int64_t row, int64_t rows,
                      void *values, cmg_error *error) {
    size_t count = source_count(creation);
    hid_t *held = cmg_allocate(count, sizeof *held, error);
    bool ok = held != NULL;
    for (size_t source = 0; ok && source < count; source++) {
        int64_t first, last;
        if (!filled_rows(array, creation, source, &first, &last) || last < row ||
            first >= row + rows)
            continue;
        held[source] = open_source_file(array, creation, source, error);
        ok = held[source] >= 0 || fail_source(error);
    }
    ok = ok && cmg_h5_array_read(array, row, rows, values, error);
    for (size_t source = 0; held && source < count; source++)
        cmg_h5_close(held[source]);
    free(held);
    return ok;
}
