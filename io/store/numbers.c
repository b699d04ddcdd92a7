#include "io/store/numbers.h"

#include <math.h>
#include <string.h>

static float load_half(const char *from, bool swapped) {
    uint16_t bits;
    memcpy(&bits, from, sizeof bits);
    bits = swapped ? __builtin_bswap16(bits) : bits;
    int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    float size;
    if (exponent == 0)
        size = (float)fraction * 0x1p-24F;
    else if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    else
        size = (float)(1024 + fraction) * (float)(1 << exponent) * 0x1p-25F;
    return bits >> 15 ? -size : size;
}

static float load_float(const char *from, bool swapped) {
    uint32_t bits;
    float value;
    memcpy(&bits, from, sizeof bits);
    bits = swapped ? __builtin_bswap32(bits) : bits;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double load_double(const char *from, bool swapped) {
    uint64_t bits;
    double value;
    memcpy(&bits, from, sizeof bits);
    bits = swapped ? __builtin_bswap64(bits) : bits;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float load_narrow(const char *from, cmg_number number) {
    return number.size == 2 ? load_half(from, number.swapped) : load_float(from, number.swapped);
}

static void copy_floats(cmg_column column, size_t rows, float *to, size_t row_length) {
    if (column.number.size == 4 && !column.number.swapped) {
        for (size_t row = 0; row < rows; row++)
            to[row * row_length] = load_float(column.first + row * column.stride, false);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        const char *from = column.first + row * column.stride;
        to[row * row_length] = column.number.size == 8
                                   ? (float)load_double(from, column.number.swapped)
                                   : load_narrow(from, column.number);
    }
}

static void copy_doubles(cmg_column column, size_t rows, double *to, size_t row_length) {
    if (column.number.size == 8) {
        for (size_t row = 0; row < rows; row++)
            to[row * row_length] =
                load_double(column.first + row * column.stride, column.number.swapped);
        return;
    }
    for (size_t row = 0; row < rows; row++)
        to[row * row_length] = load_narrow(column.first + row * column.stride, column.number);
}

void cmg_copy_column(cmg_column column, size_t rows, void *to, cmg_real type, size_t row_length) {
    if (type == CMG_FLOAT32)
        copy_floats(column, rows, to, row_length);
    else
        copy_doubles(column, rows, to, row_length);
}
