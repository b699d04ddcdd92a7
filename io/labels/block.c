#include "io/labels/block.h"

#include <stdlib.h>
#include <string.h>

void cmg_block_clear(cmg_block *block) {
    block->rows.rows = 0;
    cmg_names_clear(&block->names);
}

void cmg_block_free(cmg_block *block) {
    cmg_stored_rows_free(&block->rows);
    cmg_names_free(&block->names);
    cmg_translator_free(&block->translator);
    cmg_bytes_free(&block->order);
    cmg_bytes_free(&block->spare);
}

bool cmg_waits_for_tables(const cmg_label_header *header, cmg_tensor tensor) {
    return header->has[tensor] &&
           (!cmg_is_fixed(tensor) || (header->sparse && tensor == CMG_FORMATION));
}

/* ---- Filling ---- */

bool cmg_block_reserve(cmg_block *block, size_t rows, cmg_error *error) {
    const cmg_label_header *header = block->header;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++) {
        /* A dense run works out its gaps even when they are not stored. */
        bool needed = header->has[tensor] || (tensor == CMG_GAP && !header->sparse);
        if (!needed || !(cmg_is_fixed(tensor) || cmg_is_offsets(tensor)))
            continue;
        size_t length = cmg_stored_length(&block->rows, tensor) + rows;
        if (!cmg_stored_reserve(&block->rows, header, tensor, length, error))
            return false;
        if (cmg_is_offsets(tensor))
            *(int64_t *)block->rows.tensors[tensor] = 0;
    }
    return true;
}

static bool is_entry_of(const cmg_label_header *header, cmg_tensor tensor, cmg_list list) {
    return header->has[tensor] && CMG_TENSORS[tensor].axes[0] == CMG_LISTS[list].axis;
}

bool cmg_block_extend(cmg_block *block, cmg_list list, const int32_t *counts, size_t rows,
                      cmg_error *error) {
    int64_t *offsets = cmg_stored_offsets(&block->rows, list) + block->rows.rows;
    for (size_t i = 0; i < rows; i++)
        offsets[i + 1] = offsets[i] + counts[i];
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (is_entry_of(block->header, tensor, list) &&
            !cmg_stored_reserve(&block->rows, block->header, tensor, (size_t)offsets[rows], error))
            return false;
    return true;
}

static bool translate(const cmg_label_header *header, cmg_translator *translator, cmg_tensor tensor,
                      void *ids, size_t bytes, cmg_error *error) {
    cmg_kind kind = CMG_TENSORS[tensor].refers;
    return !kind || !cmg_waits_for_tables(header, tensor) ||
           cmg_translate_all(translator, kind, ids, bytes / sizeof(int32_t), error);
}

static bool append_tensor(cmg_block *block, cmg_tensor tensor, const cmg_stored_rows *rows,
                          cmg_error *error) {
    size_t start = cmg_stored_start(&block->rows, tensor, block->rows.rows);
    size_t length = cmg_stored_length(rows, tensor);
    size_t row_bytes = cmg_tensor_row_bytes(block->header, tensor);
    if (!cmg_stored_reserve(&block->rows, block->header, tensor, start + length, error))
        return false;
    void *target = (char *)block->rows.tensors[tensor] + start * row_bytes;
    if (!cmg_is_offsets(tensor)) {
        memcpy(target, rows->tensors[tensor], length * row_bytes);
        return translate(block->header, &block->translator, tensor, target, length * row_bytes,
                         error);
    }
    int64_t *offsets = target;
    for (size_t i = 1; i < length; i++)
        offsets[i] = offsets[0] + ((const int64_t *)rows->tensors[tensor])[i];
    return true;
}

bool cmg_block_append(cmg_block *block, const cmg_stored_rows *rows, const cmg_names *names,
                      cmg_error *error) {
    bool ok = cmg_block_reserve(block, rows->rows, error) &&
              cmg_translate_into(&block->translator, names, &block->names, error);
    for (cmg_tensor tensor = 0; ok && tensor < CMG_TENSOR_COUNT; tensor++)
        ok = !block->header->has[tensor] || append_tensor(block, tensor, rows, error);
    block->rows.rows += rows->rows;
    return ok;
}

/* ---- Sorting ---- */

/* The two tensors that order a list's entries, each one or two ids wide. */
typedef struct {
    const int32_t *ids[2];
    size_t width[2];
} sort_keys;

static int compare_entries(const sort_keys *keys, size_t a, size_t b) {
    for (int key = 0; key < 2; key++) {
        const int32_t *ids = keys->ids[key];
        for (size_t i = 0, width = keys->width[key]; i < width; i++)
            if (ids[a * width + i] != ids[b * width + i])
                return ids[a * width + i] < ids[b * width + i] ? -1 : 1;
    }
    return 0;
}

static int by_keys(const void *left, const void *right, void *keys) {
    return compare_entries(keys, *(const size_t *)left, *(const size_t *)right);
}

static bool rises(const sort_keys *keys, const size_t *order, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (compare_entries(keys, order[i - 1], order[i]) > 0)
            return false;
    return true;
}

static bool repeats_keys(const sort_keys *keys, size_t first, size_t count) {
    for (int key = 0; key < 2; key++) {
        const int32_t *ids = keys->ids[key] + first * keys->width[key];
        size_t length = count * keys->width[key];
        if (length > 0 && memcmp(ids - length, ids, length * sizeof *ids) != 0)
            return false;
    }
    return true;
}

/* Fills order [entries] with the entry that belongs in each place, and says whether any moves. Most
 * rows list what the row before does, so its order is tried first. */
static bool find_order(sort_keys *keys, const int64_t *offsets, size_t rows, size_t *order) {
    bool moves = false;
    for (size_t row = 0, before = 0; row < rows; row++) {
        size_t first = (size_t)offsets[row], count = (size_t)offsets[row + 1] - first;
        for (size_t i = first; i < first + count; i++)
            order[i] = count == before ? order[i - count] + count : i;
        bool is_same = count == before && repeats_keys(keys, first, count);
        if (!is_same && !rises(keys, order + first, count)) {
            qsort_r(order + first, count, sizeof *order, by_keys, keys);
            moves = true;
        }
        before = count;
    }
    return moves;
}

static inline void gather_items(char *to, const char *from, const size_t *order, size_t count,
                                size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + order[i] * size, size);
}

/* With a constant size, an item is copied without a call. */
static void gather(char *to, const char *from, const size_t *order, size_t count, size_t size) {
    if (size == 1)
        gather_items(to, from, order, count, 1);
    else if (size == 4)
        gather_items(to, from, order, count, 4);
    else if (size == 8)
        gather_items(to, from, order, count, 8);
    else if (size == 12)
        gather_items(to, from, order, count, 12);
    else
        gather_items(to, from, order, count, size);
}

static bool sort_list(cmg_block *block, cmg_list list, cmg_error *error) {
    cmg_stored_rows *rows = &block->rows;
    const cmg_tensor *by = CMG_LISTS[list].order;
    sort_keys keys = {{rows->tensors[by[0]], rows->tensors[by[1]]},
                      {(size_t)CMG_TENSORS[by[0]].rank, (size_t)CMG_TENSORS[by[1]].rank}};
    size_t count = cmg_stored_length(rows, by[0]);
    if (!cmg_reserve(&block->order.data, &block->order.capacity, count * sizeof(size_t), 1, error))
        return false;
    size_t *order = (size_t *)block->order.data;
    if (!find_order(&keys, cmg_stored_offsets(rows, list), rows->rows, order))
        return true;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++) {
        if (!is_entry_of(block->header, tensor, list))
            continue;
        size_t size = cmg_tensor_row_bytes(block->header, tensor);
        block->spare.size = 0;
        if (!cmg_bytes_add(&block->spare, rows->tensors[tensor], count * size, error))
            return false;
        gather(rows->tensors[tensor], block->spare.data, order, count, size);
    }
    return true;
}

/* A candidate has no A and B, so its lower shape comes first. */
static void turn_candidates(cmg_stored_rows *rows) {
    size_t count = cmg_stored_length(rows, CMG_CANDIDATE_PAIR);
    for (int32_t *pair = rows->candidate_pair; count > 0; count--, pair += 2) {
        int32_t a = pair[0], b = pair[1];
        pair[0] = a < b ? a : b;
        pair[1] = a < b ? b : a;
    }
}

bool cmg_block_renumber(cmg_block *block, cmg_translator *translator, cmg_error *error) {
    const cmg_label_header *header = block->header;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (header->has[tensor] &&
            !translate(header, translator, tensor, block->rows.tensors[tensor],
                       cmg_stored_length(&block->rows, tensor) *
                           cmg_tensor_row_bytes(header, tensor),
                       error))
            return false;
    if (header->has[CMG_CANDIDATE_PAIR])
        turn_candidates(&block->rows);
    for (cmg_list list = 0; list < CMG_LIST_COUNT; list++)
        if (header->has[CMG_LISTS[list].order[0]] && !sort_list(block, list, error))
            return false;
    return true;
}
