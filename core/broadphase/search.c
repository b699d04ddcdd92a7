#include "core/broadphase/search.h"

#include <stdlib.h>

#include "core/error.h"

static cmg_scan_function *const SCAN[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_scan_boxes);

/* Sorting a box takes about as long as testing it against so many others. */
static const int SORTING_COST[CMG_ISA_COUNT] = {
    [CMG_ISA_BASELINE] = 80, [CMG_ISA_NEON] = 80, [CMG_ISA_AVX2] = 140, [CMG_ISA_AVX512] = 200};

bool cmg_box_search_allocate(cmg_box_search *search, int32_t capacity, cmg_error *error) {
    search->hits = cmg_allocate((size_t)capacity, sizeof *search->hits, error);
    search->sort_scratch = cmg_allocate(2 * (size_t)capacity, sizeof *search->sort_scratch, error);
    return search->hits && search->sort_scratch;
}

void cmg_box_search_free(cmg_box_search *search) {
    free(search->hits);
    free(search->sort_scratch);
}

static bool find_partners(const cmg_box_search *search, const cmg_box_list *probes, int32_t probe,
                          const cmg_box_list *others, int32_t first) {
    int32_t count = SCAN[search->isa](probes, probe, others, first, search->hits);
    return count == 0 || search->take(search->context, probes->shape[probe], search->hits, count);
}

static bool should_sweep(const cmg_box_search *search, int64_t boxes, int64_t pairs) {
    if (search->method == CMG_METHOD_AUTO)
        return pairs > boxes * SORTING_COST[search->isa];
    return search->method == CMG_METHOD_SWEEP && pairs > 0;
}

static void sort_along(const cmg_box_search *search, cmg_box_list *list, int axis) {
    if (list->sorted_axis != axis)
        cmg_box_list_sort(list, axis, search->sort_scratch);
}

bool cmg_search_within(const cmg_box_search *search, cmg_box_list *list) {
    int64_t count = list->count;
    if (should_sweep(search, count, count * (count - 1) / 2))
        sort_along(search, list, cmg_sparsest_axis(list, list));
    for (int32_t probe = 0; probe + 1 < list->count; probe++)
        if (!find_partners(search, list, probe, list, probe + 1))
            return false;
    return true;
}

/* Walks both sorted lists in step. The box that starts first meets the rest of the other list. */
static bool sweep_between(const cmg_box_search *search, cmg_box_list *a, cmg_box_list *b) {
    int axis = cmg_sparsest_axis(a, b);
    sort_along(search, a, axis);
    sort_along(search, b, axis);
    bool ok = true;
    for (int32_t next_a = 0, next_b = 0; ok && next_a < a->count && next_b < b->count;) {
        if (a->lower[axis][next_a] <= b->lower[axis][next_b])
            ok = find_partners(search, a, next_a++, b, next_b);
        else
            ok = find_partners(search, b, next_b++, a, next_a);
    }
    return ok;
}

bool cmg_search_between(const cmg_box_search *search, cmg_box_list *a, cmg_box_list *b) {
    if (should_sweep(search, (int64_t)a->count + b->count, (int64_t)a->count * b->count))
        return sweep_between(search, a, b);
    for (int32_t probe = 0; probe < a->count; probe++)
        if (!find_partners(search, a, probe, b, 0))
            return false;
    return true;
}
