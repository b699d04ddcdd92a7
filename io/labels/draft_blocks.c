#include "io/labels/draft_blocks.h"

static size_t record_bytes(const cmg_label_header *header) {
    return cmg_header_sizes(header).of[CMG_AXIS_RECORD] * sizeof(uint64_t);
}

bool cmg_get_record(const cmg_draft *draft, int64_t index, cmg_block_record *record,
                    cmg_error *error) {
    uint64_t stored[CMG_TENSOR_COUNT];
    size_t size = record_bytes(draft->header);
    *record = (cmg_block_record){.index = index};
    if (!cmg_draft_read(draft, CMG_BULK_RECORDS, index * (int64_t)size, stored, size, error))
        return false;
    for (int tensor = 0, column = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (draft->header->has[tensor])
            record->checksum[tensor] = stored[column++];
    return true;
}

bool cmg_put_record(const cmg_draft *draft, const cmg_block_record *record, cmg_error *error) {
    uint64_t stored[CMG_TENSOR_COUNT];
    size_t size = record_bytes(draft->header);
    for (int tensor = 0, column = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (draft->header->has[tensor])
            stored[column++] = record->checksum[tensor];
    return cmg_draft_write(draft, CMG_BULK_RECORDS, record->index * (int64_t)size, stored, size,
                           error);
}

bool cmg_put_tensor(const cmg_draft *draft, const cmg_stored_rows *rows, cmg_tensor tensor,
                    int64_t first, cmg_block_record *record, cmg_error *error) {
    size_t row_bytes = cmg_tensor_row_bytes(draft->header, tensor);
    size_t size = cmg_stored_length(rows, tensor) * row_bytes;
    if (cmg_is_fixed(tensor) || cmg_is_offsets(tensor))
        first = draft->header->block_offset[record->index];
    record->checksum[tensor] = cmg_checksum(rows->tensors[tensor], size);
    return size == 0 || cmg_draft_write(draft, tensor, first * (int64_t)row_bytes,
                                        rows->tensors[tensor], size, error);
}

bool cmg_fail_block(const cmg_draft *draft, int64_t index, cmg_tensor tensor, cmg_error *error) {
    return cmg_fail_system(error,
                           "%s: %s from row %s on is not what was written there; check the disk, "
                           "delete that file and run the command again",
                           draft->path, cmg_tensor_name(tensor),
                           cmg_count_text(draft->header->block_offset[index]).text);
}

bool cmg_get_tensor(const cmg_draft *draft, const cmg_block_record *record, cmg_tensor tensor,
                    bool check, cmg_stored_rows *rows, cmg_error *error) {
    const cmg_label_header *header = draft->header;
    size_t row_bytes = cmg_tensor_row_bytes(header, tensor);
    rows->rows = cmg_block_length(header, record->index);
    size_t size = rows->rows * row_bytes;
    return cmg_stored_reserve(rows, header, tensor, rows->rows, error) &&
           cmg_draft_read(draft, tensor, header->block_offset[record->index] * (int64_t)row_bytes,
                          rows->tensors[tensor], size, error) &&
           (!check || record->checksum[tensor] == cmg_checksum(rows->tensors[tensor], size) ||
            cmg_fail_block(draft, record->index, tensor, error));
}
