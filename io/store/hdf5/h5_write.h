/* Writing small HDF5 objects. Each returns false or a negative identifier if HDF5 fails. */
#ifndef CMG_IO_H5_WRITE_H
#define CMG_IO_H5_WRITE_H

#include "io/store/hdf5/h5.h"

/* Types for the caller to close: h5py's bool, and variable-length UTF-8. */
hid_t cmg_h5_bool_type(void);
hid_t cmg_h5_string_type(void);

bool cmg_h5_put_attribute(hid_t object, const char *name, hid_t type, const void *value);
bool cmg_h5_put_text_attribute(hid_t object, const char *name, const char *text);

/* A dataset that takes no space until it is written, for the caller to close. Here and below, it is
 * contiguous unless it is empty, and the groups on its way are made. */
hid_t cmg_h5_create(hid_t group, const char *name, hid_t type, int rank, const hsize_t *shape);

/* A whole dataset. */
bool cmg_h5_put(hid_t group, const char *name, hid_t type, int rank, const hsize_t *shape,
                const void *values);

/* A dataset that is allocated at once and never filled, so that its bytes can be written
 * at `*offset` without HDF5. */
bool cmg_h5_lay_out(hid_t group, const char *name, hid_t type, int rank, const hsize_t *shape,
                    int64_t *offset);

#endif
