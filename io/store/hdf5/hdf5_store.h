/* HDF5 files as stores. */
#ifndef CMG_IO_HDF5_STORE_H
#define CMG_IO_HDF5_STORE_H

#include "io/store/store.h"

extern const cmg_store_kind CMG_HDF5_STORE;

#endif
