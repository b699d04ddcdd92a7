#include "io/boxes/pair_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/files.h"
#include "io/store/hdf5/h5_write.h"

enum { PAIR_BYTES = 2 * sizeof(int32_t), COUNT_BYTES = sizeof(int64_t), COPY_BYTES = 1 << 20 };

static bool fail_to_create(const char *output, cmg_error *error) {
    return cmg_fail_system(error, "%s cannot be written (%s); check that its disk has room", output,
                           cmg_h5_last_cause().text);
}

static bool lay_out(const char *temporary, const char *output, int64_t frame_count,
                    int64_t pair_count, cmg_pair_layout *layout, cmg_error *error) {
    const hsize_t pairs[] = {(hsize_t)pair_count, 2}, counts[] = {(hsize_t)frame_count};
    hid_t access = cmg_h5_file_access();
    hid_t file = H5Fcreate(temporary, H5F_ACC_EXCL, H5P_DEFAULT, access);
    bool ok =
        file >= 0 &&
        cmg_h5_lay_out(file, "candidate_pair", H5T_NATIVE_INT32, 2, pairs, &layout->pairs) &&
        cmg_h5_lay_out(file, "num_candidate_pair", H5T_NATIVE_INT64, 1, counts, &layout->counts);
    ok = ok || fail_to_create(output, error);
    if (file >= 0 && H5Fclose(file) < 0 && ok)
        ok = fail_to_create(output, error);
    cmg_h5_close(access);
    return ok;
}

static bool close_checked(int fd, bool ok, const char *output, cmg_error *error) {
    bool closed = close(fd) == 0;
    return ok && (closed || cmg_fail_write(output, errno, error));
}

bool cmg_pair_file_create(const char *temporary, const char *output, int64_t frame_count,
                          int64_t pair_count, cmg_pair_layout *layout, cmg_error *error) {
    cmg_h5_lock();
    bool ok = lay_out(temporary, output, frame_count, pair_count, layout, error);
    cmg_h5_unlock();
    if (!ok)
        return false;
    int fd = open(temporary, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return cmg_fail_write(output, errno, error);
    struct stat status;
    ok = fstat(fd, &status) == 0 ? cmg_reserve_space(fd, status.st_size, output, error)
                                 : cmg_fail_write(output, errno, error);
    return close_checked(fd, ok, output, error);
}

static bool open_nameless(const char *output, int *fd, cmg_error *error) {
    char *name = cmg_format(error, "%s.XXXXXX", output);
    if (!name)
        return false;
    *fd = mkostemp(name, O_CLOEXEC);
    bool ok = (*fd >= 0 && unlink(name) == 0) || cmg_fail_write(output, errno, error);
    free(name);
    return ok;
}

bool cmg_pair_spool_open(cmg_pair_spool *spool, const char *output, cmg_error *error) {
    *spool = (cmg_pair_spool){.output = output, .pair_fd = -1, .count_fd = -1};
    return open_nameless(output, &spool->pair_fd, error) &&
           open_nameless(output, &spool->count_fd, error);
}

void cmg_pair_spool_close(cmg_pair_spool *spool) {
    /* What mattered has been read back by now, so a failure here loses nothing. */
    if (spool->pair_fd >= 0)
        close(spool->pair_fd);
    if (spool->count_fd >= 0)
        close(spool->count_fd);
}

bool cmg_pair_spool_add(cmg_pair_spool *spool, const int32_t *pairs, const int64_t *counts,
                        int64_t frame_count, cmg_error *error) {
    int64_t pair_count = 0;
    for (int64_t frame = 0; frame < frame_count; frame++)
        pair_count += counts[frame];
    bool ok = cmg_write_at(spool->pair_fd, pairs, (size_t)pair_count * PAIR_BYTES,
                           spool->pair_count * PAIR_BYTES, spool->output, error) &&
              cmg_write_at(spool->count_fd, counts, (size_t)frame_count * COUNT_BYTES,
                           spool->frame_count * COUNT_BYTES, spool->output, error);
    spool->pair_count += pair_count;
    spool->frame_count += frame_count;
    return ok;
}

static bool copy(int from, int64_t size, int to, int64_t offset, const char *output,
                 cmg_error *error) {
    char *buffer = cmg_allocate(COPY_BYTES, 1, error);
    bool ok = buffer != NULL;
    for (int64_t done = 0; ok && done < size; done += COPY_BYTES) {
        size_t piece = size - done < COPY_BYTES ? (size_t)(size - done) : COPY_BYTES;
        ok = cmg_read_at(from, buffer, piece, done, output, error) &&
             cmg_write_at(to, buffer, piece, offset + done, output, error);
    }
    free(buffer);
    return ok;
}

bool cmg_pair_spool_place(const cmg_pair_spool *spool, const char *temporary,
                          const cmg_pair_layout *layout, int64_t frames_before,
                          int64_t pairs_before, cmg_error *error) {
    int fd = open(temporary, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return cmg_fail_write(spool->output, errno, error);
    bool ok = copy(spool->pair_fd, spool->pair_count * PAIR_BYTES, fd,
                   layout->pairs + pairs_before * PAIR_BYTES, spool->output, error) &&
              copy(spool->count_fd, spool->frame_count * COUNT_BYTES, fd,
                   layout->counts + frames_before * COUNT_BYTES, spool->output, error) &&
              (fdatasync(fd) == 0 || cmg_fail_write(spool->output, errno, error));
    return close_checked(fd, ok, spool->output, error);
}
