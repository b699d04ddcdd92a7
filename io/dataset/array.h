/* A dataset of numbers, opened with proof that all of it was written. HDF5 itself gives zeros, and
 * no error, for what is missing. Callers hold the HDF5 lock. */
#ifndef CMG_IO_ARRAY_H
#define CMG_IO_ARRAY_H

#include "io/dataset/links.h"
#include "io/dataset/numbers.h"

enum { CMG_MAX_ARRAY_RANK = 8 };

typedef struct {
    hid_t id;
    int rank;
    hsize_t shape[CMG_MAX_ARRAY_RANK];
    int64_t rows, width; /* the first axis, and the product of the others */
    bool is_ieee;        /* if not, as for integers, HDF5 must convert it */
    cmg_number number;   /* as stored if `is_ieee`, otherwise this processor's double */
    bool is_elsewhere;   /* a link led out of `file` */
    int64_t offset;      /* in `file`, if it is IEEE and lies there in one piece; otherwise -1 */
} cmg_array;

/* Opens `path` from `location`, a place in the file that was opened as `file`. It refuses what is
 * not numbers, a missing filter, storage that was never written, and a virtual dataset with a hole
 * or a source that cannot be read. Other files that hold its values are added to `files`, unless
 * that is NULL, and maybe more than once. After a failure there is nothing to close. */
bool cmg_array_open(hid_t location, const char *path, const char *file, cmg_array *array,
                    cmg_strings *files, cmg_error *error);
/* Without the proof, and with no `offset`. */
bool cmg_array_peek(hid_t location, const char *path, cmg_array *array, cmg_error *error);
/* The proof alone. `depth` counts the virtual datasets that led to this one. */
bool cmg_array_prove(cmg_array *array, const char *file, int depth, cmg_strings *files,
                     cmg_error *error);
void cmg_array_close(cmg_array *array);

/* Reads whole rows as the HDF5 type `type`. */
bool cmg_array_read(const cmg_array *array, int64_t row, int64_t rows, hid_t type, void *values,
                    cmg_error *error);

typedef struct {
    char text[24 * CMG_MAX_ARRAY_RANK];
} cmg_shape_text;

cmg_shape_text cmg_shape_of(const cmg_array *array); /* [100, 5, 7] */

/* False, putting "FILE: dataset PATH " before a message such as "has 6 columns". */
bool cmg_fail_array(const cmg_array *array, cmg_error *error);

#endif
