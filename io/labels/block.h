/* Rows on their way into a label file, with a numbering of their own.
 *
 * The ids in its lists are those of its `names`, and so are a sparse block's formations. A dense
 * block's fixed tensors go by the catalog, which is the same for all, and its contacts are codes.
 */
#ifndef CMG_IO_LABELS_BLOCK_H
#define CMG_IO_LABELS_BLOCK_H

#include "io/labels/stored.h"

/* Zeroed but for its header, it is empty. */
typedef struct {
    const cmg_label_header *header;
    cmg_stored_rows rows;
    cmg_names names;
    cmg_translator translator;
    cmg_bytes order, spare; /* for sorting */
} cmg_block;

/* Keeps the memory. */
void cmg_block_clear(cmg_block *block);
void cmg_block_free(cmg_block *block);

/* Whether a tensor's bytes have to wait for the file's tables, which give their numbers or place.
 */
bool cmg_waits_for_tables(const cmg_label_header *header, cmg_tensor tensor);

/* Makes room in the fixed tensors and the offsets for so many more rows. */
bool cmg_block_reserve(cmg_block *block, size_t rows, cmg_error *error);
/* Sets a list's offsets for the next rows from their counts, and makes room for their entries. */
bool cmg_block_extend(cmg_block *block, cmg_list list, const int32_t *counts, size_t rows,
                      cmg_error *error);

/* Appends all the tensors of another file's rows, whose ids are those of `names`. */
bool cmg_block_append(cmg_block *block, const cmg_stored_rows *rows, const cmg_names *names,
                      cmg_error *error);

/* Turns its ids into those of the translator's target, and sorts each row's entries by them. */
bool cmg_block_renumber(cmg_block *block, cmg_translator *translator, cmg_error *error);

#endif
