/* Reading a finished label file. io/labels/stored.h reads runs of rows, whatever the storage. */
#ifndef CMG_IO_LABEL_FILE_H
#define CMG_IO_LABEL_FILE_H

#include "io/labels/schema.h"

typedef struct cmg_label_handles cmg_label_handles;

typedef struct {
    char *path;
    cmg_label_header header;
    cmg_label_tables tables;
    cmg_label_handles *handles;
} cmg_label_file;

/* Whether the name is one that drafts have. */
bool cmg_is_draft_name(const char *path);

/* Checks the tables against their checksums and one another, so their indices can be trusted. */
cmg_label_file *cmg_label_file_open(const char *path, cmg_error *error);
/* The same for a draft that has its tables. Its rows are not to be read. */
cmg_label_file *cmg_label_file_open_draft(const char *path, cmg_error *error);
/* The same without the episodes' places, which io/labels/episode_walk.h reads a few at a time. */
cmg_label_file *cmg_label_file_open_for_walk(const char *path, cmg_error *error);
void cmg_label_file_close(cmg_label_file *file);

/* Whether its tensors are read without HDF5, and so while another thread holds HDF5's lock. */
bool cmg_label_file_is_plain(const cmg_label_file *file);

/* False, saying that the file is damaged, where, and what to do. */
#define cmg_fail_damaged(file, error, format, ...)                                                 \
    cmg_fail(error, "%s is damaged: " format "; copy it again, or label again with --force",       \
             (file)->path, __VA_ARGS__)

/* Threads may call the following at the same time. What they give has passed its checksums. */

/* Values as they are stored. A ragged tensor is counted in entries. */
bool cmg_label_file_read(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                         void *values, cmg_error *error);
/* A list's offsets [rows + 1], counted over the whole file. They rise, and stay within the list. */
bool cmg_label_file_offsets(const cmg_label_file *file, cmg_list list, int64_t first, size_t rows,
                            int64_t *offsets, cmg_error *error);
/* Rows of one of CMG_FORMATION_ARRAYS. */
bool cmg_label_file_formation_array(const cmg_label_file *file, int array, int64_t first,
                                    size_t count, void *values, cmg_error *error);
/* Rows of a dense file's formation_band [count, T] and formation_count [count]; either may be NULL.
 */
bool cmg_label_file_formations(const cmg_label_file *file, int64_t first, size_t count,
                               uint8_t *band, int64_t *rows, cmg_error *error);
/* The next rows of a table of strings, each NULL or for the caller to free. `digest` starts at zero
 * and sums up the rows so far, which are checked only with the last. */
bool cmg_label_file_texts(const cmg_label_file *file, const cmg_label_array *array, size_t first,
                          size_t count, char **texts, cmg_digest *digest, cmg_error *error);
/* For the caller to free. */
char *cmg_label_file_scene_text(const cmg_label_file *file, int32_t scene, cmg_error *error);

/* Only checks: every tensor in a block, and the formations and scenes' texts. */
bool cmg_label_file_check_block(const cmg_label_file *file, int64_t block, cmg_error *error);
bool cmg_label_file_check_tables(const cmg_label_file *file, cmg_error *error);

/* A path that the file stores, as an absolute one for the caller to free. */
char *cmg_label_file_locate(const cmg_label_file *file, const char *stored, cmg_error *error);

#endif
