/* The formations, segments and transitions of a label file. */
#ifndef CMG_IO_ANALYSIS_H
#define CMG_IO_ANALYSIS_H

#include "core/analysis/tally.h"
#include "io/analysis/scan.h"

typedef struct {
    cmg_view view;
    cmg_tally tally;
    /* For a reader at the band level: the same with body pairs for members, so without the jitter
     * of single faces. */
    cmg_tally of_pairs;
    bool has_pairs;
    cmg_episode_tally *episodes; /* for each of the file's */
    int64_t invalid_rows, deep_rows;
} cmg_analysis;

/* Reads the rows once, or twice to hide standing members. The file and the globs must outlive the
 * analysis, which the caller frees whatever the result. */
bool cmg_analyze(const cmg_label_file *file, const cmg_view_options *options, bool for_reader,
                 cmg_analysis *analysis, cmg_error *error);
void cmg_analysis_free(cmg_analysis *analysis);

/* The number of a segment's formation. Fails if the file is no longer what was analysed. */
bool cmg_segment_formation(const cmg_analysis *analysis, const cmg_segment *segment,
                           int32_t *formation, cmg_error *error);
/* The number of the formation in a row of the file; -1 if it is invalid or not analysed. */
bool cmg_row_formation(const cmg_analysis *analysis, int64_t row, int32_t *formation,
                       cmg_error *error);

#endif
