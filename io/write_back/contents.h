/* What a shard gets from the label file: its episodes' rows, and the tables that explain them.
 * HDF5's own failures leave `error` unset. */
#ifndef CMG_IO_WRITE_BACK_CONTENTS_H
#define CMG_IO_WRITE_BACK_CONTENTS_H

#include "io/labels/cursor.h"
#include "io/store/hdf5/h5.h"
#include "io/write_back/write_back.h"

/* Roughly what they add to the shard. */
int64_t cmg_contents_bytes(const cmg_shard_episodes *shard, const cmg_label_file *labels);

bool cmg_put_tables(hid_t group, const cmg_shard_episodes *shard, const cmg_label_file *labels,
                    cmg_error *error);
/* Makes the tables and their attributes members of another group too. */
bool cmg_share_tables(hid_t tables, hid_t group);

typedef struct {
    cmg_cursor values, offsets; /* the second runs ahead, to size an episode's lists */
    cmg_go_on *go_on;
} cmg_row_copier;

cmg_row_copier cmg_row_copier_of(const cmg_label_file *labels, cmg_go_on *go_on);
bool cmg_put_episode(cmg_row_copier *copier, hid_t group, int64_t episode, cmg_error *error);
void cmg_row_copier_free(cmg_row_copier *copier);

#endif
