#include "io/poses/matrix.h"

#include <math.h>

#include "io/poses/source.h"

enum { MATRIX_VALUES = 16, ROWS_TRIED = 64 };

/* Wide enough for float16, or for three decimals. */
static const double tolerance = 0.01;

static double determinant(const double *m) {
    return m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) +
           m[2] * (m[4] * m[9] - m[5] * m[8]);
}

/* NULL for a rotation with a translation. */
static const char *fault_of(const double *matrix) {
    for (int i = 0; i < MATRIX_VALUES; i++)
        if (!isfinite(matrix[i]))
            return "is not finite";
    for (int i = 0; i < 4; i++)
        if (fabs(matrix[12 + i] - (i == 3)) > tolerance)
            return "does not end in the row 0 0 0 1, so it may be transposed";
    for (int a = 0; a < 3; a++) {
        for (int b = a; b < 3; b++) {
            double dot = matrix[a] * matrix[b] + matrix[4 + a] * matrix[4 + b] +
                         matrix[8 + a] * matrix[8 + b];
            if (fabs(dot - (a == b)) > tolerance)
                return a == b ? "is scaled" : "is sheared";
        }
    }
    return determinant(matrix) < 0 ? "is mirrored" : NULL;
}

/* A matrix with a fault gives NaN, which makes its row invalid. */
static void convert(const double *matrix, double *pose) {
    const double *m = matrix;
    /* Each row is the quaternion times four times one component. The largest loses least. */
    double products[4][4] = {{1 + m[0] + m[5] + m[10], m[9] - m[6], m[2] - m[8], m[4] - m[1]},
                             {m[9] - m[6], 1 + m[0] - m[5] - m[10], m[1] + m[4], m[2] + m[8]},
                             {m[2] - m[8], m[1] + m[4], 1 - m[0] + m[5] - m[10], m[6] + m[9]},
                             {m[4] - m[1], m[2] + m[8], m[6] + m[9], 1 - m[0] - m[5] + m[10]}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = products[i][i] > products[best][best] ? i : best;
    double scale = fault_of(matrix) ? NAN : 0.5 / sqrt(products[best][best]);
    for (int i = 0; i < 3; i++)
        pose[i] = matrix[4 * i + 3];
    for (int i = 0; i < 4; i++)
        pose[3 + i] = scale * products[best][i];
}

/* Zeros and NaN are how trackers write that they lost the body. */
static bool is_blank(const double *matrix) {
    bool zero = true;
    for (int i = 0; i < MATRIX_VALUES; i++) {
        if (!isfinite(matrix[i]))
            return true;
        zero = zero && matrix[i] == 0;
    }
    return zero;
}

bool cmg_check_matrices(const cmg_array *array, cmg_error *error) {
    double matrices[ROWS_TRIED][MATRIX_VALUES];
    int64_t rows = array->rows < ROWS_TRIED ? array->rows : ROWS_TRIED, faulty = -1;
    if (!cmg_array_read(array, 0, rows, matrices[0], error))
        return false;
    for (int64_t row = rows - 1; row >= 0; row--) {
        if (!fault_of(matrices[row]))
            return true;
        faulty = is_blank(matrices[row]) ? faulty : row;
    }
    if (faulty < 0)
        return true;
    cmg_fail(error,
             "has a matrix that is not a rotation and a translation: that of row %lld %s; store "
             "[[R, t], [0, 0, 0, 1]]",
             (long long)faulty, fault_of(matrices[faulty]));
    return cmg_fail_array(array, error);
}

static bool check(const cmg_pose_source *source, int slot, const cmg_array *array,
                  cmg_error *error) {
    (void)slot;
    int64_t last_axis = cmg_last_axis(array);
    return (array->width == MATRIX_VALUES && (last_axis == 4 || last_axis == MATRIX_VALUES)) ||
           cmg_fail(error,
                    "has the shape %s, but the matrix of body \"%s\" needs [N, 4, 4]; correct its "
                    "source",
                    cmg_shape_of(array).text, source->name);
}

static void fill(const cmg_pose_source *source, const cmg_strip *strip) {
    double matrices[CMG_STRIP_ROWS][MATRIX_VALUES];
    cmg_view_copy(&strip->views[source->slot], 0, MATRIX_VALUES, strip->skip, strip->rows, matrices,
                  CMG_FLOAT64, MATRIX_VALUES);
    for (size_t row = 0; row < strip->rows; row++)
        convert(matrices[row], (double *)strip->values + row * strip->row_length);
}

const cmg_source_kind CMG_MATRIX_SOURCE = {check, fill, true};
