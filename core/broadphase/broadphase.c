/* Both methods scan padded boxes, and put each hit to the one exact rule; the sweep only sorts the
 * boxes first, so that a scan can stop early. That is why their pairs are the same. */
#include <stdlib.h>

#include "core/broadphase/check.h"
#include "core/broadphase/found_pairs.h"
#include "core/broadphase/search.h"
#include "core/broadphase/worlds.h"

struct cmg_broadphase {
    int32_t shape_count;
    cmg_worlds worlds;
    cmg_box_list shared, unshared;
    cmg_box_search search;
    cmg_found_pairs found;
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
    return cmg_box_search_allocate(&broadphase->search, colliding, error) &&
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
    broadphase->search.method = setup->method;
    broadphase->search.isa = setup->isa == CMG_ISA_BEST ? cmg_best_isa() : setup->isa;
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
    cmg_box_search_free(&broadphase->search);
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
} launch;

static bool take_partners(void *context, int32_t shape, int32_t *hits, int32_t count) {
    const launch *run = context;
    int32_t partners = 0;
    for (int32_t k = 0; k < count; k++)
        if (boxes_meet(run->bounds, shape, hits[k]))
            hits[partners++] = hits[k];
    return partners == 0 ||
           cmg_found_add(&run->broadphase->found, shape, hits, partners, run->error);
}

static cmg_box_list *gather(const launch *run, cmg_box_list *list, int32_t first, int32_t end) {
    const cmg_worlds *worlds = &run->broadphase->worlds;
    list->count = 0;
    for (int32_t world = first; world < end; world++)
        cmg_box_list_add(list, run->bounds, worlds->shapes + worlds->start[world],
                         worlds->start[world + 1] - worlds->start[world]);
    return list;
}

/* Shared shapes meet all worlds in one search, so that each is sorted once and not once a world. */
static bool search_all(launch *run) {
    cmg_box_list *shared = &run->broadphase->shared, *unshared = &run->broadphase->unshared;
    cmg_box_search search = run->broadphase->search;
    search.take = take_partners;
    search.context = run;
    int32_t end = run->broadphase->worlds.run_count;
    for (int32_t world = 1; world < end; world++)
        if (!cmg_search_within(&search, gather(run, unshared, world, world + 1)))
            return false;
    return cmg_search_within(&search, gather(run, shared, 0, 1)) &&
           (shared->count == 0 ||
            cmg_search_between(&search, shared, gather(run, unshared, 1, end)));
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
    launch run = {broadphase, bounds, error};
    cmg_found_pairs *found = &broadphase->found;
    cmg_found_start(found, bounds->active_count, capacity);
    bool ok = search_all(&run);
    if (ok && capacity > 0 && found->total > found->room) {
        cmg_found_start_again(found, capacity);
        ok = search_all(&run);
    }
    return ok && cmg_found_write(found, pairs, capacity, error) ? found->total : -1;
}
