/* Reading a dataset that only HDF5 can find its way in. Messages go on from the array's name. */
#ifndef CMG_IO_TILING_H
#define CMG_IO_TILING_H

#include "io/store/hdf5/h5_array.h"

/* Fills in the tiling, and whether it is virtual. The caller holds the HDF5 lock, as for the next.
 */
void cmg_plan_tiling(cmg_array *array);
bool cmg_read_window(hid_t file, const cmg_array *array, int64_t row, int64_t rows, void *values,
                     cmg_error *error);

/* Holds the lock only to fetch the chunk, and not to inflate it. */
bool cmg_read_chunk(const cmg_array *array, const int64_t *start, char **values, cmg_error *error);

#endif
