#include "io/verify/raw.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "io/files.h"
#include "io/labels/draft.h"

enum { PIECE_BYTES = 1 << 16 };

bool cmg_looks_like_labels(const char *path) {
    /* Attributes of the group `internal`. Damage to one leaves the other. */
    static const char *const names[] = {"first_episode_row", "quaternion_option"};
    char bytes[PIECE_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool found = false;
    /* They follow the command line, which may name thousands of shards. Pieces overlap by half. */
    for (off_t at = 0; !found && at < 4 << 20; at += PIECE_BYTES / 2) {
        ssize_t size = pread(fd, bytes, sizeof bytes, at);
        for (size_t i = 0; size > 0 && i < sizeof names / sizeof *names; i++)
            found = found || memmem(bytes, (size_t)size, names[i], strlen(names[i]) + 1);
    }
    close(fd);
    return found;
}

bool cmg_find_unmarked_block(const cmg_label_file *file, int64_t *block, cmg_error *error) {
    const char *path = file->path;
    int done = CMG_MARK_LABELLED | (cmg_has_lists(&file->header) ? CMG_MARK_LISTED : 0);
    cmg_layout layout;
    int fd = cmg_read_layout(path, &layout, error) ? cmg_open_for_reading(path, error) : -1;
    if (fd < 0)
        return false;
    cmg_extent extent = layout.bulk[CMG_BULK_MARKS];
    uint8_t marks[PIECE_BYTES];
    bool ok = true;
    *block = -1;
    for (int64_t first = 0; ok && *block < 0 && first < extent.size; first += PIECE_BYTES) {
        int64_t count = extent.size - first < PIECE_BYTES ? extent.size - first : PIECE_BYTES;
        ok = cmg_read_at(fd, marks, (size_t)count, extent.offset + first, path, error);
        for (int64_t i = 0; ok && *block < 0 && i < count; i++)
            if (marks[i] != done)
                *block = first + i;
    }
    close(fd);
    return ok;
}
