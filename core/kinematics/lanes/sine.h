/* Sine and cosine from additions and multiplications alone. The C library's differ in their last
 * bits from one version and processor to the next. */
#ifndef CMG_CORE_KINEMATICS_LANES_SINE_H
#define CMG_CORE_KINEMATICS_LANES_SINE_H

#include "core/kernels/lanes/triples.h"

/* Adding and taking away 1.5 * 2^52 leaves the nearest whole number. */
CMG_INLINE doubles nearest_whole(doubles value) {
    return (value + 0x1.8p52) - 0x1.8p52;
}

/* The Taylor series in `squared`, from the term with `order`! down to the one with 1! or 0!. */
CMG_INLINE doubles alternating_series(doubles squared, int order) {
    double factorial = 1;
    UNROLLED
    for (int n = order; n > 1; n -= 2)
        factorial *= n * (n - 1);
    doubles total = splat_double(1 / factorial);
    UNROLLED
    for (int n = order; n > 1; n -= 2) {
        factorial /= n * (n - 1);
        total = 1 / factorial - total * squared;
    }
    return total;
}

/* Within 1e-15, or within the rounding of the angle itself where that is more. */
CMG_INLINE void sine_and_cosine(doubles angle, doubles *sine, doubles *cosine) {
    /* The first part has 33 bits, so its multiples up to 2^20 are exact. */
    const double pi_head = 0x1.921fb544p1, pi_tail = 0x1.0b4611a626331p-33;
    unsigned large = mask_bits(is_less(splat_double(1e6), size_of_double(angle)));
    while (large) {
        int lane = take_double_lane(&large);
        angle[lane] = fmod(angle[lane], 2 * M_PI);
    }
    doubles half_turns = nearest_whole(angle * M_1_PI);
    doubles rest = (angle - half_turns * pi_head) - half_turns * pi_tail;
    doubles odd = size_of_double(half_turns - 2 * nearest_whole(half_turns * 0.5));
    doubles sign = 1 - 2 * odd, squared = rest * rest;
    *sine = sign * rest * alternating_series(squared, 19);
    *cosine = sign * alternating_series(squared, 20);
}

#endif
