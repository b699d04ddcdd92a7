/* Where a label file's bulk lies, and the two things done with the bytes around it: a checksum that
 * seals them, and a copy that can undo a change to them. */
#ifndef CMG_IO_LABELS_LAYOUT_H
#define CMG_IO_LABELS_LAYOUT_H

#include "io/labels/schema.h"

typedef struct {
    int64_t offset, size;
} cmg_extent;

/* The tensors come first. */
enum { CMG_BULK_RECORDS = CMG_TENSOR_COUNT, CMG_BULK_MARKS, CMG_BULK_SEAL, CMG_BULK_COUNT };

/* The datasets that are written without HDF5. One that is absent or not contiguous has no size. */
typedef struct {
    cmg_extent bulk[CMG_BULK_COUNT];
    bool has_tables;
    bool finished; /* the seal's second word is the last thing written, and is 0 until then */
    bool repacked; /* a tool such as h5repack has copied its objects, which voids the seal */
} cmg_layout;

/* Notes where the seal and one other dataset lie, by which a repacked copy is told. */
bool cmg_put_landmarks(hid_t file);

cmg_layout cmg_find_layout(hid_t file);
bool cmg_read_layout(const char *path, cmg_layout *layout, cmg_error *error);

/* Compares every byte outside the bulk with the checksum in internal/seal: tables, attributes and
 * HDF5's own metadata. It parses little, so it can come before opening. Of a repacked
 * copy, whose metadata is new, it checks the attributes and the tables that opening loads. */
bool cmg_check_label_seal(const char *path, cmg_error *error);

/* The checksum of every byte outside the bulk. */
bool cmg_seal_of(int fd, const char *path, const cmg_layout *layout, cmg_digest *seal,
                 cmg_error *error);

/* Saves the file's length and every byte outside the bulk in the file `undo`, by way of `spare`. */
bool cmg_save_undo(int fd, const char *path, const cmg_layout *layout, const char *spare,
                   const char *undo, cmg_error *error);
/* Puts them back, and syncs. */
bool cmg_apply_undo(int fd, const char *path, const char *undo, cmg_error *error);

/* For an open file that processes on other nodes write too. */
bool cmg_share_descriptor(int fd, const char *path, cmg_error *error);

#endif
