#include "io/labels/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/files.h"

bool cmg_draft_init(cmg_draft *draft, const char *output, const cmg_label_header *header, int rank,
                    cmg_error *error) {
    *draft = (cmg_draft){.header = header,
                         .output = output,
                         .path = cmg_format(error, "%s.partial", output),
                         .undo = cmg_format(error, "%s.partial.undo", output),
                         .spare = cmg_format(error, "%s.partial.new", output),
                         .fd = -1};
    return draft->path && draft->undo && draft->spare &&
           cmg_spool_init(&draft->spool, draft->path, rank, error);
}

void cmg_draft_free(cmg_draft *draft) {
    if (draft->path && draft->fd >= 0)
        close(draft->fd);
    cmg_spool_free(&draft->spool);
    free(draft->path);
    free(draft->undo);
    free(draft->spare);
    *draft = (cmg_draft){.fd = -1};
}

static bool holds(hid_t group, const char *name, hid_t type, uint64_t expected) {
    uint64_t value;
    return cmg_h5_number_attribute(group, name, type, &value) && value == expected;
}

bool cmg_is_same_run(const char *path, const cmg_label_header *header, bool *same,
                     cmg_error *error) {
    *same = false;
    if (!cmg_path_exists(path))
        return true;
    cmg_error why;
    hid_t file = cmg_h5_open(path, &why);
    if (file < 0) {
        if (access(path, R_OK) == 0 && !cmg_h5_is_locked_out(cmg_h5_last_cause().text))
            return true;
        *error = why;
        return false;
    }
    hid_t group = H5Gopen2(file, "internal", H5P_DEFAULT);
    *same = group >= 0 &&
            holds(group, "fingerprint_low", H5T_NATIVE_UINT64, header->fingerprint.words[0]) &&
            holds(group, "fingerprint_high", H5T_NATIVE_UINT64, header->fingerprint.words[1]) &&
            holds(group, "assets", H5T_NATIVE_UINT64, header->assets) &&
            holds(group, "block_rows", H5T_NATIVE_INT64, (uint64_t)header->block_rows) &&
            holds(group, "part", H5T_NATIVE_INT64, (uint64_t)header->part) &&
            holds(group, "part_count", H5T_NATIVE_INT64, (uint64_t)header->part_count);
    cmg_h5_close(group);
    cmg_h5_close(file);
    return true;
}

bool cmg_is_of_other_build(const char *path, const cmg_label_header *header) {
    cmg_error ignored;
    hid_t file = cmg_h5_open(path, &ignored);
    if (file < 0)
        return false;
    hid_t group = H5Gopen2(file, "internal", H5P_DEFAULT);
    bool other = group >= 0 && cmg_h5_is_label_file(file) &&
                 !holds(group, "build", H5T_NATIVE_UINT64, header->build);
    cmg_h5_close(group);
    cmg_h5_close(file);
    return other;
}

static bool remove_file(const char *path, cmg_error *error) {
    return !cmg_path_exists(path) || ((unlink(path) == 0 || cmg_fail_write(path, errno, error)) &&
                                      cmg_sync_directory_of(path, error));
}

bool cmg_draft_recover(cmg_draft *draft, cmg_error *error) {
    if (cmg_path_exists(draft->undo) && cmg_path_exists(draft->path) &&
        !(cmg_draft_open(draft, error) &&
          cmg_apply_undo(draft->fd, draft->path, draft->undo, error) &&
          cmg_draft_close(draft, error)))
        return false;
    return remove_file(draft->undo, error) && remove_file(draft->spare, error);
}

/* Laying a dataset out only makes the file longer; it takes no space. */
static bool reserve(const char *path, const char *output, cmg_error *error) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return cmg_fail_write(path, errno, error);
    bool ok = cmg_reserve_space(fd, lseek(fd, 0, SEEK_END), output, error);
    return (close(fd) == 0 || !ok || cmg_fail_write(path, errno, error)) && ok;
}

bool cmg_draft_create(cmg_draft *draft, cmg_scene_texts scenes, cmg_error *error) {
    bool ok = remove_file(draft->path, error) && cmg_spool_remove(&draft->spool, error) &&
              cmg_write_header(draft->spare, draft->header, scenes, error) &&
              reserve(draft->spare, draft->output, error) &&
              cmg_publish(draft->spare, draft->path, error);
    if (!ok)
        unlink(draft->spare);
    return ok;
}

bool cmg_draft_add_tables(cmg_draft *draft, const cmg_label_header *named,
                          const cmg_label_tables *tables, cmg_final_formations formations,
                          cmg_error *error) {
    cmg_digest seal;
    return cmg_save_undo(draft->fd, draft->path, &draft->layout, draft->spare, draft->undo,
                         error) &&
           cmg_write_tables(draft->path, named, tables, formations, error) &&
           reserve(draft->path, draft->output, error) &&
           cmg_read_layout(draft->path, &draft->layout, error) &&
           cmg_seal_of(draft->fd, draft->path, &draft->layout, &seal, error) &&
           cmg_draft_write(draft, CMG_BULK_SEAL, 0, &seal.words[0], sizeof seal.words[0], error) &&
           cmg_draft_sync(draft, error) && remove_file(draft->undo, error);
}

static bool write_last_word(const cmg_draft *draft, uint64_t word, cmg_error *error) {
    return cmg_draft_write(draft, CMG_BULK_SEAL, sizeof word, &word, sizeof word, error);
}

bool cmg_draft_unseal(cmg_draft *draft, cmg_error *error) {
    return !draft->layout.finished ||
           (cmg_draft_open(draft, error) && write_last_word(draft, 0, error) &&
            cmg_draft_sync(draft, error) && cmg_draft_close(draft, error));
}

static bool fail_damaged(const cmg_draft *draft, cmg_error *error) {
    return cmg_fail_system(error, "%s is damaged; delete it and run the command again",
                           draft->path);
}

/* The first word was written with the tables, perhaps by an earlier run, and shows them unchanged.
 */
bool cmg_draft_publish(cmg_draft *draft, cmg_error *error) {
    cmg_digest seal;
    uint64_t first;
    return cmg_draft_open(draft, error) &&
           cmg_seal_of(draft->fd, draft->path, &draft->layout, &seal, error) &&
           cmg_draft_read(draft, CMG_BULK_SEAL, 0, &first, sizeof first, error) &&
           (first == seal.words[0] || fail_damaged(draft, error)) && cmg_draft_sync(draft, error) &&
           cmg_spool_remove(&draft->spool, error) && write_last_word(draft, seal.words[1], error) &&
           cmg_draft_close(draft, error) && cmg_publish(draft->path, draft->output, error);
}

void cmg_draft_discard(const cmg_draft *draft) {
    unlink(draft->path);
    unlink(draft->undo);
    cmg_spool_remove(&draft->spool, &(cmg_error){0});
}

bool cmg_draft_open(cmg_draft *draft, cmg_error *error) {
    draft->fd = open(draft->path, O_RDWR | O_CLOEXEC);
    if (draft->fd < 0 && errno == ENOENT)
        return cmg_fail(error,
                        "a rank cannot see %s; write to a file system that all the nodes share",
                        draft->path);
    return draft->fd >= 0 || cmg_fail_write(draft->path, errno, error);
}

bool cmg_draft_join(cmg_draft *draft, bool shared, cmg_error *error) {
    return cmg_draft_open(draft, error) &&
           (!shared || cmg_share_descriptor(draft->fd, draft->path, error)) &&
           (!cmg_has_lists(draft->header) || cmg_spool_open(&draft->spool, shared, error));
}

bool cmg_draft_sync(const cmg_draft *draft, cmg_error *error) {
    return (draft->spool.fd < 0 || cmg_spool_sync(&draft->spool, error)) &&
           (fdatasync(draft->fd) == 0 || cmg_fail_write(draft->path, errno, error));
}

bool cmg_draft_close(cmg_draft *draft, cmg_error *error) {
    int fd = draft->fd;
    draft->fd = -1;
    cmg_spool_close(&draft->spool);
    return close(fd) == 0 || cmg_fail_write(draft->path, errno, error);
}

static bool check_within(const cmg_draft *draft, int bulk, int64_t at, size_t size,
                         cmg_error *error) {
    return at + (int64_t)size <= draft->layout.bulk[bulk].size || fail_damaged(draft, error);
}

/* Sets the disk to work while the next block is computed; any failure shows in the sync. Gaps and
 * bands are not read again, so their pages further back are given up: reusing those is cheaper than
 * taking fresh ones, and it leaves the inputs in the cache. */
static void write_behind(const cmg_draft *draft, int bulk, int64_t at, int64_t size) {
    enum { KEPT = 16 << 20, SWEPT = 256 << 20 };
    int64_t start = draft->layout.bulk[bulk].offset;
    sync_file_range(draft->fd, start + at, size, SYNC_FILE_RANGE_WRITE);
    int64_t end = at - KEPT, from = end > SWEPT ? end - SWEPT : 0;
    if ((bulk == CMG_GAP || bulk == CMG_BAND) && end > 0)
        posix_fadvise(draft->fd, start + from, end - from, POSIX_FADV_DONTNEED);
}

bool cmg_draft_write(const cmg_draft *draft, int bulk, int64_t at, const void *data, size_t size,
                     cmg_error *error) {
    enum { WORTH_STARTING = 1 << 16 };
    int64_t offset = draft->layout.bulk[bulk].offset + at;
    if (!check_within(draft, bulk, at, size, error) ||
        !cmg_write_at(draft->fd, data, size, offset, draft->path, error))
        return false;
    if (size > WORTH_STARTING)
        write_behind(draft, bulk, at, (int64_t)size);
    return true;
}

bool cmg_draft_read(const cmg_draft *draft, int bulk, int64_t at, void *data, size_t size,
                    cmg_error *error) {
    return check_within(draft, bulk, at, size, error) &&
           cmg_read_at(draft->fd, data, size, draft->layout.bulk[bulk].offset + at, draft->path,
                       error);
}
