/* What a shard gets from the label file: its episodes' rows, and the tables that explain them. */
#ifndef CMG_IO_WRITE_BACK_CONTENTS_H
#define CMG_IO_WRITE_BACK_CONTENTS_H

#include "io/store/hdf5/h5.h"
#include "io/write_back/write_back.h"

/* Roughly what they add to the shard. */
int64_t cmg_contents_bytes(const cmg_shard_episodes *shard, const cmg_label_file *labels);

/* HDF5's own failures leave `error` unset. */
bool cmg_put_tables(hid_t group, const cmg_shard_episodes *shard, const cmg_label_file *labels,
                    cmg_error *error);
bool cmg_put_episode(hid_t group, int64_t episode, const cmg_label_file *labels, cmg_go_on *go_on,
                     cmg_error *error);

#endif
