/* The two steps in which HDF5 itself writes to a label file. */
#ifndef CMG_IO_LABELS_WRITE_H
#define CMG_IO_LABELS_WRITE_H

#include "io/labels/stored.h"

/* Gives the texts one at a time, since all of them may not fit in memory. The caller frees each. */
typedef struct {
    char *(*text)(void *context, int32_t scene, cmg_error *error);
    void *context;
} cmg_scene_texts;

/* A new file with the header, and room for every tensor but the ragged ones. */
bool cmg_write_header(const char *path, const cmg_label_header *header, cmg_scene_texts scenes,
                      cmg_error *error);

/* All the formations in their final order. */
typedef struct {
    const uint64_t *entries;          /* for a dense file, as a cmg_formations has them */
    const cmg_formation_lists *lists; /* for a sparse one */
} cmg_final_formations;

/* Adds the tables, a sparse file's names, and room for the ragged tensors and the seal. */
bool cmg_write_tables(const char *path, const cmg_label_header *header,
                      const cmg_label_tables *tables, cmg_final_formations formations,
                      cmg_error *error);

#endif
