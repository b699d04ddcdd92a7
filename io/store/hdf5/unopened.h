/* Why HDF5 could not open a file. */
#ifndef CMG_IO_UNOPENED_H
#define CMG_IO_UNOPENED_H

#include "core/error.h"

/* True unless the file's first bytes tell: it is of another format, or it was never closed. */
bool cmg_check_first_bytes(const char *path, cmg_error *error);

#endif
