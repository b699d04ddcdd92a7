/* What an episode's rows show of the model that they were recorded with. Anything may follow qvel,
 * so by their width alone they fit every smaller model. */
#ifndef CMG_IO_POSES_EVIDENCE_H
#define CMG_IO_POSES_EVIDENCE_H

#include "io/scene/assembly/loaded.h"
#include "io/store/array.h"

typedef struct {
    const cmg_binding *model;
    const cmg_array *array;
    int64_t written; /* later rows say nothing */
    int qpos_column;
    /* The width leaves room for another model. Otherwise only the order of the joints is judged. */
    bool is_loose;
} cmg_model_rows;

typedef struct {
    bool agrees;       /* some velocities follow the positions, or all are zero */
    char against[512]; /* what shows another model, or empty */
} cmg_evidence;

/* Reads the first rows. One episode in thousands would stop a run, so doubt is for the model. */
bool cmg_find_evidence(const cmg_model_rows *rows, cmg_evidence *evidence, cmg_error *error);

#endif
