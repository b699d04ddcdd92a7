/* A draft's tensors and checksums, a block at a time. Any rank and thread may call these, each for
 * blocks of its own. */
#ifndef CMG_IO_LABELS_DRAFT_BLOCKS_H
#define CMG_IO_LABELS_DRAFT_BLOCKS_H

#include "io/labels/draft.h"

/* A block's checksums, for the tensors that the file has. */
typedef struct {
    int64_t index;
    uint64_t checksum[CMG_TENSOR_COUNT];
} cmg_block_record;

bool cmg_get_record(const cmg_draft *draft, int64_t index, cmg_block_record *record,
                    cmg_error *error);
bool cmg_put_record(const cmg_draft *draft, const cmg_block_record *record, cmg_error *error);

/* Writes a tensor of the record's block, and notes its checksum. A ragged one starts at the file's
 * entry `first`, which the others ignore. */
bool cmg_put_tensor(const cmg_draft *draft, const cmg_stored_rows *rows, cmg_tensor tensor,
                    int64_t first, cmg_block_record *record, cmg_error *error);
/* Reads a fixed one, and with `check` compares it with the record. */
bool cmg_get_tensor(const cmg_draft *draft, const cmg_block_record *record, cmg_tensor tensor,
                    bool check, cmg_stored_rows *rows, cmg_error *error);
/* False, saying that the tensor is not what was written. */
bool cmg_fail_block(const cmg_draft *draft, int64_t index, cmg_tensor tensor, cmg_error *error);

#endif
