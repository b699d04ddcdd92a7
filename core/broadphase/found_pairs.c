#include "core/broadphase/found_pairs.h"

#include <stdlib.h>
#include <string.h>

bool cmg_found_allocate(cmg_found_pairs *found, int32_t shape_count, cmg_error *error) {
    *found = (cmg_found_pairs){0};
    found->starting = cmg_allocate((size_t)shape_count, sizeof *found->starting, error);
    found->ending = cmg_allocate((size_t)shape_count, sizeof *found->ending, error);
    return found->starting && found->ending;
}

void cmg_found_free(cmg_found_pairs *found) {
    free(found->kept);
    free(found->spare);
    free(found->starting);
    free(found->ending);
}

void cmg_found_start(cmg_found_pairs *found, int32_t shape_count, int64_t wanted) {
    found->shape_count = shape_count;
    found->keep_below = wanted > 0 ? shape_count : 0;
    /* The last pair that is wanted brings with it all others that start with the same shape. */
    found->room = wanted < INT64_MAX - shape_count ? wanted + shape_count : INT64_MAX;
    found->total = 0;
    found->kept_count = 0;
    memset(found->starting, 0, (size_t)shape_count * sizeof *found->starting);
    memset(found->ending, 0, (size_t)shape_count * sizeof *found->ending);
}

bool cmg_found_add(cmg_found_pairs *found, int32_t shape, const int32_t *partners, int32_t count,
                   cmg_error *error) {
    size_t kept = found->kept_count, needed = kept + (size_t)count;
    if (needed > found->kept_capacity &&
        !cmg_reserve(&found->kept, &found->kept_capacity, needed, sizeof *found->kept, error))
        return false;
    for (int32_t k = 0; k < count; k++) {
        int32_t i = shape < partners[k] ? shape : partners[k];
        int32_t j = shape < partners[k] ? partners[k] : shape;
        found->starting[i]++;
        if (i < found->keep_below && (int64_t)kept < found->room) {
            found->kept[kept++] = (cmg_shape_indices){{i, j}};
            found->ending[j]++;
        }
    }
    found->kept_count = kept;
    found->total += count;
    return true;
}

void cmg_found_start_again(cmg_found_pairs *found, int64_t wanted) {
    int32_t needed = 0;
    for (int64_t pairs = 0; pairs < wanted; needed++)
        pairs += found->starting[needed];
    cmg_found_start(found, found->shape_count, wanted);
    found->keep_below = needed;
}

static void counts_to_offsets(int64_t *counts, int32_t length) {
    int64_t offset = 0;
    for (int32_t k = 0; k < length; k++) {
        int64_t count = counts[k];
        counts[k] = offset;
        offset += count;
    }
}

/* Two stable counting sorts: by the second shape, then by the first. */
bool cmg_found_write(cmg_found_pairs *found, int32_t *pairs, int64_t wanted, cmg_error *error) {
    size_t count = found->kept_count;
    if (!cmg_reserve(&found->spare, &found->spare_capacity, count, sizeof *found->spare, error))
        return false;
    counts_to_offsets(found->ending, found->shape_count);
    for (size_t k = 0; k < count; k++)
        found->spare[found->ending[found->kept[k].shape[1]]++] = found->kept[k];
    counts_to_offsets(found->starting, found->shape_count);
    for (size_t k = 0; k < count; k++) {
        int64_t place = found->starting[found->spare[k].shape[0]]++;
        if (place < wanted)
            memcpy(pairs + 2 * place, found->spare[k].shape, sizeof found->spare[k].shape);
    }
    return true;
}
