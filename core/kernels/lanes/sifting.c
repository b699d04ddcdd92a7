#include "core/kernels/lanes/sifting.h"

#include "core/kernels/lanes/box_pair.h"

/* A little over the relative error of a few operations in float. */
#define ROUNDING 1e-6F

/* Four times the squared distance of their centres, in one lane. */
CMG_INLINE float centres_apart(const aabb *a, const aabb *b, int lane) {
    float squared = 0;
    UNROLLED
    for (int k = 0; k < 3; k++) {
        float between =
            (a->lower[k][lane] + a->upper[k][lane]) - (b->lower[k][lane] + b->upper[k][lane]);
        squared += between * between;
    }
    return squared;
}

CMG_INLINE bool has_ground(const tile_lanes *tile, cmg_shape_pair pair) {
    const cmg_shape *shapes = tile->catalog->scene->shapes;
    return cmg_is_ground(&shapes[pair.a]) || cmg_is_ground(&shapes[pair.b]);
}

const cmg_shape_pair *CMG_PER_ISA(cmg_likely_pair)(const tile_lanes *tile,
                                                   const cmg_catalog_pair *pair) {
    const cmg_shape_pair *first = tile->catalog->shape_pairs + pair->first_shape_pair;
    const cmg_shape_pair *end = first + pair->shape_pair_count, *best = first;
    if (has_ground(tile, *first))
        return NULL;
    const aabb *around_b = body_bounds(tile, pair->b, first->b);
    int lane = tile->rows / 2;
    float least = INFINITY;
    for (const cmg_shape_pair *run = first; run < end; run = end_of_run(run, end)) {
        float apart = centres_apart(&tile->shapes[run->a].bounds, around_b, lane);
        best = apart < least ? run : best;
        least = apart < least ? apart : least;
    }
    least = INFINITY;
    for (const cmg_shape_pair *next = best; next < end && next->a == best->a; next++) {
        float apart =
            centres_apart(&tile->shapes[next->a].bounds, &tile->shapes[next->b].bounds, lane);
        best = apart < least ? next : best;
        least = apart < least ? apart : least;
    }
    return has_ground(tile, *best) ? NULL : best;
}

floats CMG_PER_ISA(cmg_extent)(const sieve *along, const shape_lanes *shape, float sign,
                               bool tight) {
    if (is_plane(shape))
        return splat(sign * INFINITY);
    floats between[3], local[3], reach = {0}, size = {0};
    displacement(along->origin, shape, between);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        local[k] = dot(shape->axes[k], along->direction) * sign;
        reach += magnitude(local[k]) * shape->plan->half[k];
        size += magnitude(between[k]);
    }
    if (tight && shape->plan->type != CMG_BOX)
        reach = CMG_PER_ISA(cmg_reach_along)(shape, local);
    return dot(between, along->direction) + (reach + size * ROUNDING) * sign;
}

void CMG_PER_ISA(cmg_make_sieve)(const tile_lanes *tile, const cmg_catalog_pair *pair,
                                 cmg_shape_pair likely, const floats normal[3], sieve *result) {
    floats scale = 1 / square_root(dot(normal, normal));
    /* A square that has lost digits to underflow would not give a unit length. */
    scale = choose(scale < 1e15F, scale, splat(NAN));
    UNROLLED
    for (int k = 0; k < 3; k++)
        result->direction[k] = normal[k] * scale;
    result->origin = &tile->shapes[likely.a];
    result->start_of_b = splat(INFINITY);
    const int *first_shape = &tile->catalog->scene->first_shape[pair->b];
    for (int i = first_shape[0]; i < first_shape[1]; i++)
        if (tile->shapes[i].plan->paired)
            result->start_of_b =
                lesser(result->start_of_b, CMG_PER_ISA(cmg_extent)(result, &tile->shapes[i], -1,
                                                                   !is_compound(tile, pair->b)));
}

/* The room along the way from a face's nearest point to the other shape's centre bounds the face's
 * gap, as long as the two shapes are apart. */
ints CMG_PER_ISA(cmg_may_lower_faces)(const shape_lanes *box, const shape_lanes *other,
                                      const floats *gaps, int stride) {
    box_pair pair;
    relate_boxes(box, other, &pair);
    float tolerance = box->plan->tolerance + other->plan->tolerance;
    floats beyond[3], apart = splat(-INFINITY);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        beyond[k] = pair.centre[k] - clamp(pair.centre[k], -pair.half_a[k], pair.half_a[k]);
        apart = greater(apart, magnitude(beyond[k]) - reach_of_b(&pair, BOX_SPANS, k));
    }
    ints ruled_out = apart > 2 * tolerance;
    UNROLLED
    for (int face = 0; face < CMG_FACE_COUNT; face++) {
        int k = face / 2;
        floats way[3] = {beyond[0], beyond[1], beyond[2]};
        way[k] = face % 2 ? pair.centre[k] + pair.half_a[k] : pair.centre[k] - pair.half_a[k];
        floats squared = dot(way, way), room = squared;
        UNROLLED
        for (int m = 0; m < 3; m++)
            room -= magnitude(dot(way, pair.axes[m])) * pair.half_b[m];
        floats limit = padded_limit(gaps[(ptrdiff_t)face * stride], tolerance);
        ruled_out &= room > limit * square_root(squared);
    }
    return ~ruled_out;
}
