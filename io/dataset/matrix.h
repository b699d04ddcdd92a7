/* Poses that are stored as 4 x 4 matrices, row by row. */
#ifndef CMG_IO_MATRIX_H
#define CMG_IO_MATRIX_H

#include "io/dataset/array.h"

enum { CMG_MATRIX_VALUES = 16 };

/* NULL for a rotation with a translation; otherwise what is wrong, such as "is mirrored". */
const char *cmg_matrix_fault(const double *matrix);

/* Writes x y z qw qx qy qz. A matrix with a fault gives NaN, which makes its row invalid. */
void cmg_matrix_pose(const double *matrix, double *pose);

/* Refuses an array that starts with matrices but with no rotation among them, since it then holds
 * something else. The caller holds the HDF5 lock. */
bool cmg_check_matrices(const cmg_array *array, cmg_error *error);

#endif
