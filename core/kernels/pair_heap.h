/* Sorts pairs of shapes within the caller's buffer, and keeps the first ones if not all fit. */
#ifndef CMG_CORE_KERNELS_PAIR_HEAP_H
#define CMG_CORE_KERNELS_PAIR_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int32_t *pairs; /* [capacity, 2] */
    size_t count, capacity;
} cmg_pair_heap;

void cmg_pair_heap_add(cmg_pair_heap *heap, int32_t first, int32_t second);
/* Leaves the pairs in ascending order, after which none may be added. */
void cmg_pair_heap_sort(cmg_pair_heap *heap);

#endif
