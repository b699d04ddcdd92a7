/* An episode's rows of the labels, as datasets of its own. HDF5's own failures leave `error` unset.
 */
#ifndef CMG_IO_WRITE_BACK_ROWS_H
#define CMG_IO_WRITE_BACK_ROWS_H

#include "io/labels/label_file.h"
#include "io/write_back/replacement.h"

/* Offsets count from the episode's first entry. Candidate pairs are left out. */
bool cmg_put_episode(hid_t group, const cmg_label_file *labels, int64_t episode, cmg_go_on *go_on,
                     cmg_error *error);

/* A dataset like one of the label file's, with `length` along its first axis. */
hid_t cmg_create_like(hid_t group, const cmg_label_array *array, const cmg_label_header *header,
                      int64_t length);

#endif
