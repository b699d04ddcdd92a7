/* What the scan found beside shards and episodes: other files, what is missing, and notices. */
#ifndef CMG_IO_REMARKS_H
#define CMG_IO_REMARKS_H

#include "io/dataset/state.h"

/* Zeroed, it is empty. */
typedef struct {
    cmg_digest_map texts;
    cmg_digest_map with_rows; /* the real paths of shards that give rows */
    cmg_strings links;        /* a shard's path, then the real path of a file that it links to */
    cmg_scene_survey lacks;
    cmg_bytes orders;
    bool any_timed;
    char *untimed;       /* "episode NAME of FILE", the first without times */
    double untimed_rate; /* as its recorder says, or 0 */
    char *notices[CMG_NOTICE_COUNT];
    int64_t notice_counts[CMG_NOTICE_COUNT];
} cmg_remarks;

bool cmg_take_remark(cmg_remarks *remarks, cmg_dataset *dataset, const cmg_found *finding,
                     cmg_error *error);
/* Takes `text`, which is NULL if it could not be made. */
bool cmg_remark(cmg_remarks *remarks, cmg_notice_kind kind, char *text);
/* For each episode that has rows. */
bool cmg_remark_on_rows(cmg_remarks *remarks, const cmg_dataset *dataset, int64_t episode,
                        cmg_error *error);

/* Refuses rows that would be doubled, and what is missing unless the input says to skip that. */
bool cmg_check_remarks(const cmg_remarks *remarks, cmg_dataset *dataset, cmg_error *error);
/* Fills in the dataset's notices, rate and order. `plan` is the first scene's. */
bool cmg_write_remarks(cmg_remarks *remarks, const cmg_pose_plan *plan, cmg_dataset *dataset,
                       cmg_error *error);
void cmg_remarks_free(cmg_remarks *remarks);

#endif
