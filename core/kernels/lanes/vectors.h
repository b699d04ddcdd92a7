/* Lanes of doubles, and the arithmetic that the kernels share. */
#ifndef CMG_CORE_KERNELS_LANES_VECTORS_H
#define CMG_CORE_KERNELS_LANES_VECTORS_H

#include "core/kernels/lanes.h"

/* Unrolled loops keep their small arrays in registers, at any level of optimisation. */
#define UNROLLED _Pragma("GCC unroll 16")

typedef double doubles __attribute__((vector_size(8 * CMG_LANES), aligned(4 * CMG_LANES)));

CMG_INLINE doubles splat_double(double value) {
    return value - (doubles){0};
}

CMG_INLINE doubles widen(floats value) {
    return __builtin_convertvector(value, doubles);
}

CMG_INLINE floats narrow(doubles value) {
    return __builtin_convertvector(value, floats);
}

CMG_INLINE floats square(floats value) {
    return value * value;
}

CMG_INLINE floats dot(const floats a[3], const floats b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

CMG_INLINE floats clamp(floats value, floats low, floats high) {
    return greater(lesser(value, high), low);
}

/* How far the value lies beyond -half to half, with its sign. */
CMG_INLINE floats excess(floats value, floats half) {
    return value - clamp(value, -half, half);
}

CMG_INLINE floats negate_where(ints mask, floats value) {
    return (floats)((ints)value ^ (mask & INT32_MIN));
}

/* The least lane of the bits from mask_bits, which it then clears. */
CMG_INLINE int take_lane(unsigned *bits) {
    int lane = __builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lane;
}

#endif
