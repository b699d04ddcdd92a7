#include "io/labels/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "io/files.h"
#include "io/labels/read.h"
#include "io/store/hdf5/h5_write.h"

enum { PIECE_BYTES = 1 << 20 };

static cmg_extent extent_of(hid_t file, const cmg_label_array *array) {
    cmg_extent extent = {0};
    if (!cmg_h5_exists(file, array->path))
        return extent;
    hid_t dataset = H5Dopen2(file, array->path, H5P_DEFAULT);
    haddr_t offset = dataset < 0 ? HADDR_UNDEF : H5Dget_offset(dataset);
    if (offset != HADDR_UNDEF)
        extent = (cmg_extent){(int64_t)offset, (int64_t)H5Dget_storage_size(dataset)};
    cmg_h5_close(dataset);
    return extent;
}

static bool seal_is_half_written(hid_t file) {
    cmg_digest seal;
    hid_t dataset = H5Dopen2(file, CMG_SEAL.path, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, &(hsize_t){2}, NULL);
    bool read = dataset >= 0 &&
                H5Dread(dataset, H5T_NATIVE_UINT64, space, H5S_ALL, H5P_DEFAULT, seal.words) >= 0;
    cmg_h5_close(space);
    cmg_h5_close(dataset);
    return read && seal.words[1] == 0;
}

/* Neither is ever empty. There are two, so that damage to one address does not pass for a copy. */
static const struct {
    const char *dataset, *attribute;
} LANDMARKS[] = {{"internal/seal", "seal_address"}, {"episode_offset", "episode_offset_address"}};

enum { LANDMARK_COUNT = sizeof LANDMARKS / sizeof *LANDMARKS };

static int64_t address_of(hid_t file, int landmark) {
    return extent_of(file, &(cmg_label_array){.path = LANDMARKS[landmark].dataset}).offset;
}

bool cmg_put_landmarks(hid_t file) {
    hid_t group = H5Gopen2(file, "internal", H5P_DEFAULT);
    bool ok = group >= 0;
    for (int i = 0; ok && i < LANDMARK_COUNT; i++)
        ok = cmg_h5_put_attribute(group, LANDMARKS[i].attribute, H5T_NATIVE_INT64,
                                  &(int64_t){address_of(file, i)});
    cmg_h5_close(group);
    return ok;
}

static bool landmarks_have_moved(hid_t file) {
    hid_t group = H5Gopen2(file, "internal", H5P_DEFAULT);
    bool moved = group >= 0;
    for (int i = 0; moved && i < LANDMARK_COUNT; i++) {
        int64_t address;
        moved =
            cmg_h5_number_attribute(group, LANDMARKS[i].attribute, H5T_NATIVE_INT64, &address) &&
            address != address_of(file, i);
    }
    cmg_h5_close(group);
    return moved;
}

cmg_layout cmg_find_layout(hid_t file) {
    cmg_layout layout = {.has_tables = cmg_h5_exists(file, CMG_SEAL.path)};
    layout.finished = layout.has_tables && !seal_is_half_written(file);
    layout.repacked = layout.finished && landmarks_have_moved(file);
    for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        layout.bulk[tensor] = extent_of(file, &CMG_TENSORS[tensor]);
    layout.bulk[CMG_BULK_RECORDS] = extent_of(file, &CMG_BLOCK_RECORDS);
    layout.bulk[CMG_BULK_MARKS] = extent_of(file, &CMG_BLOCK_MARKS);
    layout.bulk[CMG_BULK_SEAL] = extent_of(file, &CMG_SEAL);
    return layout;
}

bool cmg_read_layout(const char *path, cmg_layout *layout, cmg_error *error) {
    hid_t file = cmg_h5_open(path, error);
    if (file < 0)
        return false;
    *layout = cmg_find_layout(file);
    cmg_h5_close(file);
    return true;
}

/* The next piece outside the bulk from `at` on. It has no size at the end of the file. */
static cmg_extent next_piece(const cmg_layout *layout, int64_t at, int64_t length) {
    int64_t end = length;
    for (int i = 0; i < CMG_BULK_COUNT && at < length; i++) {
        cmg_extent bulk = layout->bulk[i];
        if (bulk.size <= 0 || bulk.offset < 0 || bulk.size > length - bulk.offset)
            continue;
        if (bulk.offset <= at && at < bulk.offset + bulk.size) {
            at = bulk.offset + bulk.size;
            end = length;
            i = -1;
        } else if (bulk.offset > at && bulk.offset < end) {
            end = bulk.offset;
        }
    }
    return (cmg_extent){at, end - at < PIECE_BYTES ? end - at : PIECE_BYTES};
}

typedef bool piece_visitor(void *context, cmg_extent piece, const void *bytes, cmg_error *error);

/* The last piece has no size, and stands at the end of the file. */
static bool visit_pieces(int fd, const char *path, const cmg_layout *layout, piece_visitor *visit,
                         void *context, cmg_error *error) {
    int64_t length = lseek(fd, 0, SEEK_END);
    void *bytes = cmg_allocate(PIECE_BYTES, 1, error);
    bool ok = bytes != NULL;
    cmg_extent piece = {0};
    do {
        piece = next_piece(layout, piece.offset + piece.size, length);
        ok = ok && cmg_read_at(fd, bytes, (size_t)piece.size, piece.offset, path, error) &&
             visit(context, piece, bytes, error);
    } while (ok && piece.size > 0);
    free(bytes);
    return ok;
}

static bool hash_piece(void *digest, cmg_extent piece, const void *bytes, cmg_error *error) {
    (void)error;
    cmg_digest_add(digest, &piece, sizeof piece);
    cmg_digest_add(digest, bytes, (size_t)piece.size);
    return true;
}

bool cmg_seal_of(int fd, const char *path, const cmg_layout *layout, cmg_digest *seal,
                 cmg_error *error) {
    *seal = (cmg_digest){0};
    return visit_pieces(fd, path, layout, hash_piece, seal, error);
}

static bool check_repacked(const char *path, cmg_error *error) {
    hid_t file = cmg_h5_open(path, error);
    if (file < 0)
        return false;
    cmg_label_header header = {0};
    cmg_label_tables tables = {0};
    bool ok = cmg_read_header(file, &header, &tables, error) &&
              cmg_read_episode_places(file, &header, error) &&
              cmg_check_attributes_checksum(file, &header, error);
    cmg_label_tables_free(&tables);
    cmg_label_header_free(&header);
    cmg_h5_close(file);
    return ok || cmg_fail_system(error, "%s: %s", path, error->message);
}

bool cmg_check_label_seal(const char *path, cmg_error *error) {
    cmg_layout layout;
    if (!cmg_read_layout(path, &layout, error))
        return false;
    if (layout.has_tables && !layout.finished)
        return cmg_fail_system(error, "%s is unfinished; run its command again to finish it", path);
    if (layout.repacked)
        return check_repacked(path, error);
    int fd = cmg_open_for_reading(path, error);
    if (fd < 0)
        return false;
    cmg_digest stored = {0}, actual = {0};
    cmg_extent seal = layout.bulk[CMG_BULK_SEAL];
    bool ok = seal.size != sizeof stored ||
              (cmg_read_at(fd, &stored, sizeof stored, seal.offset, path, error) &&
               cmg_seal_of(fd, path, &layout, &actual, error));
    close(fd);
    if (ok && (seal.size != sizeof stored || !cmg_digests_equal(stored, actual)))
        return cmg_fail_system(error,
                               "%s: its tables, attributes or HDF5 metadata do not match their "
                               "checksum, so it was damaged or edited; label again with --force",
                               path);
    return ok;
}

typedef struct {
    int fd;
    const char *path;
    int64_t at;
} undo_file;

static bool save_piece(void *context, cmg_extent piece, const void *bytes, cmg_error *error) {
    undo_file *undo = context;
    int64_t at = undo->at;
    undo->at += (int64_t)sizeof piece + piece.size;
    return cmg_write_at(undo->fd, &piece, sizeof piece, at, undo->path, error) &&
           cmg_write_at(undo->fd, bytes, (size_t)piece.size, at + (int64_t)sizeof piece, undo->path,
                        error);
}

bool cmg_save_undo(int fd, const char *path, const cmg_layout *layout, const char *spare,
                   const char *undo, cmg_error *error) {
    undo_file file = {open(spare, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), spare, 0};
    if (file.fd < 0)
        return cmg_fail_write(spare, errno, error);
    bool ok = visit_pieces(fd, path, layout, save_piece, &file, error);
    if (close(file.fd) != 0 && ok)
        ok = cmg_fail_write(spare, errno, error);
    ok = ok && cmg_publish(spare, undo, error);
    if (!ok)
        unlink(spare);
    return ok;
}

bool cmg_apply_undo(int fd, const char *path, const char *undo, cmg_error *error) {
    int saved = cmg_open_for_reading(undo, error);
    if (saved < 0)
        return false;
    void *bytes = cmg_allocate(PIECE_BYTES, 1, error);
    bool ok = bytes != NULL;
    cmg_extent piece = {.size = 1};
    for (int64_t at = 0; ok && piece.size > 0; at += (int64_t)sizeof piece + piece.size) {
        ok = cmg_read_at(saved, &piece, sizeof piece, at, undo, error) &&
             ((piece.size >= 0 && piece.size <= PIECE_BYTES) ||
              cmg_fail_system(error, "%s is damaged; delete it and %s", undo, path)) &&
             cmg_read_at(saved, bytes, (size_t)piece.size, at + (int64_t)sizeof piece, undo,
                         error) &&
             cmg_write_at(fd, bytes, (size_t)piece.size, piece.offset, path, error);
    }
    free(bytes);
    close(saved);
    return ok && ((ftruncate(fd, piece.offset) == 0 && fsync(fd) == 0) ||
                  cmg_fail_write(path, errno, error));
}

/* Linux's NFS client widens a write to the whole page that it has cached, and so would put stale
 * bytes over another node's blocks. Direct I/O goes past that cache, and on NFS needs no alignment.
 */
bool cmg_share_descriptor(int fd, const char *path, cmg_error *error) {
    struct statfs disk;
    if (fstatfs(fd, &disk) != 0 || disk.f_type != NFS_SUPER_MAGIC)
        return true;
    return fcntl(fd, F_SETFL, O_DIRECT) == 0 || cmg_fail_write(path, errno, error);
}
