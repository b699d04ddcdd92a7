/* One array of a box file, read as float32 or int32 however it is stored. Callers hold the HDF5
 * lock. */
#ifndef CMG_IO_BOXES_BOX_ARRAY_H
#define CMG_IO_BOXES_BOX_ARRAY_H

#include "io/dataset/array.h"

typedef struct {
    cmg_array stored;
    hid_t creation;
    const char *name, *path; /* the dataset's and its file's */
} cmg_box_array;

/* As cmg_array_open, but the array needs closing even if this fails. */
bool cmg_box_array_open(cmg_box_array *array, hid_t file, const char *path, const char *name,
                        cmg_strings *files, cmg_error *error);
void cmg_box_array_close(cmg_box_array *array);

/* A run along the first axis, each value rounded to the nearest float32. */
bool cmg_box_array_floats(const cmg_box_array *array, int64_t first, int64_t count, float *values,
                          cmg_error *error);

/* All of a list of whole numbers from INT32_MIN to `most`. Those above INT32_MAX keep their bits.
 */
bool cmg_box_array_integers(const cmg_box_array *array, uint32_t most, int32_t *values,
                            cmg_error *error);

#endif
