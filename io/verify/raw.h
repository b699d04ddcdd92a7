/* Looking at a label file's bytes directly. */
#ifndef CMG_IO_VERIFY_RAW_H
#define CMG_IO_VERIFY_RAW_H

#include "io/labels/label_file.h"

/* Whether the file starts as label files do. It parses nothing, so it tells a damaged label file,
 * which HDF5 may not open at all, from a file that never was one. */
bool cmg_looks_like_labels(const char *path);

/* The first block that is not marked as done, or -1. */
bool cmg_find_unmarked_block(const cmg_label_file *file, int64_t *block, cmg_error *error);

#endif
