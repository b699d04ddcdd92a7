/* One array of a box file, read as float32 or int32 however it is stored. */
#ifndef CMG_IO_BOXES_BOX_ARRAY_H
#define CMG_IO_BOXES_BOX_ARRAY_H

#include "io/store/array.h"

typedef struct {
    cmg_array stored;
    const char *name, *path; /* the dataset's and its file's */
} cmg_box_array;

/* As cmg_array_open, at the root. */
bool cmg_box_array_open(cmg_box_array *array, cmg_store *store, const char *name,
                        cmg_strings *files, cmg_error *error);

/* A run along the first axis, each value rounded to the nearest float32. */
bool cmg_box_array_floats(const cmg_box_array *array, int64_t first, int64_t count, float *values,
                          cmg_error *error);

/* All of a list of whole numbers from INT32_MIN to `most`. Those above INT32_MAX keep their bits.
 */
bool cmg_box_array_integers(const cmg_box_array *array, uint32_t most, int32_t *values,
                            cmg_error *error);

#endif
