/* Compression and the other filters of chunked datasets. */
#ifndef CMG_IO_FILTERS_H
#define CMG_IO_FILTERS_H

#include "io/store/array.h"
#include "io/store/hdf5/h5.h"

/* Lets HDF5 read LZF. The caller holds the HDF5 lock, here and in the next two. */
void cmg_register_lzf(void);

/* Refuses a dataset's creation properties if they name a filter that is not installed. The message
 * goes on from the dataset's name. */
bool cmg_check_filters(hid_t creation, cmg_error *error);

/* Fills in the tiling's filters, if they can be undone without HDF5, and so by many threads at
 * once. */
bool cmg_own_filters(hid_t creation, cmg_tiling *tiling);

/* The bytes in a piece of the array's tiling. */
size_t cmg_chunk_size(const cmg_array *array);

/* Replaces the `size` stored bytes in the allocation `*chunk` with the chunk's values. Bit i of
 * `skipped` says that filter i was not applied. The caller frees `*chunk`, on failure too. */
bool cmg_undo_filters(const cmg_array *array, uint32_t skipped, char **chunk, size_t size,
                      cmg_error *error);

#endif
