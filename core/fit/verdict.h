/* Whether a scene fits the poses, judged on a trial's rows. */
#ifndef CMG_CORE_FIT_VERDICT_H
#define CMG_CORE_FIT_VERDICT_H

#include "core/fit/trial.h"

typedef enum {
    CMG_FITS,
    CMG_MISCHOSEN_ORDER, /* the trial's rechosen poses fit clearly better */
    CMG_OTHER_ORDER,     /* its turned poses do */
    CMG_SUNK,
    CMG_HOVERING,
    CMG_NO_CONTACT
} cmg_misfit;

typedef struct {
    cmg_misfit misfit;
    cmg_bytes evidence; /* such as "a-table overlaps by about 5.20 mm in 50% of 500 sampled rows" */
    int body;           /* for an order, a body whose quaternion shows it */
    /* If the positions seem to be in another unit, such as "millimetres", and what shows that. */
    const char *unit;
    cmg_bytes unit_evidence;
} cmg_verdict;

/* The caller frees the verdict whatever the result. */
bool cmg_judge_trial(const cmg_trial *trial, cmg_verdict *verdict, cmg_error *error);
void cmg_verdict_free(cmg_verdict *verdict);

/* In millimetres, or in metres from 1 m on. */
cmg_word cmg_gap_text(double gap);
/* Sorts the values. There is at least one. */
float cmg_median(float *values, size_t count);

#endif
