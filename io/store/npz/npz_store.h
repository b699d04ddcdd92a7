/* An npz file as a store, in which the slashes in the arrays' names make groups. An episode's
 * folder is one too: its files' arrays stand end to end, and its model is the text model_file. */
#ifndef CMG_IO_NPZ_STORE_H
#define CMG_IO_NPZ_STORE_H

#include "io/store/store.h"

extern const cmg_store_kind CMG_NPZ_STORE;

#endif
