#include "core/broadphase/box_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

enum { MAX_SAMPLES = 2048, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* Several times the relative rounding of the candidate rule's two sums, and of the padding's. */
static const float SLACK = 1e-6f;
/* Within these no sum overflows. A greater cutoff is padded as an infinite one. */
static const float MAX_BOUND = 1e35f, MAX_CUTOFF = 1e30f;

bool cmg_box_list_allocate(cmg_box_list *list, int32_t capacity, cmg_error *error) {
    size_t slots = (size_t)capacity + CMG_MAX_LANES;
    *list = (cmg_box_list){.sorted_axis = CMG_UNSORTED};
    list->group = cmg_allocate(slots, sizeof *list->group, error);
    list->shape = cmg_allocate(slots, sizeof *list->shape, error);
    bool ok = list->group && list->shape;
    for (int axis = 0; axis < 3; axis++) {
        list->lower[axis] = cmg_allocate(slots, sizeof(float), error);
        list->upper[axis] = cmg_allocate(slots, sizeof(float), error);
        ok = ok && list->lower[axis] && list->upper[axis];
    }
    return ok;
}

void cmg_box_list_free(cmg_box_list *list) {
    for (int axis = 0; axis < 3; axis++) {
        free(list->lower[axis]);
        free(list->upper[axis]);
    }
    free(list->group);
    free(list->shape);
}

static float raised(float bound, float reach) {
    bound = bound < MAX_BOUND ? bound : MAX_BOUND;
    bound = bound > -MAX_BOUND ? bound : -MAX_BOUND;
    return bound + (reach + SLACK * fabsf(bound));
}

void cmg_box_list_add(cmg_box_list *list, const cmg_bounds *bounds, const int32_t *shapes,
                      int32_t count) {
    int32_t slot = list->count;
    for (int32_t k = 0; k < count && shapes[k] < bounds->active_count; k++) {
        size_t shape = (size_t)shapes[k];
        int32_t group = bounds->group ? bounds->group[shape] : 1;
        if (group == 0)
            continue;
        float cutoff = bounds->cutoff ? bounds->cutoff[shape] : 0;
        float reach = cutoff < MAX_CUTOFF ? cutoff + SLACK * cutoff : INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            list->lower[axis][slot] = -raised(-bounds->lower[3 * shape + axis], reach);
            list->upper[axis][slot] = raised(bounds->upper[3 * shape + axis], reach);
        }
        list->group[slot] = group;
        list->shape[slot++] = shapes[k];
    }
    list->count = slot;
    list->sorted_axis = CMG_UNSORTED;
}

/* A slot from an evenly spread sequence, whose step is a fraction of 2^32. */
static size_t sample_slot(const cmg_box_list *list, uint32_t sample, uint32_t step) {
    return (size_t)((uint64_t)(uint32_t)(sample * step) * (uint64_t)list->count >> 32);
}

/* Counting overlaps, unlike taking the spread of the centres, is not misled by one huge box. */
int cmg_sparsest_axis(const cmg_box_list *a, const cmg_box_list *b) {
    int32_t longer = a->count > b->count ? a->count : b->count;
    uint32_t samples = longer < MAX_SAMPLES ? (uint32_t)longer : MAX_SAMPLES;
    int overlaps[3] = {0};
    for (uint32_t sample = 0; sample < samples; sample++) {
        size_t i = sample_slot(a, sample, 0xC13FA9A9), j = sample_slot(b, sample, 0x91E10DA5);
        for (int axis = 0; axis < 3; axis++)
            overlaps[axis] +=
                (a->lower[axis][i] <= b->upper[axis][j]) & (a->upper[axis][i] >= b->lower[axis][j]);
    }
    int best = overlaps[1] < overlaps[0] ? 1 : 0;
    return overlaps[2] < overlaps[best] ? 2 : best;
}

/* Bits that rise with the number. */
static uint32_t sort_key(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | UINT32_C(1) << 31;
}

static void sort_by_digit(const uint64_t *items, size_t count, int shift, uint64_t *sorted) {
    uint32_t next[DIGITS + 1] = {0};
    for (size_t k = 0; k < count; k++)
        next[(items[k] >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t k = 0; k < count; k++)
        sorted[next[(items[k] >> shift) % DIGITS]++] = items[k];
}

/* `column` holds 4-byte values. The low half of each item of `order` is a slot. */
static void reorder(void *column, const uint64_t *order, size_t count, void *spare) {
    for (size_t k = 0; k < count; k++)
        memcpy((char *)spare + 4 * k, (char *)column + 4 * (order[k] & UINT32_MAX), 4);
    memcpy(column, spare, 4 * count);
}

void cmg_box_list_sort(cmg_box_list *list, int axis, uint64_t *scratch) {
    size_t count = (size_t)list->count;
    uint64_t *order = scratch, *spare = scratch + count;
    for (size_t slot = 0; slot < count; slot++)
        order[slot] = (uint64_t)sort_key(list->lower[axis][slot]) << 32 | slot;
    for (int shift = 32; shift < 64; shift += 2 * DIGIT_BITS) {
        sort_by_digit(order, count, shift, spare);
        sort_by_digit(spare, count, shift + DIGIT_BITS, order);
    }
    for (int column = 0; column < 3; column++) {
        reorder(list->lower[column], order, count, spare);
        reorder(list->upper[column], order, count, spare);
    }
    reorder(list->group, order, count, spare);
    reorder(list->shape, order, count, spare);
    list->sorted_axis = axis;
}
