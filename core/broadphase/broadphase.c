/* Both methods scan padded boxes, and put each hit to the one exact rule; the sweep only sorts the
 * boxes first, so that a scan can stop early. That is why their pairs are the same. */
#include <stdlib.h>

#include "core/broadphase/box_list.h"
#include "core/broadphase/check.h"
#include "core/broadphase/found_pairs.h"
#include "core/broadphase/worlds.h"

static cmg_scan_function *const SCAN[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_scan_boxes);

/* Sorting a box takes about as long as testing it against so many others. */
static const int SORTING_COST[CMG_ISA_COUNT] = {
    [CMG_ISA_BASELINE] = 80, [CMG_ISA_NEON] = 80, [CMG_ISA_AVX2] = 140, [CMG_ISA_AVX512] = 200};

struct cmg_broadphase {
    int32_t shape_count;
    cmg_method method;
    cmg_isa isa;
    cmg_worlds worlds;
    cmg_box_list shared, unshared;
    cmg_found_pairs found;
    int32_t *hits;
    uint64_t *sort_scratch;
};

static bool check_setup(const cmg_broadphase_setup *setup, cmg_error *error) {
    if (setup->shape_count < 0)
        return cmg_fail(error, "shape_count is %d; it is 0 or more", setup->shape_count);
    if ((unsigned)setup->method > CMG_METHOD_SWEEP)
        return cmg_fail(error, "method is %d; give a cmg_method", (int)setup->method);
    if (!cmg_isa_available(setup->isa))
        return cmg_fail(error, "this processor lacks the instruction set %s; its widest is %s",
                        cmg_isa_name(setup->isa), cmg_isa_name(cmg_best_isa()));
    return cmg_check_worlds(setup->world, setup->shape_count, "world", error);
}

static bool allocate_memory(cmg_broadphase *broadphase, cmg_error *error) {
    const cmg_worlds *worlds = &broadphase->worlds;
    int32_t shared = worlds->start[1], colliding = worlds->start[worlds->run_count];
    broadphase->hits = cmg_allocate((size_t)colliding, sizeof(int32_t), error);
    broadphase->sort_scratch = cmg_allocate(2 * (size_t)colliding, sizeof(uint64_t), error);
    return broadphase->hits && broadphase->sort_scratch &&
           cmg_box_list_allocate(&broadphase->shared, shared, error) &&
           cmg_box_list_allocate(&broadphase->unshared, colliding - shared, error) &&
           cmg_found_allocate(&broadphase->found, broadphase->shape_count, error);
}

cmg_broadphase *cmg_broadphase_prepare(const cmg_broadphase_setup *setup, cmg_error *error) {
    if (!check_setup(setup, error))
        return NULL;
    cmg_broadphase *broadphase = cmg_allocate(1, sizeof *broadphase, error);
    if (!broadphase)
        return NULL;
    broadphase->shape_count = setup->shape_count;
    broadphase->method = setup->method;
    broadphase->isa = setup->isa == CMG_ISA_BEST ? cmg_best_isa() : setup->isa;
    if (cmg_group_by_world(setup, &broadphase->worlds, error) && allocate_memory(broadphase, error))
        return broadphase;
    cmg_broadphase_free(broadphase);
    return NULL;
}

void cmg_broadphase_free(cmg_broadphase *broadphase) {
    if (!broadphase)
        return;
    cmg_worlds_free(&broadphase->worlds);
    cmg_box_list_free(&broadphase->shared);
    cmg_box_list_free(&broadphase->unshared);
    cmg_found_free(&broadphase->found);
    free(broadphase->hits);
    free(broadphase->sort_scratch);
    free(broadphase);
}

/* The sums round differently when the two change places, so i is always the lesser. */
static bool boxes_meet(const cmg_bounds *bounds, int32_t a, int32_t b) {
    size_t i = (size_t)(a < b ? a : b), j = (size_t)(a < b ? b : a);
    float cutoff = bounds->cutoff ? bounds->cutoff[i] + bounds->cutoff[j] : 0;
    for (int axis = 0; axis < 3; axis++) {
        float upper = bounds->upper[3 * j + axis] + cutoff;
        float lower = bounds->lower[3 * j + axis] - cutoff;
        if (!(bounds->lower[3 * i + axis] <= upper && bounds->upper[3 * i + axis] >= lower))
            return false;
    }
    return true;
}

typedef struct {
    cmg_broadphase *broadphase;
    const cmg_bounds *bounds;
    cmg_error *error;
} search;

static bool find_partners(const search *run, const cmg_box_list *probes, int32_t probe,
                          const cmg_box_list *others, int32_t first) {
    int32_t *hits = run->broadphase->hits, shape = probes->shape[probe], partners = 0;
    int32_t hit_count = SCAN[run->broadphase->isa](probes, probe, others, first, hits);
    for (int32_t k = 0; k < hit_count; k++)
        if (boxes_meet(run->bounds, shape, hits[k]))
            hits[partners++] = hits[k];
    return partners == 0 ||
           cmg_found_add(&run->broadphase->found, shape, hits, partners, run->error);
}

static bool should_sweep(const cmg_broadphase *broadphase, int64_t boxes, int64_t pairs) {
    if (broadphase->method == CMG_METHOD_AUTO)
        return pairs > boxes * SORTING_COST[broadphase->isa];
    return broadphase->method == CMG_METHOD_SWEEP && pairs > 0;
}

static bool search_within(const search *run, cmg_box_list *list) {
    int64_t count = list->count;
    if (should_sweep(run->broadphase, count, count * (count - 1) / 2))
        cmg_box_list_sort(list, cmg_sparsest_axis(list, list), run->broadphase->sort_scratch);
    for (int32_t probe = 0; probe + 1 < list->count; probe++)
        if (!find_partners(run, list, probe, list, probe + 1))
            return false;
    return true;
}

/* Walks both sorted lists in step. The box that starts first meets the rest of the other list. */
static bool sweep_between(const search *run, cmg_box_list *a, cmg_box_list *b) {
    int axis = cmg_sparsest_axis(a, b);
    cmg_box_list_sort(a, axis, run->broadphase->sort_scratch);
    cmg_box_list_sort(b, axis, run->broadphase->sort_scratch);
    bool ok = true;
    for (int32_t next_a = 0, next_b = 0; ok && next_a < a->count && next_b < b->count;) {
        if (a->lower[axis][next_a] <= b->lower[axis][next_b])
            ok = find_partners(run, a, next_a++, b, next_b);
        else
            ok = find_partners(run, b, next_b++, a, next_a);
    }
    return ok;
}

static bool search_between(const search *run, cmg_box_list *a, cmg_box_list *b) {
    if (should_sweep(run->broadphase, (int64_t)a->count + b->count, (int64_t)a->count * b->count))
        return sweep_between(run, a, b);
    for (int32_t probe = 0; probe < a->count; probe++)
        if (!find_partners(run, a, probe, b, 0))
            return false;
    return true;
}

static cmg_box_list *gather(const search *run, cmg_box_list *list, int32_t first, int32_t end) {
    const cmg_worlds *worlds = &run->broadphase->worlds;
    list->count = 0;
    for (int32_t world = first; world < end; world++)
        cmg_box_list_add(list, run->bounds, worlds->shapes + worlds->start[world],
                         worlds->start[world + 1] - worlds->start[world]);
    return list;
}

/* Shared shapes meet all worlds in one search, so that each is sorted once and not once a world. */
static bool search_all(const search *run) {
    cmg_box_list *shared = &run->broadphase->shared, *unshared = &run->broadphase->unshared;
    int32_t end = run->broadphase->worlds.run_count;
    for (int32_t world = 1; world < end; world++)
        if (!search_within(run, gather(run, unshared, world, world + 1)))
            return false;
    return search_within(run, gather(run, shared, 0, 1)) &&
           (shared->count == 0 || search_between(run, shared, gather(run, unshared, 1, end)));
}

static bool check_launch(const cmg_broadphase *broadphase, const cmg_bounds *bounds,
                         const int32_t *pairs, int64_t capacity, cmg_error *error) {
    static const cmg_corner_names names = {"lower", "upper", -1};
    if (bounds->active_count < 0 || bounds->active_count > broadphase->shape_count)
        return cmg_fail(error, "active_count is %d; it is from 0 to the %d shapes prepared",
                        bounds->active_count, broadphase->shape_count);
    if (bounds->active_count > 0 && (!bounds->lower || !bounds->upper))
        return cmg_fail(error, "lower or upper is NULL; give both, as [active_count, 3]");
    if (capacity < 0 || (capacity > 0 && !pairs))
        return cmg_fail(error, "capacity is negative or pairs is NULL; give 0 to count the pairs");
    return cmg_check_corners(bounds, &names, error) &&
           cmg_check_cutoffs(bounds->cutoff, bounds->active_count, "cutoff", error);
}

int64_t cmg_broadphase_launch(cmg_broadphase *broadphase, const cmg_bounds *bounds, int32_t *pairs,
                              int64_t capacity, cmg_error *error) {
    if (!check_launch(broadphase, bounds, pairs, capacity, error))
        return -1;
    search run = {broadphase, bounds, error};
    cmg_found_pairs *found = &broadphase->found;
    cmg_found_start(found, bounds->active_count, capacity);
    bool ok = search_all(&run);
    if (ok && capacity > 0 && found->total > found->room) {
        cmg_found_start_again(found, capacity);
        ok = search_all(&run);
    }
    return ok && cmg_found_write(found, pairs, capacity, error) ? found->total : -1;
}
