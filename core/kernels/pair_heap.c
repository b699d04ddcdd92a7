/* A binary heap with the greatest pair on top. qsort would allocate, and cannot drop pairs. */
#include "core/kernels/pair_heap.h"

static uint64_t make_key(int32_t first, int32_t second) {
    return (uint64_t)first << 32 | (uint64_t)second;
}

static uint64_t key_at(const cmg_pair_heap *heap, size_t at) {
    return make_key(heap->pairs[2 * at], heap->pairs[2 * at + 1]);
}

static void put(cmg_pair_heap *heap, size_t at, uint64_t key) {
    heap->pairs[2 * at] = (int32_t)(key >> 32);
    heap->pairs[2 * at + 1] = (int32_t)(key & UINT32_MAX);
}

static void replace_top(cmg_pair_heap *heap, size_t count, uint64_t key) {
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count && key_at(heap, child + 1) > key_at(heap, child))
            child++;
        if (key_at(heap, child) <= key)
            break;
        put(heap, at, key_at(heap, child));
        at = child;
    }
    put(heap, at, key);
}

void cmg_pair_heap_add(cmg_pair_heap *heap, int32_t first, int32_t second) {
    uint64_t key = make_key(first, second);
    if (heap->count == heap->capacity) {
        if (heap->count > 0 && key < key_at(heap, 0))
            replace_top(heap, heap->count, key);
        return;
    }
    size_t at = heap->count++;
    for (; at > 0 && key_at(heap, (at - 1) / 2) < key; at = (at - 1) / 2)
        put(heap, at, key_at(heap, (at - 1) / 2));
    put(heap, at, key);
}

void cmg_pair_heap_sort(cmg_pair_heap *heap) {
    for (size_t count = heap->count; count > 1; count--) {
        uint64_t last = key_at(heap, count - 1);
        put(heap, count - 1, key_at(heap, 0));
        replace_top(heap, count - 1, last);
    }
}
