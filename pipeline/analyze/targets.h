/* The files that analyze and report write, and whether they may. */
#ifndef CMG_PIPELINE_ANALYZE_TARGETS_H
#define CMG_PIPELINE_ANALYZE_TARGETS_H

#include <stdio.h>

#include "io/analysis/analysis.h"

typedef struct {
    const char *option;
    const char *path;  /* NULL when it was not asked for */
    const char *start; /* what such a file starts with */
    bool (*write)(const cmg_analysis *analysis, FILE *stream, cmg_error *error);
} cmg_target;

/* An earlier export of the same kind is replaced, any other file only with `force`, and the label
 * file or one of its inputs never. */
bool cmg_check_targets(const cmg_target *targets, int count, const cmg_label_file *file, bool force,
                       cmg_error *error);

bool cmg_is_standard_output(const char *path);

#endif
