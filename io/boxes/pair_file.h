/* The output of the broadphase command. How many pairs there are is known only at the end, so each
 * rank first spools its own, and then copies them to their place in the file. */
#ifndef CMG_IO_BOXES_PAIR_FILE_H
#define CMG_IO_BOXES_PAIR_FILE_H

#include "core/error.h"

/* Where the values of the two datasets start, in bytes. */
typedef struct {
    int64_t pairs, counts;
} cmg_pair_layout;

/* Creates the file at `temporary` with its space reserved. Messages name `output`. */
bool cmg_pair_file_create(const char *temporary, const char *output, int64_t frame_count,
                          int64_t pair_count, cmg_pair_layout *layout, cmg_error *error);

/* Files without a name, on the output's disk, so that no failure leaves them behind. */
typedef struct {
    const char *output;
    int pair_fd, count_fd;
    int64_t pair_count, frame_count;
} cmg_pair_spool;

/* The spool needs closing even if this fails. */
bool cmg_pair_spool_open(cmg_pair_spool *spool, const char *output, cmg_error *error);
void cmg_pair_spool_close(cmg_pair_spool *spool);

/* `pairs` holds each frame's pairs end to end, and `counts` how many each frame has. */
bool cmg_pair_spool_add(cmg_pair_spool *spool, const int32_t *pairs, const int64_t *counts,
                        int64_t frame_count, cmg_error *error);

/* Copies the spool into the file, after so many frames and pairs, and syncs it. */
bool cmg_pair_spool_place(const cmg_pair_spool *spool, const char *temporary,
                          const cmg_pair_layout *layout, int64_t frames_before,
                          int64_t pairs_before, cmg_error *error);

#endif
