/* The files that analyze and report write, and whether they may. */
#ifndef CMG_PIPELINE_ANALYZE_TARGETS_H
#define CMG_PIPELINE_ANALYZE_TARGETS_H

#include <stdio.h>

#include "io/analysis/analysis.h"
#include "pipeline/terminal/text_output.h"

typedef struct {
    const char *option;
    const char *path; /* NULL when it was not asked for */
    cmg_text_kind kind;
    /* An export's writer. The page has none here, as it needs more than an analysis. */
    bool (*write)(const cmg_analysis *analysis, FILE *stream, cmg_error *error);
} cmg_target;

/* The label file and its inputs are never replaced, nor one target by another. */
bool cmg_check_targets(const cmg_target *targets, int count, const cmg_label_file *file, bool force,
                       cmg_error *error);

bool cmg_is_standard_output(const char *path);

#endif
