/* Sampled rows of a scene whose sizes someone wrote down, with the gaps between its bodies. Links
 * of robots and models are left out, as their sizes are the simulator's own. */
#ifndef CMG_CORE_FIT_TRIAL_H
#define CMG_CORE_FIT_TRIAL_H

#include "core/near/near.h"

/* Valid rows, with every body's pose. */
typedef struct {
    const cmg_catalog *catalog;
    size_t rows;
    const cmg_pose *poses; /* [rows, bodies] */
    /* The same, had each quaternion been taken in the other order; and had only those whose order
     * was the program's choice. */
    const cmg_pose *turned, *rechosen;
    const bool *recorded; /* [bodies]: the rows hold its pose */
    const int *columns;   /* [bodies], for cmg_poses */
} cmg_sampled_rows;

typedef struct {
    cmg_catalog *catalog; /* dense, without a max_gap; NULL if there is nothing to judge */
    size_t capacity, rows, bodies, pairs;
    cmg_pose *poses, *turned, *rechosen; /* [rows, bodies] */
    float *gap;                          /* [rows, pairs] */
    bool *touching;                      /* [rows, bodies], by all of the scene's pairs */
    bool *recorded;                      /* [bodies] */

    cmg_scratch *scratch;
    cmg_near_scratch *near;
    float *template_gap;
    int *columns;
} cmg_trial;

/* Takes as many pairs and rows as can be measured in some 50 ms, even where all overlap. The caller
 * frees the trial whatever the result. */
bool cmg_trial_init(cmg_trial *trial, const cmg_catalog *catalog, cmg_error *error);
void cmg_trial_free(cmg_trial *trial);

/* The rows must fit in its capacity, and be of the scene that it was made for. */
bool cmg_trial_add(cmg_trial *trial, const cmg_sampled_rows *rows, cmg_error *error);

/* The least gaps [rows, pairs] for other poses [rows, bodies]. */
void cmg_trial_measure(const cmg_trial *trial, const cmg_pose *poses, size_t rows, float *gap);

#endif
