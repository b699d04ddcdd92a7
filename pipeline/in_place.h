/* Writing finished labels back into the shards. */
#ifndef CMG_PIPELINE_IN_PLACE_H
#define CMG_PIPELINE_IN_PLACE_H

#include "pipeline/team.h"

/* All ranks call these, and get the same result. */

/* Before any labelling: refuses shards that could not be rewritten. */
bool cmg_check_in_place(const cmg_dataset *dataset, const cmg_team *team, cmg_error *error);

/* Shards that already hold these labels are left alone. */
bool cmg_write_in_place(const cmg_dataset *dataset, const char *labels, const cmg_team *team,
                        cmg_error *error);

#endif
