/* The parts that a merge is given: checked to be one whole set, and put in order. */
#ifndef CMG_PIPELINE_LABEL_PARTS_H
#define CMG_PIPELINE_LABEL_PARTS_H

#include "io/labels/label_file.h"
#include "pipeline/mpi/team.h"
#include "pipeline/terminal/arguments.h"

typedef struct {
    cmg_strings paths;       /* in the order of the parts */
    int64_t *first_rows;     /* [parts + 1] */
    int64_t *scene_part;     /* for each scene, a part that has its text */
    cmg_label_header header; /* of the merged file */
    cmg_label_file *opened;  /* the part that a scene was last read from */
} cmg_parts;

/* Each rank checks a share of the seals. `parts` is the caller's to free, whatever the result. */
bool cmg_gather_parts(const cmg_arguments *arguments, const cmg_team *team, cmg_parts *parts,
                      cmg_error *error);
void cmg_parts_free(cmg_parts *parts);

#endif
