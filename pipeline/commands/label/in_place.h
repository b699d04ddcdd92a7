/* Writing finished labels back into the shards. */
#ifndef CMG_PIPELINE_IN_PLACE_H
#define CMG_PIPELINE_IN_PLACE_H

#include "pipeline/mpi/team.h"

/* All ranks call these, and get the same result. */

/* Before any labelling: refuses shards that could not be rewritten. */
bool cmg_check_in_place(const cmg_dataset *dataset, const cmg_team *team, cmg_error *error);

/* Labels that this run did not make are first held to their checksums, as they go into the user's
 * recordings. Shards that already hold them are left alone. */
typedef struct {
    const char *labels;
    bool fresh, forced;
} cmg_write_back_plan;

bool cmg_write_in_place(const cmg_dataset *dataset, cmg_write_back_plan plan, const cmg_team *team,
                        cmg_error *error);

/* For any one rank: whether a forced run finished these labels, but not their writing back. */
bool cmg_write_back_is_unfinished(const char *labels);

#endif
