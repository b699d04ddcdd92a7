/* Compression and the other filters of chunked datasets. */
#ifndef CMG_IO_FILTERS_H
#define CMG_IO_FILTERS_H

#include "io/store/hdf5/h5.h"

/* Lets HDF5 read LZF. The caller holds the HDF5 lock, here and in the next two. */
void cmg_register_lzf(void);

/* Refuses a dataset's creation properties if they name a filter that is not installed. The message
 * goes on from the dataset's name. */
bool cmg_check_filters(hid_t creation, cmg_error *error);

/* Filters that can be undone without HDF5, and so by many threads at once. */
typedef struct {
    H5Z_filter_t ids[4];
    int count;
    size_t value_size, chunk_size; /* bytes */
} cmg_filters;

/* Fills `ids` and `count`. False if only HDF5 can undo them. */
bool cmg_own_filters(hid_t creation, cmg_filters *filters);

/* Replaces the `size` stored bytes in the allocation `*chunk` with the chunk's values. Bit i of
 * `skipped` says that filter i was not applied. The caller frees `*chunk`, on failure too. */
bool cmg_undo_filters(const cmg_filters *filters, uint32_t skipped, char **chunk, size_t size,
                      cmg_error *error);

#endif
