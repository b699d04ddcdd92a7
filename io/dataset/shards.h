/* From files, directories and @lists to the files that they name. */
#ifndef CMG_IO_SHARDS_H
#define CMG_IO_SHARDS_H

#include <sys/stat.h>

#include "io/dataset/dataset.h"
#include "io/store/hdf5/h5.h"

/* Fills `paths` in order, label files included, and adds the lists that it read to `lists`. */
bool cmg_list_shards(const char *const *inputs, int input_count, cmg_strings *paths,
                     cmg_strings *lists, cmg_error *error);

/* As cmg_h5_open, but a label file, even an unfinished one, succeeds with a negative `*file`. */
bool cmg_shard_open(const char *path, hid_t *file, cmg_error *error);

/* Each object is visited once, and HDF5's cache would otherwise grow to hundreds of megabytes. */
void cmg_limit_metadata_cache(hid_t file);

bool cmg_is_directory(const char *path);
/* Absolute, with links resolved, for the caller to free. */
char *cmg_real_path(const char *path, cmg_error *error);

cmg_stamp cmg_stamp_of(const struct stat *status);
bool cmg_file_stamp(const char *path, cmg_stamp *stamp, cmg_error *error);
/* The stamp that a shard had before it was rewritten in place, or else its present one. */
cmg_stamp cmg_first_stamp(hid_t file, cmg_stamp present);

#endif
