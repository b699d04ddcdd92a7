/* Opening a store of whichever kind a path leads to. */
#ifndef CMG_IO_STORE_OPEN_H
#define CMG_IO_STORE_OPEN_H

#include "io/store/store.h"

/* An HDF5 file, an npz file or the folder of one episode. */
cmg_store *cmg_store_open(const char *path, cmg_error *error);
/* Without loading it, which is all that cmg_array_at needs. */
cmg_store *cmg_store_attach(const char *path, cmg_error *error);

#endif
