/* From the pooled findings to the dataset's tables. Every rank does the same. */
#ifndef CMG_IO_GATHER_H
#define CMG_IO_GATHER_H

#include "io/dataset/remarks.h"

/* Fills in the shards, the episodes, the part's share of them and most of the fingerprint. */
bool cmg_gather(cmg_dataset *dataset, cmg_remarks *remarks, cmg_error *error);

/* After a scan that only counted: lists what the next has to examine, and forgets the findings. */
bool cmg_list_wanted(cmg_dataset *dataset, cmg_digest_map *wanted, cmg_error *error);
/* Takes in what that one found. */
bool cmg_gather_wanted(cmg_dataset *dataset, const cmg_digest_map *wanted, cmg_remarks *remarks,
                       cmg_error *error);

/* False, saying why no episode was found. */
bool cmg_fail_no_episodes(const cmg_dataset *dataset, const char *left_out, cmg_error *error);

#endif
