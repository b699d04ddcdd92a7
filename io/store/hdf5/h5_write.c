#include "io/store/hdf5/h5_write.h"

hid_t cmg_h5_bool_type(void) {
    hid_t type = H5Tenum_create(H5T_NATIVE_INT8);
    if (H5Tenum_insert(type, "FALSE", &(int8_t){0}) >= 0 &&
        H5Tenum_insert(type, "TRUE", &(int8_t){1}) >= 0)
        return type;
    cmg_h5_close(type);
    return H5I_INVALID_HID;
}

hid_t cmg_h5_string_type(void) {
    hid_t type = H5Tcopy(H5T_C_S1);
    if (H5Tset_size(type, H5T_VARIABLE) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0)
        return type;
    cmg_h5_close(type);
    return H5I_INVALID_HID;
}

bool cmg_h5_put_attribute(hid_t object, const char *name, hid_t type, const void *value) {
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool ok = attribute >= 0 && H5Awrite(attribute, type, value) >= 0;
    cmg_h5_close(attribute);
    cmg_h5_close(space);
    return ok;
}

bool cmg_h5_put_text_attribute(hid_t object, const char *name, const char *text) {
    hid_t type = cmg_h5_string_type();
    bool ok = cmg_h5_put_attribute(object, name, type, &text);
    cmg_h5_close(type);
    return ok;
}

static bool is_empty(int rank, const hsize_t *shape) {
    for (int i = 0; i < rank; i++)
        if (shape[i] == 0)
            return true;
    return false;
}

/* To compress a contiguous dataset, h5repack takes its shape for a chunk's, and fails on a length
 * of 0. So an empty one is chunked already, for which HDF5 wants that axis to be unlimited. */
static hid_t create(hid_t group, const char *name, hid_t type, int rank, const hsize_t *shape,
                    bool early) {
    hsize_t most[H5S_MAX_RANK], chunk[H5S_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        most[i] = shape[i] ? shape[i] : H5S_UNLIMITED;
        chunk[i] = 1;
    }
    hid_t space = H5Screate_simple(rank, shape, most);
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE), linking = H5Pcreate(H5P_LINK_CREATE);
    bool ok = H5Pset_create_intermediate_group(linking, 1) >= 0 &&
              H5Pset_obj_track_times(properties, false) >= 0 &&
              (!is_empty(rank, shape) || H5Pset_chunk(properties, rank, chunk) >= 0) &&
              (!early || (H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY) >= 0 &&
                          H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER) >= 0));
    hid_t dataset = ok ? H5Dcreate2(group, name, type, space, linking, properties, H5P_DEFAULT)
                       : H5I_INVALID_HID;
    cmg_h5_close(linking);
    cmg_h5_close(properties);
    cmg_h5_close(space);
    return dataset;
}

hid_t cmg_h5_create(hid_t group, const char *name, hid_t type, int rank, const hsize_t *shape) {
    return create(group, name, type, rank, shape, false);
}

bool cmg_h5_put(hid_t group, const char *name, hid_t type, int rank, const hsize_t *shape,
                const void *values) {
    hid_t dataset = create(group, name, type, rank, shape, false);
    if (dataset < 0)
        return false;
    if (is_empty(rank, shape) ||
        H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0)
        return H5Dclose(dataset) >= 0;
    cmg_h5_close(dataset);
    return false;
}

bool cmg_h5_lay_out(hid_t group, const char *name, hid_t type, int rank, const hsize_t *shape,
                    int64_t *offset) {
    bool empty = is_empty(rank, shape);
    hid_t dataset = create(group, name, type, rank, shape, !empty);
    if (dataset < 0)
        return false;
    haddr_t address = empty ? 0 : H5Dget_offset(dataset);
    *offset = (int64_t)address;
    return H5Dclose(dataset) >= 0 && address != HADDR_UNDEF;
}
