/* Paths, and writing files so that one under its final name is always whole. */
#ifndef CMG_IO_FILES_H
#define CMG_IO_FILES_H

#include <stdio.h>

#include "core/text.h"

/* The caller frees these. */
char *cmg_path_directory(const char *path, cmg_error *error);
/* `path` itself if it is absolute. */
char *cmg_path_join(const char *directory, const char *path, cmg_error *error);
/* Absolute, with links resolved in all but its last part, which need not exist. */
char *cmg_path_absolute(const char *path, cmg_error *error);
/* The way from `directory` to `path`; both are absolute, with links resolved. */
char *cmg_path_between(const char *directory, const char *path, cmg_error *error);

bool cmg_path_exists(const char *path);
bool cmg_same_file(const char *a, const char *b);

/* Refuses an output that is one of the inputs, is not a plain file, cannot be written, or exists
 * without `replace`. */
bool cmg_check_output(const char *path, const char *const *inputs, size_t input_count, bool replace,
                      cmg_error *error);

/* A name beside `path` that no other process uses, for the caller to free. */
char *cmg_temporary_name(const char *path, cmg_error *error);
/* Syncs the file, renames it and syncs the directory. */
bool cmg_publish(const char *temporary, const char *path, cmg_error *error);
bool cmg_sync_directory_of(const char *path, cmg_error *error);

/* False, with the message for a failed write whose errno is `cause`. */
bool cmg_fail_write(const char *path, int cause, cmg_error *error);

/* A descriptor, or -1. */
int cmg_open_for_reading(const char *path, cmg_error *error);

/* All `size` bytes or an error; `path` is for the message. */
bool cmg_read_at(int fd, void *data, size_t size, int64_t offset, const char *path,
                 cmg_error *error);
bool cmg_write_at(int fd, const void *data, size_t size, int64_t offset, const char *path,
                  cmg_error *error);
/* Takes the disk space for the first `size` bytes now, or says how much is needed. */
bool cmg_reserve_space(int fd, int64_t size, const char *path, cmg_error *error);

/* A stream that gets its name on closing. A device, pipe or link is written directly. */
typedef struct {
    FILE *stream;
    const char *path;
    char *temporary;
} cmg_output;

bool cmg_output_open(cmg_output *output, const char *path, cmg_error *error);
/* Publishes the file if `ok` and every write went through, and otherwise removes it. */
bool cmg_output_close(cmg_output *output, bool ok, cmg_error *error);

#endif
