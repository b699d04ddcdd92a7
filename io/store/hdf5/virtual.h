/* Virtual datasets. `creation` holds the array's creation properties, messages go on from its name,
 * and callers hold the HDF5 lock. */
#ifndef CMG_IO_VIRTUAL_H
#define CMG_IO_VIRTUAL_H

#include "io/store/hdf5/h5_array.h"

typedef bool cmg_prover(const cmg_array *array, const char *file, int depth, cmg_strings *files,
                        cmg_error *error);

/* Proves each source, and that together they cover the array. */
bool cmg_prove_virtual(const cmg_array *array, hid_t creation, cmg_prover *prove, int depth,
                       cmg_strings *files, cmg_error *error);

/* The fewest rows that one source spans. */
int64_t cmg_shortest_source(const cmg_array *array, hid_t creation);

/* Reads as cmg_h5_array_read does, while holding open the sources of those rows: HDF5 would take
 * one that it cannot open just then for zeros. */
bool cmg_read_virtual(const cmg_array *array, hid_t creation, int64_t row, int64_t rows,
                      void *values, cmg_error *error);

#endif
