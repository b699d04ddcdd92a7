#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

char *cmg_path_directory(const char *path, cmg_error *error) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return cmg_format(error, ".");
    return cmg_format(error, "%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *cmg_path_join(const char *directory, const char *path, cmg_error *error) {
    if (*path == '/' || !*directory || strcmp(directory, ".") == 0)
        return cmg_format(error, "%s", path);
    bool has_slash = directory[strlen(directory) - 1] == '/';
    return cmg_format(error, "%s%s%s", directory, has_slash ? "" : "/", path);
}

char *cmg_path_absolute(const char *path, cmg_error *error) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    bool nameless = !*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    char *directory = nameless ? cmg_format(error, "%s", path) : cmg_path_directory(path, error);
    char *real = directory ? realpath(directory, NULL) : NULL;
    if (directory && !real)
        cmg_fail(error, "%s: %s: %s; check the path, or make that directory", path, directory,
                 strerror(errno));
    free(directory);
    if (!real || nameless)
        return real;
    char *absolute = cmg_path_join(real, name, error);
    free(real);
    return absolute;
}

char *cmg_path_between(const char *directory, const char *path, cmg_error *error) {
    size_t shared = 0; /* where the last part that they share ends */
    for (size_t i = 0;; i++) {
        if (path[i] == '/' && (directory[i] == '/' || !directory[i]))
            shared = i;
        if (!directory[i] || directory[i] != path[i])
            break;
    }
    cmg_bytes way = {0};
    bool ok = true;
    for (const char *rest = directory + shared; ok && *rest; rest++)
        if (*rest == '/' && rest[1])
            ok = cmg_bytes_print(&way, error, "../");
    if (!ok || !cmg_bytes_print(&way, error, "%s", path + shared + 1))
        cmg_bytes_free(&way);
    return way.data;
}

bool cmg_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool cmg_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool check_directory(const char *path, cmg_error *error) {
    char *directory = cmg_path_directory(path, error);
    if (!directory)
        return false;
    struct stat status;
    bool ok = stat(directory, &status) == 0;
    if (ok && !S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        ok = false;
    }
    ok = (ok && access(directory, W_OK | X_OK) == 0) ||
         cmg_fail(error, "%s cannot be written: %s: %s; %s", path, directory, strerror(errno),
                  errno == ENOENT ? "make that directory, or choose another output"
                                  : "choose an output (-o) in a directory that you may write to");
    free(directory);
    return ok;
}

bool cmg_check_output(const char *path, const char *const *inputs, size_t input_count, bool replace,
                      cmg_error *error) {
    struct stat status;
    if (!*path)
        return cmg_fail(error, "the output's name is empty; give a file name");
    if (stat(path, &status) != 0)
        return check_directory(path, error);
    for (size_t i = 0; i < input_count; i++)
        if (cmg_same_file(path, inputs[i]))
            return cmg_fail(
                error, "%s is an input, so it cannot be the output; choose another name", path);
    if (!S_ISREG(status.st_mode))
        return cmg_fail(error, "%s is %s; give a file name for the output", path,
                        S_ISDIR(status.st_mode) ? "a directory" : "not a plain file");
    if (!replace)
        return cmg_fail(error, "%s exists; replace it with --force, or choose another name", path);
    return check_directory(path, error);
}

char *cmg_temporary_name(const char *path, cmg_error *error) {
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    return cmg_format(error, "%s.%.16s-%ld.tmp", path, host, (long)getpid());
}

bool cmg_fail_write(const char *path, int cause, cmg_error *error) {
    bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return cmg_fail_system(error, "%s cannot be written: %s; %s", path, strerror(cause),
                           full ? "free some space, or write to another disk"
                                : "check the disk and the permissions, then run the command again");
}

static bool sync_path(const char *path, cmg_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* Some file systems cannot sync a directory. */
    bool ok =
        (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL)) || cmg_fail_write(path, errno, error);
    if (fd >= 0)
        close(fd);
    return ok;
}

bool cmg_sync_directory_of(const char *path, cmg_error *error) {
    char *directory = cmg_path_directory(path, error);
    bool ok = directory && (access(directory, R_OK) != 0 || sync_path(directory, error));
    free(directory);
    return ok;
}

bool cmg_publish(const char *temporary, const char *path, cmg_error *error) {
    return sync_path(temporary, error) &&
           (rename(temporary, path) == 0 || cmg_fail_write(path, errno, error)) &&
           cmg_sync_directory_of(path, error);
}

int cmg_open_for_reading(const char *path, cmg_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        cmg_fail(error, "%s: %s; check the path and its permissions", path, strerror(errno));
    return fd;
}

bool cmg_read_at(int fd, void *data, size_t size, int64_t offset, const char *path,
                 cmg_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)data + done, size - done, offset + (int64_t)done);
        if (got == 0)
            return cmg_fail(error, "%s is truncated before byte %s; copy or make it again", path,
                            cmg_count_text(offset + (int64_t)size).text);
        if (got < 0 && errno != EINTR)
            return cmg_fail_system(error, "%s cannot be read: %s; check the disk and try again",
                                   path, strerror(errno));
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool cmg_write_at(int fd, const void *data, size_t size, int64_t offset, const char *path,
                  cmg_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(fd, (const char *)data + done, size - done, offset + (int64_t)done);
        if (put == 0 || (put < 0 && errno != EINTR))
            return cmg_fail_write(path, put ? errno : ENOSPC, error);
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

/* The bytes that the file could grow to hold, or -1 if that cannot be told. */
static double room_for(int fd) {
    struct statvfs disk;
    struct stat status;
    if (fstatvfs(fd, &disk) != 0 || fstat(fd, &status) != 0 || disk.f_blocks == 0)
        return -1;
    return (double)disk.f_bavail * (double)disk.f_frsize + 512.0 * (double)status.st_blocks;
}

bool cmg_reserve_space(int fd, int64_t size, const char *path, cmg_error *error) {
    /* Asking first spares others a disk that a doomed reservation has filled. */
    double room = room_for(fd);
    int cause = room >= 0 && room < (double)size ? ENOSPC : EINTR;
    /* Not posix_fallocate, which writes a byte to every block where the file system lacks this. */
    while (size > 0 && cause == EINTR)
        cause = fallocate(fd, 0, 0, size) == 0 ? 0 : errno;
    if (size == 0 || cause == 0 || cause == EOPNOTSUPP || cause == ENOSYS)
        return true;
    if (cause != ENOSPC && cause != EDQUOT && cause != EFBIG)
        return cmg_fail_write(path, cause, error);
    return cmg_fail_system(error,
                           "%s needs %s, which cannot be reserved: %s; free some space, or write "
                           "to another disk",
                           path, cmg_size_text((double)size).text, strerror(cause));
}

bool cmg_output_open(cmg_output *output, const char *path, cmg_error *error) {
    struct stat status;
    /* A rename would replace a link, such as /dev/stdout, instead of writing through it. */
    bool direct = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    *output = (cmg_output){.path = path};
    if (!direct) {
        output->temporary = cmg_temporary_name(path, error);
        if (!output->temporary)
            return false;
    }
    output->stream = fopen(direct ? path : output->temporary, "we");
    if (output->stream)
        return true;
    cmg_fail(error, "%s cannot be written: %s; choose another place", path, strerror(errno));
    free(output->temporary);
    output->temporary = NULL;
    return false;
}

bool cmg_output_close(cmg_output *output, bool ok, cmg_error *error) {
    if (!output->stream)
        return false;
    bool written = !ferror(output->stream);
    written = fclose(output->stream) == 0 && written;
    ok = ok && (written || cmg_fail_write(output->path, errno, error));
    if (output->temporary) {
        ok = ok && cmg_publish(output->temporary, output->path, error);
        if (!ok)
            unlink(output->temporary);
    }
    free(output->temporary);
    *output = (cmg_output){0};
    return ok;
}
