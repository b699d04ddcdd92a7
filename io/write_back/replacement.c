#include "io/write_back/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/files.h"

enum { KERNEL_PIECE = 1 << 26, BUFFER_PIECE = 1 << 22 };

#define WAY_OUT "or leave out %s"

bool cmg_fail_changed(const char *path, cmg_error *error) {
    return cmg_fail(error,
                    "%s has changed since it was read, so nothing was written into it; "
                    "label it again with --force",
                    path);
}

static bool check_writable(const char *path, const char *option, cmg_error *error) {
    if (access(path, W_OK) != 0)
        return cmg_fail(error, "%s cannot be rewritten: %s; make it writable, " WAY_OUT, path,
                        strerror(errno), option);
    char *directory = cmg_path_directory(path, error);
    bool ok = directory && (access(directory, W_OK | X_OK) == 0 ||
                            cmg_fail(error,
                                     "%s cannot be replaced, as its directory cannot be written: "
                                     "%s; make that writable, " WAY_OUT,
                                     path, strerror(errno), option));
    free(directory);
    return ok;
}

static bool keep_owner(const cmg_replacement *replacement, cmg_error *error) {
    const struct stat *original = &replacement->status;
    struct stat copy;
    if (fstat(replacement->copy_fd, &copy) != 0)
        return cmg_fail_write(replacement->copy, errno, error);
    /* Some file systems give every file one owner, and refuse even to set that one. */
    if (copy.st_uid == original->st_uid && copy.st_gid == original->st_gid)
        return true;
    return fchown(replacement->copy_fd, original->st_uid, original->st_gid) == 0 ||
           cmg_fail(error,
                    "%s cannot be rewritten, as its copy cannot be given the same owner and group "
                    "(%s); run this as its owner, " WAY_OUT,
                    replacement->path, strerror(errno), replacement->option);
}

bool cmg_replacement_begin(cmg_replacement *replacement, const char *path, const char *option,
                           cmg_error *error) {
    *replacement =
        (cmg_replacement){.path = path, .option = option, .original_fd = -1, .copy_fd = -1};
    replacement->copy = cmg_format(error, "%s.cmg-copy", path);
    if (!replacement->copy || !check_writable(path, option, error) ||
        !cmg_lock_take(&replacement->lock, replacement->copy, error))
        return false;
    replacement->original_fd = cmg_open_for_reading(path, error);
    if (replacement->original_fd < 0)
        return false;
    if (fstat(replacement->original_fd, &replacement->status) != 0)
        return cmg_fail_write(path, errno, error);
    if (cmg_path_exists(replacement->copy))
        unlink(replacement->copy);
    replacement->copy_fd = open(replacement->copy, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (replacement->copy_fd < 0)
        return cmg_fail_write(replacement->copy, errno, error);
    return keep_owner(replacement, error);
}

bool cmg_replacement_reserve(const cmg_replacement *replacement, int64_t extra, cmg_error *error) {
    if (cmg_reserve_space(replacement->copy_fd, replacement->status.st_size + extra,
                          replacement->copy, error))
        return true;
    return cmg_fail_at(error, "%s works on a copy of %s", replacement->option, replacement->path);
}

/* The kernel's own copy shares blocks, or stays on the server, where the file system can. Where it
 * stops short for any reason, plain reads and writes go on and tell the cause. */
bool cmg_replacement_fill(const cmg_replacement *replacement, cmg_go_on *go_on, cmg_error *error) {
    int from = replacement->original_fd, to = replacement->copy_fd;
    int64_t size = replacement->status.st_size, done = 0;
    for (ssize_t moved = 1; moved > 0 && done<size; done += moved> 0 ? moved : 0) {
        if (!go_on(error))
            return false;
        moved = copy_file_range(from, NULL, to, NULL, KERNEL_PIECE, 0);
    }
    if (done >= size)
        return true;
    void *buffer = cmg_allocate(BUFFER_PIECE, 1, error);
    bool ok = buffer != NULL;
    for (; ok && done < size; done += BUFFER_PIECE) {
        size_t piece = size - done < BUFFER_PIECE ? (size_t)(size - done) : BUFFER_PIECE;
        ok = go_on(error) && cmg_read_at(from, buffer, piece, done, replacement->path, error) &&
             cmg_write_at(to, buffer, piece, done, replacement->copy, error);
    }
    free(buffer);
    return ok;
}

/* Access control lists are under "system.". The other spaces describe the inode, not the file. */
static bool belongs_to_file(const char *name) {
    return strncmp(name, "user.", 5) == 0 || strncmp(name, "system.", 7) == 0;
}

static bool keep_extended_attributes(const cmg_replacement *replacement, cmg_error *error) {
    int from = replacement->original_fd, to = replacement->copy_fd;
    char *names = cmg_allocate(XATTR_LIST_MAX + XATTR_SIZE_MAX, 1, error);
    if (!names)
        return false;
    char *value = names + XATTR_LIST_MAX;
    /* The directory may have handed the copy a list that the original lacks. */
    fremovexattr(to, "system.posix_acl_access");
    ssize_t length = flistxattr(from, names, XATTR_LIST_MAX);
    bool ok = length >= 0 || errno == ENOTSUP || cmg_fail_write(replacement->copy, errno, error);
    for (ssize_t at = 0; ok && at < length; at += (ssize_t)strlen(names + at) + 1) {
        if (!belongs_to_file(names + at))
            continue;
        ssize_t size = fgetxattr(from, names + at, value, XATTR_SIZE_MAX);
        ok = (size >= 0 && fsetxattr(to, names + at, value, (size_t)size, 0) == 0) ||
             cmg_fail_system(
                 error, "%s: its extended attribute %s cannot be kept: %s; remove it, " WAY_OUT,
                 replacement->path, names + at, strerror(errno), replacement->option);
    }
    free(names);
    return ok;
}

static bool is_unchanged(const cmg_replacement *replacement) {
    const struct stat *before = &replacement->status;
    struct stat now;
    return stat(replacement->path, &now) == 0 && now.st_ino == before->st_ino &&
           now.st_size == before->st_size && now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

bool cmg_replacement_commit(cmg_replacement *replacement, time_t seconds, cmg_error *error) {
    int fd = replacement->copy_fd;
    if (!keep_extended_attributes(replacement, error))
        return false;
    /* The sync comes first: on NFS, a write that reaches the server later would move the time. */
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = seconds}};
    if (fsync(fd) != 0 || fchmod(fd, replacement->status.st_mode & ALLPERMS) != 0 ||
        futimens(fd, times) != 0)
        return cmg_fail_write(replacement->copy, errno, error);
    replacement->copy_fd = -1;
    if (close(fd) != 0)
        return cmg_fail_write(replacement->copy, errno, error);
    if (!is_unchanged(replacement))
        return cmg_fail_changed(replacement->path, error);
    return cmg_publish(replacement->copy, replacement->path, error);
}

void cmg_replacement_end(cmg_replacement *replacement) {
    if (replacement->copy_fd >= 0)
        close(replacement->copy_fd);
    if (replacement->original_fd >= 0)
        close(replacement->original_fd);
    /* Without the lock, the copy is another run's. */
    if (replacement->lock.path && cmg_path_exists(replacement->copy))
        unlink(replacement->copy);
    cmg_lock_release(&replacement->lock);
    free(replacement->copy);
    *replacement = CMG_NO_REPLACEMENT;
}
