/* The arrays in one npz file. Messages about a member go on from its name. */
#ifndef CMG_IO_NPZ_ARCHIVE_H
#define CMG_IO_NPZ_ARCHIVE_H

#include <zip.h>

#include "io/store/npz/npy.h"

typedef struct {
    cmg_npy npy;
    int64_t index;
    bool is_compressed;
} cmg_npz_member;

/* Close it with zip_discard. */
zip_t *cmg_npz_open(const char *path, cmg_error *error);

/* Reads the header of the array with this full path. */
bool cmg_npz_describe(zip_t *archive, const char *path, cmg_npz_member *member, cmg_error *error);

/* Reads `size` bytes of its values from `offset` on. A compressed member is read from its start. */
bool cmg_npz_read(zip_t *archive, const cmg_npz_member *member, int64_t offset, int64_t size,
                  char *values, cmg_error *error);
/* Reads all of it, to compare it with its checksum. */
bool cmg_npz_check(zip_t *archive, const cmg_npz_member *member, cmg_error *error);

#endif
