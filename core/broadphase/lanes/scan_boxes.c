#include "core/broadphase/box_list.h"
#include "core/kernels/lanes.h"

/* Hits are gathered as bits for so many slots at a time, which keeps branches out of the tests. */
enum { STRETCH = 64 };

typedef struct {
    floats lower[3], upper[3];
    ints group;
} probe_box;

/* Neither group is 0. Equal ones meet if they are positive, and others if either is negative. */
CMG_INLINE ints groups_meet(ints a, ints b) {
    return (a == b) ^ ((a | b) < 0);
}

CMG_INLINE unsigned test_vector(const probe_box *box, const cmg_box_list *others, int64_t slot) {
    ints meet = groups_meet(box->group, load_ints(others->group + slot));
    for (int axis = 0; axis < 3; axis++) {
        meet &= box->lower[axis] <= load_floats(others->upper[axis] + slot);
        meet &= box->upper[axis] >= load_floats(others->lower[axis] + slot);
    }
    return mask_bits(meet);
}

CMG_INLINE uint64_t test_stretch(const probe_box *box, const cmg_box_list *others, int64_t first) {
    int length = others->count - first < STRETCH ? (int)(others->count - first) : STRETCH;
    uint64_t bits = 0;
    for (int offset = 0; offset < length; offset += CMG_LANES)
        bits |= (uint64_t)test_vector(box, others, first + offset) << offset;
    return bits & UINT64_MAX >> (STRETCH - length);
}

int32_t CMG_PER_ISA(cmg_scan_boxes)(const cmg_box_list *probes, int32_t probe,
                                    const cmg_box_list *others, int32_t first, int32_t *hits) {
    probe_box box;
    box.group = splat_int(probes->group[probe]);
    for (int axis = 0; axis < 3; axis++) {
        box.lower[axis] = splat(probes->lower[axis][probe]);
        box.upper[axis] = splat(probes->upper[axis][probe]);
    }
    int sorted = others->sorted_axis;
    int32_t count = 0;
    for (int64_t slot = first; slot < others->count; slot += STRETCH) {
        if (sorted != CMG_UNSORTED && others->lower[sorted][slot] > probes->upper[sorted][probe])
            break;
        for (uint64_t bits = test_stretch(&box, others, slot); bits; bits &= bits - 1)
            hits[count++] = others->shape[slot + __builtin_ctzll(bits)];
    }
    return count;
}
