/* How a file is known again. */
#ifndef CMG_IO_STORE_STAMP_H
#define CMG_IO_STORE_STAMP_H

#include <limits.h>
#include <sys/stat.h>

#include "core/error.h"

typedef struct {
    int64_t size, time; /* bytes; nanoseconds since 1970 */
} cmg_stamp;

typedef struct {
    char text[PATH_MAX];
} cmg_path_text;

cmg_stamp cmg_stamp_of(const struct stat *status);
bool cmg_file_stamp(const char *path, cmg_stamp *stamp, cmg_error *error);

bool cmg_is_directory(const char *path);
/* Absolute, with links resolved, for the caller to free. */
char *cmg_real_path(const char *path, cmg_error *error);
/* False, with what errno says of the path. */
bool cmg_fail_path(const char *path, cmg_error *error);

#endif
