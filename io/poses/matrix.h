/* Poses that are stored as 4 x 4 matrices, row by row. */
#ifndef CMG_IO_MATRIX_H
#define CMG_IO_MATRIX_H

#include "io/store/array.h"

/* Refuses an array that starts with matrices but with no rotation among them, since it then holds
 * something else. */
bool cmg_check_matrices(const cmg_array *array, cmg_error *error);

#endif
