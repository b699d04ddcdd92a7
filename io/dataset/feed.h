/* One thread's way to the stored numbers of one episode at a time. */
#ifndef CMG_IO_FEED_H
#define CMG_IO_FEED_H

#include "io/dataset/state.h"

typedef struct cmg_feed cmg_feed;

cmg_feed *cmg_feed_new(const cmg_dataset *dataset, cmg_error *error);
void cmg_feed_free(cmg_feed *feed);

/* Makes rows of the episode's arrays available from its `row`: at least one, and at most `*rows`,
 * which gets their number. */
bool cmg_feed_seek(cmg_feed *feed, int64_t episode, int64_t row, size_t *rows, cmg_error *error);

/* These hold until the next seek. */
cmg_column cmg_feed_column(const cmg_feed *feed, int slot, int64_t column);
/* The rows as they are, if they lie end to end in this processor's float or double. Else NULL. */
const void *cmg_feed_rows(const cmg_feed *feed, int slot, cmg_real *type);

#endif
