/* Preloaded into cmg-batch, this makes every open file seem to lie on NFS. A request for direct I/O
 * is reported on standard error instead of granted, since local file systems want it aligned. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's headers give the parameters reserved names.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int fstatfs64(int fd, struct statfs64 *disk) {
    int status = (int)syscall(SYS_fstatfs, fd, disk);
    disk->f_type = NFS_SUPER_MAGIC;
    return status;
}

int fcntl64(int fd, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    long value = va_arg(arguments, long);
    va_end(arguments);
    if (command != F_SETFL || !(value & O_DIRECT))
        return (int)syscall(SYS_fcntl, fd, command, value);
    fputs("direct I/O\n", stderr);
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
