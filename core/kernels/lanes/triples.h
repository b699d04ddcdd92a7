/* A vector of three doubles in each lane of half a tile.
 *
 * A mask over doubles is kept as ints, two to a lane, so that it works with those of floats. */
#ifndef CMG_CORE_KERNELS_LANES_TRIPLES_H
#define CMG_CORE_KERNELS_LANES_TRIPLES_H

#include "core/convex/convex.h"
#include "core/kernels/lanes/vectors.h"

CMG_INLINE ints is_less(doubles a, doubles b) {
    return (ints)(a < b);
}

CMG_INLINE ints is_at_most(doubles a, doubles b) {
    return (ints)(a <= b);
}

CMG_INLINE doubles choose_double(ints mask, doubles yes, doubles no) {
    return (doubles)choose(mask, (floats)yes, (floats)no);
}

/* As take_lane, for the bits of a mask over doubles. */
CMG_INLINE int take_double_lane(unsigned *bits) {
    take_lane(bits);
    return take_lane(bits) / 2;
}

/* Where either is NaN, or both are zeros, the result is b. */
CMG_INLINE doubles greater_double(doubles a, doubles b) {
#if defined(CMG_USE_AVX512)
    return _mm512_max_pd(a, b);
#elif defined(CMG_USE_AVX2)
    return _mm256_max_pd(a, b);
#elif defined(CMG_USE_SSE2)
    return _mm_max_pd(a, b);
#else
    return choose_double(is_less(b, a), a, b);
#endif
}

CMG_INLINE doubles root_of_double(doubles value) {
#if defined(CMG_USE_AVX512)
    return _mm512_sqrt_pd(value);
#elif defined(CMG_USE_AVX2)
    return _mm256_sqrt_pd(value);
#elif defined(CMG_USE_SSE2)
    return _mm_sqrt_pd(value);
#elif defined(CMG_USE_NEON)
    return vsqrtq_f64(value);
#else
    for (int lane = 0; lane < HALF_LANES; lane++)
        value[lane] = sqrt(value[lane]);
    return value;
#endif
}

CMG_INLINE doubles size_of_double(doubles value) {
    return (doubles)((ints)value & ~(ints)splat_double(-0.0));
}

/* `size` must not be negative. */
CMG_INLINE doubles with_sign_of(doubles size, doubles sign) {
    return (doubles)((ints)size | ((ints)sign & (ints)splat_double(-0.0)));
}

typedef struct {
    doubles at[3];
} triple;

CMG_INLINE triple splat_triple(vec3 a) {
    return (triple){{splat_double(a.at[0]), splat_double(a.at[1]), splat_double(a.at[2])}};
}

CMG_INLINE vec3 triple_in_lane(triple a, int lane) {
    return (vec3){{a.at[0][lane], a.at[1][lane], a.at[2][lane]}};
}

CMG_INLINE void set_triple_in_lane(triple *a, int lane, vec3 value) {
    UNROLLED
    for (int k = 0; k < 3; k++)
        a->at[k][lane] = value.at[k];
}

CMG_INLINE triple choose_triple(ints mask, triple yes, triple no) {
    return (triple){{choose_double(mask, yes.at[0], no.at[0]),
                     choose_double(mask, yes.at[1], no.at[1]),
                     choose_double(mask, yes.at[2], no.at[2])}};
}

CMG_INLINE triple sum(triple a, triple b) {
    return (triple){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

CMG_INLINE triple difference(triple a, triple b) {
    return (triple){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

CMG_INLINE triple scaled(triple a, doubles factor) {
    return (triple){{a.at[0] * factor, a.at[1] * factor, a.at[2] * factor}};
}

CMG_INLINE triple scaled_each(triple a, triple b) {
    return (triple){{a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2]}};
}

CMG_INLINE triple reversed(triple a) {
    return (triple){{-a.at[0], -a.at[1], -a.at[2]}};
}

CMG_INLINE triple sizes_of(triple a) {
    return (triple){{size_of_double(a.at[0]), size_of_double(a.at[1]), size_of_double(a.at[2])}};
}

CMG_INLINE doubles inner(triple a, triple b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

CMG_INLINE triple crossed(triple a, triple b) {
    return (triple){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                     a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

/* The way to a point from the nearest point of the box that reaches `half` from the origin. */
CMG_INLINE triple beyond_box(triple point, vec3 half) {
    UNROLLED
    for (int k = 0; k < 3; k++) {
        doubles beyond = greater_double(size_of_double(point.at[k]) - half.at[k], splat_double(0));
        point.at[k] = with_sign_of(beyond, point.at[k]);
    }
    return point;
}

/* A vector's coordinates along three axes, and the vector that has such coordinates. */
CMG_INLINE triple coordinates_along(const triple axes[3], triple a) {
    return (triple){{inner(axes[0], a), inner(axes[1], a), inner(axes[2], a)}};
}

CMG_INLINE triple combination_of(const triple axes[3], triple a) {
    return sum(sum(scaled(axes[0], a.at[0]), scaled(axes[1], a.at[1])), scaled(axes[2], a.at[2]));
}

#endif
