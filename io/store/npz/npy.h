/* NumPy's format for one array. Messages go on from the array's name. */
#ifndef CMG_IO_NPY_H
#define CMG_IO_NPY_H

#include "io/store/array.h"

enum { CMG_NPY_START_BYTES = 12, CMG_MAX_NPY_HEADER_BYTES = 1 << 16 };

typedef struct {
    char kind; /* NumPy's: f, i, u, b, S, U, V, O and others; 'r' for records */
    int64_t item_size;
    bool swapped, is_fortran;
    int rank;
    int64_t shape[CMG_MAX_ARRAY_RANK]; /* a scalar's starts with 1 */
    int64_t count;                     /* of values */
    int64_t header_size;
} cmg_npy;

/* From the first CMG_NPY_START_BYTES, the size of the whole header, or -1. */
int64_t cmg_npy_header_size(const unsigned char *start, cmg_error *error);
/* A NUL follows the header's `size` bytes. */
bool cmg_parse_npy_header(const char *header, int64_t size, cmg_npy *npy, cmg_error *error);

bool cmg_npy_is_float(const cmg_npy *npy);
/* Refuses all but floats, integers and booleans. */
bool cmg_check_npy_numbers(const cmg_npy *npy, cmg_error *error);

/* Writes `count` values in C's order, as they are or as doubles. An array in Fortran's is whole. */
void cmg_arrange_npy(const cmg_npy *npy, const char *from, int64_t count, bool as_doubles,
                     char *to);

/* Item `index` of an array of strings as UTF-8, for the caller to free. */
char *cmg_npy_text(const cmg_npy *npy, const char *values, int64_t index, const char *what,
                   cmg_error *error);

#endif
