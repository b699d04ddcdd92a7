/* A row's way from poses to labels: gaps or near pairs, then touches, into a block. */
#ifndef CMG_IO_LABELS_LABELLER_H
#define CMG_IO_LABELS_LABELLER_H

#include "io/labels/block.h"

/* One for each thread. It holds a reader of the dataset. */
typedef struct cmg_labeller cmg_labeller;

cmg_labeller *cmg_labeller_new(cmg_dataset *dataset, cmg_error *error);
void cmg_labeller_free(cmg_labeller *labeller);

/* Appends rows from the dataset's `row` on, at least one and at most `limit`, with the tensors that
 * the block's header has. A dense block's formations are left for the caller to number. */
bool cmg_label_into(cmg_labeller *labeller, int64_t row, size_t limit, cmg_block *block,
                    cmg_error *error);

/* A run that holds the row, which is its `*index`. Quick for the rows that were just labelled. */
const cmg_run *cmg_labeller_seek(cmg_labeller *labeller, int64_t row, size_t *index,
                                 cmg_error *error);

#endif
