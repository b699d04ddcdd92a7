#include "io/labels/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/files.h"
#include "io/labels/layout.h"

enum { NAMES, ROWS };

typedef struct {
    int64_t rank, offset;
    uint64_t size[2], checksum[2]; /* of its names, and of its rows after them */
    int64_t entries[CMG_LIST_COUNT];
    uint64_t own_checksum;
} index_entry;

static char *path_of(const cmg_spool *spool, int64_t rank, cmg_error *error) {
    return cmg_format(error, "%s.rows-%d", spool->draft, (int)rank);
}

bool cmg_spool_init(cmg_spool *spool, const char *draft, int rank, cmg_error *error) {
    *spool = (cmg_spool){.draft = draft, .rank = rank, .index_fd = -1, .fd = -1};
    spool->index_path = cmg_format(error, "%s.index", draft);
    spool->path = path_of(spool, rank, error);
    return spool->index_path && spool->path;
}

void cmg_spool_close(cmg_spool *spool) {
    if (spool->draft && spool->index_fd >= 0)
        close(spool->index_fd);
    if (spool->draft && spool->fd >= 0)
        close(spool->fd);
    spool->index_fd = spool->fd = -1;
}

void cmg_spool_free(cmg_spool *spool) {
    cmg_spool_close(spool);
    free(spool->index_path);
    free(spool->path);
    *spool = (cmg_spool){0};
}

/* ---- The files ---- */

bool cmg_spool_exists(const cmg_spool *spool) {
    return cmg_path_exists(spool->index_path);
}

static bool make_file(const char *path, int64_t size, cmg_error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return cmg_fail_write(path, errno, error);
    bool ok = cmg_reserve_space(fd, size, path, error);
    return (close(fd) == 0 || !ok || cmg_fail_write(path, errno, error)) && ok;
}

/* The ranks' files are made from the first on and removed from the last, so none is ever missed. */
bool cmg_spool_prepare(const cmg_spool *spool, int64_t blocks, int ranks, cmg_error *error) {
    bool ok = make_file(spool->index_path, blocks * (int64_t)sizeof(index_entry), error);
    for (int rank = 0; ok && rank < ranks; rank++) {
        char *path = path_of(spool, rank, error);
        ok = path && make_file(path, 0, error);
        free(path);
    }
    return ok && cmg_sync_directory_of(spool->index_path, error);
}

bool cmg_spool_remove(const cmg_spool *spool, cmg_error *error) {
    cmg_strings paths = {0};
    bool ok = cmg_strings_copy(&paths, spool->index_path, error);
    for (int rank = 0; ok && (rank == 0 || cmg_path_exists(paths.items[rank])); rank++)
        ok = cmg_strings_add(&paths, error, "%s.rows-%d", spool->draft, rank);
    for (size_t i = paths.count; ok && i > 0; i--) {
        const char *path = paths.items[i - 1];
        ok = !cmg_path_exists(path) || unlink(path) == 0 || cmg_fail_write(path, errno, error);
    }
    cmg_strings_free(&paths);
    return ok;
}

bool cmg_spool_open(cmg_spool *spool, bool shared, cmg_error *error) {
    spool->index_fd = open(spool->index_path, O_RDWR | O_CLOEXEC);
    if (spool->index_fd < 0)
        return cmg_fail_write(spool->index_path, errno, error);
    spool->fd = open(spool->path, O_WRONLY | O_CLOEXEC);
    if (spool->fd < 0)
        return cmg_fail_write(spool->path, errno, error);
    spool->end = lseek(spool->fd, 0, SEEK_END);
    return !shared || cmg_share_descriptor(spool->index_fd, spool->index_path, error);
}

bool cmg_spool_sync(const cmg_spool *spool, cmg_error *error) {
    return (fdatasync(spool->fd) == 0 || cmg_fail_write(spool->path, errno, error)) &&
           (fdatasync(spool->index_fd) == 0 || cmg_fail_write(spool->index_path, errno, error));
}

/* ---- Blocks ---- */

/* The offsets go first, since they tell the lengths of the others. */
static size_t list_tensors(const cmg_label_header *header, cmg_tensor order[CMG_TENSOR_COUNT]) {
    size_t count = 0;
    for (int offsets = 1; offsets >= 0; offsets--)
        for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
            if (cmg_waits_for_tables(header, tensor) && cmg_is_offsets(tensor) == offsets)
                order[count++] = tensor;
    return count;
}

static size_t bytes_of(const cmg_block *block, cmg_tensor tensor) {
    return cmg_stored_length(&block->rows, tensor) * cmg_tensor_row_bytes(block->header, tensor);
}

bool cmg_spool_put(cmg_spool *spool, int64_t index, cmg_block *block, cmg_error *error) {
    cmg_bytes *bytes = &block->spare;
    bytes->size = 0;
    if (!cmg_names_pack(&block->names, bytes, error))
        return false;
    index_entry entry = {.rank = spool->rank, .size = {bytes->size}};
    cmg_tensor order[CMG_TENSOR_COUNT];
    for (size_t i = 0, count = list_tensors(block->header, order); i < count; i++) {
        if (!cmg_bytes_add(bytes, block->rows.tensors[order[i]], bytes_of(block, order[i]), error))
            return false;
        if (!cmg_is_offsets(order[i]) && !cmg_is_fixed(order[i]))
            entry.entries[cmg_list_of(order[i])] =
                (int64_t)cmg_stored_length(&block->rows, order[i]);
    }
    entry.size[ROWS] = bytes->size - entry.size[NAMES];
    entry.checksum[NAMES] = cmg_checksum(bytes->data, entry.size[NAMES]);
    entry.checksum[ROWS] = cmg_checksum(bytes->data + entry.size[NAMES], entry.size[ROWS]);
    entry.offset = atomic_fetch_add(&spool->end, (int64_t)bytes->size);
    entry.own_checksum = cmg_checksum(&entry, offsetof(index_entry, own_checksum));
    return cmg_write_at(spool->fd, bytes->data, bytes->size, entry.offset, spool->path, error) &&
           cmg_write_at(spool->index_fd, &entry, sizeof entry, index * (int64_t)sizeof entry,
                        spool->index_path, error);
}

static bool fail_damaged(const cmg_spool *spool, const char *path, cmg_error *error) {
    return cmg_fail_system(error,
                           "%s does not hold what was written there; check the disk, delete %s "
                           "and run the command again",
                           path, spool->draft);
}

static bool get_entry(const cmg_spool *spool, int64_t index, index_entry *entry, cmg_error *error) {
    return (cmg_read_at(spool->index_fd, entry, sizeof *entry, index * (int64_t)sizeof *entry,
                        spool->index_path, error) &&
            entry->own_checksum == cmg_checksum(entry, offsetof(index_entry, own_checksum))) ||
           fail_damaged(spool, spool->index_path, error);
}

bool cmg_spool_count(const cmg_spool *spool, int64_t blocks, int64_t (*firsts)[CMG_LIST_COUNT],
                     cmg_error *error) {
    memset(firsts[0], 0, sizeof firsts[0]);
    for (int64_t block = 0; block < blocks; block++) {
        index_entry entry;
        if (!get_entry(spool, block, &entry, error))
            return false;
        for (int list = 0; list < CMG_LIST_COUNT; list++)
            firsts[block + 1][list] = firsts[block][list] + entry.entries[list];
    }
    return true;
}

/* Opening the file anew makes a network file system show what another node has written. */
static bool get_bytes(const cmg_spool *spool, const index_entry *entry, bool with_rows,
                      cmg_bytes *bytes, cmg_error *error) {
    size_t names = entry->size[NAMES], size = names + (with_rows ? entry->size[ROWS] : 0);
    char *path = cmg_reserve(&bytes->data, &bytes->capacity, size + 1, 1, error)
                     ? path_of(spool, entry->rank, error)
                     : NULL;
    if (!path)
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && cmg_read_at(fd, bytes->data, size, entry->offset, path, error) &&
               cmg_checksum(bytes->data, names) == entry->checksum[NAMES] &&
               (!with_rows ||
                cmg_checksum(bytes->data + names, size - names) == entry->checksum[ROWS])) ||
              fail_damaged(spool, path, error);
    if (fd >= 0)
        close(fd);
    free(path);
    return ok;
}

bool cmg_spool_get(const cmg_spool *spool, int64_t index, bool with_rows, cmg_block *block,
                   cmg_error *error) {
    index_entry entry;
    if (!get_entry(spool, index, &entry, error) ||
        !get_bytes(spool, &entry, with_rows, &block->spare, error) ||
        !cmg_names_unpack(&block->names, block->spare.data, error))
        return false;
    block->rows.rows = cmg_block_length(block->header, index);
    const char *bytes = block->spare.data + entry.size[NAMES];
    cmg_tensor order[CMG_TENSOR_COUNT];
    for (size_t i = 0, count = list_tensors(block->header, order); with_rows && i < count; i++) {
        if (!cmg_stored_reserve(&block->rows, block->header, order[i],
                                cmg_stored_length(&block->rows, order[i]), error))
            return false;
        memcpy(block->rows.tensors[order[i]], bytes, bytes_of(block, order[i]));
        bytes += bytes_of(block, order[i]);
    }
    return true;
}
