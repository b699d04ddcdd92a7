/* The input of the broadphase command: frames of bounds, and what each shape is in all of them. */
#ifndef CMG_IO_BOXES_BOX_FILE_H
#define CMG_IO_BOXES_BOX_FILE_H

#include "io/boxes/box_array.h"

typedef struct {
    int64_t frame_count;
    int32_t shape_count;
    /* [shape_count] each, or NULL where the file has no such array. */
    float *cutoff;
    int32_t *group, *world, *flags;
    cmg_strings files; /* all that are read: the file, and those that it links to */

    cmg_store *store;
    cmg_box_array lower, upper;
} cmg_box_file;

/* The file needs closing even if this fails. */
bool cmg_box_file_open(cmg_box_file *boxes, const char *path, cmg_error *error);
void cmg_box_file_close(cmg_box_file *boxes);

/* Reads and checks frames, into [count, shape_count, 3] each. Threads may call it at once. */
bool cmg_box_file_read(const cmg_box_file *boxes, int64_t first, int64_t count, float *lower,
                       float *upper, cmg_error *error);

#endif
