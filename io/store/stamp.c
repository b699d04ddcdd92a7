#include "io/store/stamp.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool cmg_fail_path(const char *path, cmg_error *error) {
    return cmg_fail(error, "%s: %s; check the path and its permissions", path, strerror(errno));
}

char *cmg_real_path(const char *path, cmg_error *error) {
    char *real = realpath(path, NULL);
    if (!real)
        cmg_fail_path(path, error);
    return real;
}

bool cmg_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

cmg_stamp cmg_stamp_of(const struct stat *status) {
    return (cmg_stamp){status->st_size,
                       (int64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec};
}

bool cmg_file_stamp(const char *path, cmg_stamp *stamp, cmg_error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return cmg_fail_path(path, error);
    *stamp = cmg_stamp_of(&status);
    return true;
}
