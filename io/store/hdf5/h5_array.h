/* An HDF5 dataset as an array. Callers hold the HDF5 lock. */
#ifndef CMG_IO_H5_ARRAY_H
#define CMG_IO_H5_ARRAY_H

#include "io/store/array.h"
#include "io/store/hdf5/links.h"

/* Fills in the handle, the shape and the kind of number. A failure leaves nothing to close. */
bool cmg_h5_array_peek(hid_t location, const char *path, cmg_array *array, cmg_error *error);
void cmg_h5_array_close(cmg_array *array);

/* Where it lies in its file, if it is there in one piece; otherwise -1. */
int64_t cmg_h5_offset_of(const cmg_array *array);

typedef struct {
    hsize_t along[CMG_MAX_ARRAY_RANK];
} cmg_h5_sizes;

cmg_h5_sizes cmg_h5_sizes_of(const int64_t *sizes);

/* Reads whole rows as the array's `number`. The message goes on from the array's name. */
bool cmg_h5_array_read(const cmg_array *array, int64_t row, int64_t rows, void *values,
                       cmg_error *error);

/* As cmg_fail_array, with the file that really holds it. */
bool cmg_h5_fail_array(const cmg_array *array, cmg_error *error);

#endif
