/* The two steps in which HDF5 itself writes to a label file. */
#ifndef CMG_IO_LABELS_WRITE_H
#define CMG_IO_LABELS_WRITE_H

#include "io/labels/label_file.h"

/* Gives the texts one at a time, since all of them may not fit in memory. The caller frees each. */
typedef struct {
    char *(*text)(void *context, int32_t scene, cmg_error *error);
    void *context;
} cmg_scene_texts;

/* A new file with the header, and room for every tensor but candidate_pair. */
bool cmg_write_header(const char *path, const cmg_label_header *header, cmg_scene_texts scenes,
                      cmg_error *error);

/* Adds the tables, and room for candidate_pair and the seal. `formations` holds the entries of a
 * cmg_formations in their final order. */
bool cmg_write_tables(const char *path, const cmg_label_header *header,
                      const cmg_label_tables *tables, const uint64_t *formations, cmg_error *error);

#endif
