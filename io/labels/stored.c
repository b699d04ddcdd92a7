#include "io/labels/stored.h"

#include <stddef.h>
#include <stdlib.h>

#include "io/analysis/analysis.h"

_Static_assert(offsetof(cmg_stored_rows, candidate_pair) ==
                   offsetof(cmg_stored_rows, tensors[CMG_CANDIDATE_PAIR]),
               "the members follow the order of cmg_tensor");

static bool read_tensor(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                        cmg_stored_rows *stored, cmg_error *error) {
    return !file->header.has[tensor] ||
           (cmg_reserve(&stored->tensors[tensor], &stored->capacity[tensor], count + 1,
                        cmg_tensor_row_bytes(&file->header, tensor), error) &&
            cmg_label_file_read(file, tensor, first, count, stored->tensors[tensor], error));
}

bool cmg_read_stored(const cmg_label_file *file, int64_t first, size_t rows,
                     cmg_stored_rows *stored, cmg_error *error) {
    stored->first = first;
    stored->rows = rows;
    stored->candidates = 0;
    for (cmg_tensor tensor = 0; tensor < CMG_CANDIDATE_PAIR; tensor++)
        if (!read_tensor(file, tensor, first, rows, stored, error))
            return false;
    for (size_t row = 0; row < rows; row++)
        stored->candidates += (uint32_t)stored->candidate_count[row];
    return true;
}

bool cmg_read_stored_candidates(const cmg_label_file *file, int64_t before, cmg_stored_rows *stored,
                                cmg_error *error) {
    if (file->header.has[CMG_CANDIDATE_PAIR] &&
        stored->candidates > (uint64_t)file->tables.candidate_count)
        return cmg_fail(error,
                        "%s: candidate_count calls for more than candidate_pair holds; label again "
                        "with --force",
                        file->path);
    return read_tensor(file, CMG_CANDIDATE_PAIR, before, stored->candidates, stored, error);
}

bool cmg_candidates_before(const cmg_label_file *file, int64_t row, int64_t *before,
                           cmg_error *error) {
    enum { BATCH = 512 };
    int64_t blocks = row / file->header.block_rows;
    uint64_t sum = 0;
    for (int64_t first = 0; first < blocks; first += BATCH) {
        cmg_block_record records[BATCH];
        size_t count = (size_t)(blocks - first < BATCH ? blocks - first : BATCH);
        if (!cmg_label_file_blocks(file, first, count, records, error))
            return false;
        for (size_t i = 0; i < count; i++)
            sum += records[i].candidates;
    }
    for (int64_t first = blocks * file->header.block_rows; first < row; first += BATCH) {
        int32_t counts[BATCH];
        size_t count = (size_t)(row - first < BATCH ? row - first : BATCH);
        if (!cmg_label_file_read(file, CMG_CANDIDATE_COUNT, first, count, counts, error))
            return false;
        for (size_t i = 0; i < count; i++)
            sum += (uint32_t)counts[i];
    }
    *before = (int64_t)sum;
    return true;
}

bool cmg_read_all_stored(const cmg_label_file *file, int64_t first, size_t rows,
                         cmg_stored_rows *stored, cmg_error *error) {
    int64_t before = 0;
    return cmg_read_stored(file, first, rows, stored, error) &&
           (!file->header.has[CMG_CANDIDATE_PAIR] ||
            (cmg_candidates_before(file, first, &before, error) &&
             cmg_read_stored_candidates(file, before, stored, error)));
}

void cmg_stored_rows_free(cmg_stored_rows *stored) {
    for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        free(stored->tensors[tensor]);
    *stored = (cmg_stored_rows){0};
}

int64_t cmg_episode_at(const cmg_label_header *header, int64_t row) {
    return cmg_episode_of_row(header->episode_offset, (int64_t)header->episode_name.count, row);
}

int64_t cmg_row_in_episode(const cmg_label_header *header, int64_t episode, int64_t row) {
    return row - cmg_episode_origin(header, episode);
}
