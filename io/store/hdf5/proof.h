/* The proof that all of a dataset was written. Callers hold the HDF5 lock. */
#ifndef CMG_IO_PROOF_H
#define CMG_IO_PROOF_H

#include "io/store/hdf5/h5_array.h"

/* Refuses a missing filter, storage that was never written, and a virtual dataset with a hole or a
 * source that cannot be read. Files other than `file` that hold its values are added to `files`,
 * unless that is NULL. `depth` counts the virtual datasets that led to this one. */
bool cmg_prove_array(const cmg_array *array, const char *file, int depth, cmg_strings *files,
                     cmg_error *error);

#endif
